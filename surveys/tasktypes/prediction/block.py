"""A prediction block's settings."""

from typing import Literal

from pydantic import Field

from surveys.tasktypes.base.table_block import TableBlock
from surveys.tasktypes.forecast.block import Forecast


class ForecastPrediction(Forecast, TableBlock):
    task: Literal["prediction"] = "prediction"
    tolerance: float | None = Field(
        None,
        gt=0,
        description="A number this close counts as right. By default, half the predictions' "
        "standard deviation.",
    )

    @property
    def summary(self) -> str:
        """It names no default that its items may lack: an uncertainty, or neighbours."""
        facts = [self.bundle]
        if "uncertainty" in self.model_fields_set:
            facts.append(f"{self.uncertainty} uncertainty")
        design = f" ({self.context_by})" if self.has_own_design else ""
        facts.append("paired context" if self.paired else f"{self.context} context items{design}")
        return ", ".join([*facts, f"{self.questions} questions"])
