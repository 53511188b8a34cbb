from surveys.tasktypes.base.tasktype import Outline, StudyTemplate, TaskType
from surveys.tasktypes.decision.block import Decision
from surveys.tasktypes.decision.frozen import FrozenDecision


def outline(kinds: list[str], methods: list[str]) -> Outline:
    variants = {"alone": [], "advice": ["prediction"]}
    return Outline(variants, {"task": "decision", "stages": ["alone", "advised"]})


DECISION = TaskType(
    Decision,
    FrozenDecision,
    templates={"decision": StudyTemplate("Do people decide better with the AI's advice?", outline)},
    check_page="decision/check.html",
)
