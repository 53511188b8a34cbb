"""From a table of answers to estimates, plots and a report."""

import importlib
from typing import Any

# Loaded on first use, so that a process that only needs a plan doesn't load pandas and scipy.
PUBLIC = {
    "compare": "reporting.report",
    "analyze": "reporting.report",
    "read_answers": "tables.reading",
    "Plan": "plan",
    "Assumptions": "plan",
    "power_curves": "planning.power",
}
__all__ = list(PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{PUBLIC[name]}"), name)
