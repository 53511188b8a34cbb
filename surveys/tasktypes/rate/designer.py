import pandas as pd

from explainers.common.errors import InputError
from explainers.items.outputs import Outputs
from surveys.tasktypes.base.designer import Inspection
from surveys.tasktypes.judging import known
from surveys.tasktypes.judging.designer import JudgingDesigner
from surveys.tasktypes.judging.frozen import FrozenJudging
from surveys.tasktypes.judging.material import Prompt
from surveys.tasktypes.rate.tasktype import FrozenRate, Rate


class RateDesigner(JudgingDesigner[Rate]):
    frozen = FrozenRate
    shown_at_once = 1

    def known(self, found: Outputs) -> dict[str, pd.Series]:
        block = self.block
        columns = {}
        if block.judge:
            if not known.has_own_rows(found):
                raise InputError("judge: to score an output, give each output its own row")
            columns["score"] = known.scores(found, block.judge, "judge")
        if block.truth:
            columns["accepted"] = known.accepted_ratings(found, block.truth, "truth")
        return columns

    def sides(self, prompt: Prompt) -> list[tuple[int, ...]]:
        return [(position,) for position in range(len(prompt.outputs))]

    def inspect(self, frozen: FrozenJudging, inspection: Inspection) -> None:
        super().inspect(frozen, inspection)
        for settings in self.block.variations():
            first = settings.criteria[0]
            scale = first.span(settings.words(inspection.study.words))
            for number in range(len(frozen.checks)):
                prompt, (output,), _ = frozen.shown(number, is_check=True)
                accepted = output.accepted
                if scale and accepted and (accepted.low < scale.low or accepted.high > scale.high):
                    raise InputError(
                        f"the known rating of prompt {prompt.id} is off the scale of "
                        f"{first.name!r}, which runs from {scale.low:g} to {scale.high:g}."
                    )
