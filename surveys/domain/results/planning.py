"""Power curves for the planning page and the API."""

from functools import lru_cache

from analysis.assumptions import Assumptions
from analysis.planning import pilot
from analysis.planning.curves import Curves, power_curves
from analysis.planning.ranking_power import RankingPlan, plan_ranking
from analysis.ranking_assumptions import RankingAssumptions
from explainers.common.errors import InputError
from surveys.domain.results import reports
from surveys.models import Study


@lru_cache(maxsize=32)
def curves(assumed: Assumptions, studies: int) -> Curves:
    return power_curves(assumed, studies=studies)


@lru_cache(maxsize=32)
def ranking(assumed: RankingAssumptions, studies: int) -> RankingPlan:
    return plan_ranking(assumed, studies)


def from_pilot(study: Study) -> Assumptions:
    if study.simulated:
        raise InputError("Simulated participants are no pilot: they say nothing about people.")
    return pilot.from_pilot(reports.report(study).answers)
