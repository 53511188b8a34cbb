from surveys.tasktypes.base.tasktype import TaskType
from surveys.tasktypes.questionnaire.block import Questionnaire
from surveys.tasktypes.questionnaire.frozen import FrozenQuestionnaire

QUESTIONNAIRE = TaskType(Questionnaire, FrozenQuestionnaire)
