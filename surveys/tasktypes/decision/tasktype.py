from surveys.tasktypes.base.tasktype import TaskType
from surveys.tasktypes.decision.block import Decision
from surveys.tasktypes.decision.frozen import FrozenDecision

DECISION = TaskType(Decision, FrozenDecision)
