"""Power curves for the planning page and the API."""

from functools import lru_cache

from analysis.assumptions import Assumptions
from analysis.planning import pilot
from analysis.planning.curves import Curves, power_curves
from explainers.common.errors import InputError
from surveys.domain.results import reports
from surveys.models import Study


@lru_cache(maxsize=32)
def curves(assumed: Assumptions) -> Curves:
    return power_curves(assumed)


def from_pilot(study: Study) -> Assumptions:
    if study.simulated:
        raise InputError("Simulated participants are no pilot: they say nothing about people.")
    return pilot.from_pilot(reports.report(study).answers)
