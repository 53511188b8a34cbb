"""A prediction block's settings."""

from typing import Literal

from pydantic import Field

from surveys.tasktypes.forecast.block import Forecast


class ForecastPrediction(Forecast):
    task: Literal["prediction"] = "prediction"
    tolerance: float | None = Field(
        None,
        gt=0,
        description="A number this close counts as right. By default, half the predictions' "
        "standard deviation.",
    )
