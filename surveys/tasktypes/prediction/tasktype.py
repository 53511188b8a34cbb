from functools import partial

from surveys.tasktypes.base.tasktype import StudyTemplate, TaskType
from surveys.tasktypes.forecast.block import outline
from surveys.tasktypes.forecast.frozen import FrozenForecast
from surveys.tasktypes.prediction.block import ForecastPrediction

PREDICTION = TaskType(
    ForecastPrediction,
    FrozenForecast,
    templates={
        "prediction": StudyTemplate(
            "Does an explanation help people forecast the model's prediction?",
            partial(outline, "prediction"),
        )
    },
    check_page="forecast/check.html",
    items_page="forecast/changes.html",
)
