from surveys.tasktypes.base.designer import Designer, Drawing
from surveys.tasktypes.questionnaire.block import Questionnaire
from surveys.tasktypes.questionnaire.frozen import FrozenQuestionnaire


class QuestionnaireDesigner(Designer[Questionnaire, FrozenQuestionnaire]):
    def draw(self, drawing: Drawing) -> FrozenQuestionnaire:
        return FrozenQuestionnaire(settings=self.block, name="questionnaire")
