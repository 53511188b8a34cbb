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
    },
    check_page="forecast/check.html",
    items_page="forecast/changes.html",
)
