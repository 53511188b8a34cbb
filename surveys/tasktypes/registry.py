"""The task types that a study file may name."""

from typing import TYPE_CHECKING, Annotated, Any, Union

from pydantic import Discriminator, Tag

from surveys.tasktypes.base.block import Block
from surveys.tasktypes.base.frozen import FrozenBlock
from surveys.tasktypes.base.tasktype import TaskType
from surveys.tasktypes.concepts.tasktype import CONCEPTS
from surveys.tasktypes.prediction.tasktype import PREDICTION
from surveys.tasktypes.questionnaire.tasktype import QUESTIONNAIRE
from surveys.tasktypes.uncertainty.tasktype import UNCERTAINTY

TASK_TYPES: dict[str, TaskType] = {
    "uncertainty": UNCERTAINTY,
    "prediction": PREDICTION,
    "concepts": CONCEPTS,
    "questionnaire": QUESTIONNAIRE,
}
DEFAULT_TASK = "uncertainty"


def task_of(block: Any) -> str:
    """Of a block, or of its fields before they are validated."""
    if isinstance(block, dict):
        return str(block.get("task", DEFAULT_TASK))
    return block.task if isinstance(block, Block) else ""


def thaw(block: Block, stored: dict[str, Any]) -> FrozenBlock:
    """A frozen block from what a version stores of it."""
    return TASK_TYPES[block.task].frozen.model_validate(stored | {"settings": block})


if TYPE_CHECKING:
    AnyBlock = Block
else:
    TAGGED = tuple(Annotated[task.block, Tag(name)] for name, task in TASK_TYPES.items())
    AnyBlock = Annotated[
        Union[TAGGED],  # noqa: UP007
        Discriminator(
            task_of,
            custom_error_type="task",
            custom_error_message="must have fields, and its task must be one of "
            f"{', '.join(TASK_TYPES)}",
        ),
    ]
