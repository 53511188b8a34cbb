"""A concept block's settings."""

from typing import ClassVar, Literal

from pydantic import Field

from surveys.tasktypes.base.block import ItemBlock

SHOW_DOUBT = "uncertainty"
LIVE_PREDICTION = "live-prediction"


class CorrectConcepts(ItemBlock):
    task: Literal["concepts"]
    budget: int = Field(
        3, ge=1, le=50, description="Attributes that may be checked for each question."
    )
    balanced: bool = Field(
        False, description="Make half of the questions ones that the model gets wrong."
    )
    tolerance: float = Field(
        0.5, gt=0, description="A numeric prediction this close counts as right."
    )

    switches: ClassVar[list[str]] = [SHOW_DOUBT, LIVE_PREDICTION]
    presentation: ClassVar[set[str]] = ItemBlock.presentation | {"budget"}
    exports: ClassVar[dict[str, str]] = {
        "measure": "What the two curves hold: accuracy (1 or 0) or error.",
        "curve": "The outcome after 0, 1, 2, ... checks. After the last check it stays as it is.",
        "oracle_curve": "The same for a simulated oracle that takes the variant's suggestions, "
        "or random ones.",
        "checks": "Attributes checked, with “can't tell”.",
        "cannot_tell": "Checks answered with “can't tell”.",
        "helpful": "Checks that put right an attribute that the model had wrong.",
        "harmful": "Checks that made wrong an attribute that the model had right.",
    }
