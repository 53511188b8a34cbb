"""From a table of answers to estimates, plots and a report."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.assumptions import Assumptions
    from analysis.descriptives.reliability import reliability
    from analysis.inference.comparisons import compare
    from analysis.plan import Plan
    from analysis.planning.curves import power_curves
    from analysis.planning.ranking_power import plan_ranking
    from analysis.ranking_assumptions import RankingAssumptions
    from analysis.rankings.leaderboard import rank
    from analysis.reporting.report import analyze
    from analysis.tables.reading import read_answers

__all__ = [
    "Assumptions",
    "Plan",
    "RankingAssumptions",
    "analyze",
    "compare",
    "plan_ranking",
    "power_curves",
    "rank",
    "read_answers",
    "reliability",
]

# Loaded on first use, so that a process that only needs a plan doesn't load pandas and scipy.
MODULES = {
    "Assumptions": "analysis.assumptions",
    "Plan": "analysis.plan",
    "RankingAssumptions": "analysis.ranking_assumptions",
    "analyze": "analysis.reporting.report",
    "compare": "analysis.inference.comparisons",
    "plan_ranking": "analysis.planning.ranking_power",
    "power_curves": "analysis.planning.curves",
    "rank": "analysis.rankings.leaderboard",
    "read_answers": "analysis.tables.reading",
    "reliability": "analysis.descriptives.reliability",
}


def __getattr__(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(MODULES[name])
    return getattr(module, name)
