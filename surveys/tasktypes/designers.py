"""Each task type's designer. The web process never imports this."""

from typing import Any

from surveys.tasktypes.base.block import Block
from surveys.tasktypes.base.designer import Designer
from surveys.tasktypes.compare.designer import CompareDesigner
from surveys.tasktypes.concepts.designer import ConceptsDesigner
from surveys.tasktypes.decision.designer import DecisionDesigner
from surveys.tasktypes.prediction.designer import PredictionDesigner
from surveys.tasktypes.questionnaire.designer import QuestionnaireDesigner
from surveys.tasktypes.rate.designer import RateDesigner
from surveys.tasktypes.uncertainty.designer import UncertaintyDesigner

DESIGNERS: dict[str, type[Designer[Any, Any]]] = {
    "uncertainty": UncertaintyDesigner,
    "prediction": PredictionDesigner,
    "decision": DecisionDesigner,
    "compare": CompareDesigner,
    "rate": RateDesigner,
    "concepts": ConceptsDesigner,
    "questionnaire": QuestionnaireDesigner,
}


def designer_of(block: Block) -> Designer[Any, Any]:
    return DESIGNERS[block.task](block)
