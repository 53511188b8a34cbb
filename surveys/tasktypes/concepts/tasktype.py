from surveys.tasktypes.base.tasktype import Outline, StudyTemplate, TaskType
from surveys.tasktypes.concepts.block import LIVE_PREDICTION, CorrectConcepts
from surveys.tasktypes.concepts.frozen import FrozenConcepts


def outline(kinds: list[str], methods: list[str]) -> Outline:
    variants = {"unaided": [LIVE_PREDICTION], "suggested": ["suggest-change", LIVE_PREDICTION]}
    return Outline(variants, {"task": "concepts", "questions": 10})


CONCEPTS = TaskType(
    CorrectConcepts,
    FrozenConcepts,
    needs="concepts",
    templates={
        "concepts": StudyTemplate("Do suggestions help people correct a concept model?", outline)
    },
)
