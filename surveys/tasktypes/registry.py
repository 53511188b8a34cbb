"""The task types that a study file may name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Union, cast

from pydantic import Discriminator, Tag

from surveys.tasktypes.base.block import Block
from surveys.tasktypes.base.draws import Draws
from surveys.tasktypes.base.frozen import FrozenBlock, FrozenItems
from surveys.tasktypes.base.tasktype import TaskType
from surveys.tasktypes.compare.tasktype import COMPARE
from surveys.tasktypes.concepts.tasktype import CONCEPTS
from surveys.tasktypes.decision.tasktype import DECISION
from surveys.tasktypes.prediction.tasktype import PREDICTION
from surveys.tasktypes.questionnaire.tasktype import QUESTIONNAIRE
from surveys.tasktypes.rate.tasktype import RATE
from surveys.tasktypes.uncertainty.tasktype import UNCERTAINTY

TASK_TYPES: dict[str, TaskType] = {
    "uncertainty": UNCERTAINTY,
    "prediction": PREDICTION,
    "decision": DECISION,
    "compare": COMPARE,
    "rate": RATE,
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
    if "draws" not in stored:
        return TASK_TYPES[block.task].frozen.model_validate(stored | {"settings": block})

    def thawed(draws: list[dict[str, Any]]) -> Sequence[FrozenItems]:
        return cast(list[FrozenItems], [thaw(block, draw) for draw in draws])

    reworded = {key: thawed(draws) for key, draws in stored["reworded"].items()}
    whole = Draws.of(thawed(stored["draws"]), reworded, stored["own"])
    return whole.model_copy(update={"name": stored["name"], "measures": stored["measures"]})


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
