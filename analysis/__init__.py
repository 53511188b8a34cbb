"""From a table of answers to estimates, plots and a report."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.assumptions import Assumptions
    from analysis.descriptives.reliability import reliability
    from analysis.inference.comparisons import compare
    from analysis.plan import Plan
    from analysis.planning.curves import power_curves
    from analysis.reporting.report import analyze
    from analysis.tables.reading import read_answers

__all__ = [
    "Assumptions",
    "Plan",
    "analyze",
    "compare",
    "power_curves",
    "read_answers",
    "reliability",
]

# Loaded on first use, so that a process that only needs a plan doesn't load pandas and scipy.
MODULES = {
    "Assumptions": "analysis.assumptions",
    "Plan": "analysis.plan",
    "analyze": "analysis.reporting.report",
    "compare": "analysis.inference.comparisons",
    "power_curves": "analysis.planning.curves",
    "read_answers": "analysis.tables.reading",
    "reliability": "analysis.descriptives.reliability",
}


def __getattr__(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(MODULES[name])
    return getattr(module, name)
