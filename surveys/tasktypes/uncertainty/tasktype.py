from functools import partial

from surveys.tasktypes.base.tasktype import StudyTemplate, TaskType
from surveys.tasktypes.forecast.block import outline
from surveys.tasktypes.forecast.frozen import FrozenForecast
from surveys.tasktypes.uncertainty.block import ForecastUncertainty

UNCERTAINTY = TaskType(
    ForecastUncertainty,
    FrozenForecast,
    needs="uncertainty",
    templates={
        "uncertainty": StudyTemplate(
            "Does an explanation help people tell when the model is less sure?",
            partial(outline, "uncertainty"),
        ),
        "placebo": StudyTemplate(
            "The same, with a placebo as a third variant",
            partial(outline, "uncertainty", placebo=True),
        ),
        "within": StudyTemplate(
            "The first, within subjects: everyone works with and without the explanation",
            partial(outline, "uncertainty", within=True),
        ),
    },
    check_page="forecast/check.html",
    items_page="forecast/changes.html",
)
