"""An uncertainty block's settings."""

from typing import Literal

from pydantic import Field

from surveys.fields import Line
from surveys.tasktypes.forecast.block import Forecast


class ForecastUncertainty(Forecast):
    task: Literal["uncertainty"] = "uncertainty"
    margin: float = Field(
        5,
        ge=0,
        le=15,
        description="Percentile points around the threshold that count as borderline.",
    )
    certain_from: list[Line] = Field([], description="Draw certain items evenly from these tags.")
    uncertain_from: list[Line] = Field(
        [], description="Draw uncertain items evenly from these tags."
    )
