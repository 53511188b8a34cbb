"""The rules, as plain functions that pages, the API, commands and tasks all call.

Reach them as `domain.studies.open_study`. A module is loaded on first use, so that a process that
only serves participants never loads pandas, scipy or matplotlib.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from surveys.domain import (  # noqa: F401
        accounts,
        answering,
        approvals,
        arrivals,
        backup,
        bonuses,
        browsing,
        bundles,
        cards,
        check,
        design,
        display,
        downloads,
        editing,
        endings,
        fairness,
        forecast_pool,
        identities,
        jobs,
        joining,
        learners,
        listings,
        monitor,
        package,
        participants,
        places,
        planning,
        preview,
        prolific,
        results,
        scrubbing,
        selection,
        simulation,
        stimuli,
        studies,
        survey,
        tables,
        uploads,
        working,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
