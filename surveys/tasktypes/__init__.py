"""Task types. Each is one file that says how its items are chosen, shown, validated and scored."""

from typing import TYPE_CHECKING, Annotated, Any, Union

from pydantic import Discriminator, Tag

from surveys.tasktypes.base import Block
from surveys.tasktypes.concepts import CorrectConcepts
from surveys.tasktypes.prediction import ForecastPrediction
from surveys.tasktypes.questionnaire import Questionnaire
from surveys.tasktypes.uncertainty import ForecastUncertainty

TASK_TYPES: dict[str, type[Block]] = {
    "uncertainty": ForecastUncertainty,
    "prediction": ForecastPrediction,
    "concepts": CorrectConcepts,
    "questionnaire": Questionnaire,
}


def task_of(block: Any) -> str:
    return str(
        block.get("task", "uncertainty") if isinstance(block, dict) else getattr(block, "task", "")
    )


if TYPE_CHECKING:
    AnyBlock = Block
else:
    AnyBlock = Annotated[
        Union[tuple(Annotated[block, Tag(task)] for task, block in TASK_TYPES.items())],  # noqa: UP007
        Discriminator(
            task_of,
            custom_error_type="task",
            custom_error_message="must have fields, and its task must be one of "
            f"{', '.join(TASK_TYPES)}",
        ),
    ]
