"""Power curves for the planning page and the API."""

from functools import lru_cache

from analysis.plan import Assumptions
from analysis.planning import power, power_plot
from explainers.common.errors import InputError
from explainers.common.figures import embedded
from surveys.domain import results
from surveys.models import Study


@lru_cache(maxsize=32)
def curves(assumed: Assumptions) -> power.Curves:
    return power.power_curves(assumed)


@lru_cache(maxsize=32)
def plot(assumed: Assumptions) -> str:
    return embedded(lambda figure: power_plot.plot(curves(assumed), figure))


def from_pilot(study: Study, **stated: float) -> Assumptions:
    if study.simulated:
        raise InputError("Simulated participants are no pilot: they say nothing about people.")
    return power.from_pilot(results.report(study).answers, **stated)
