"""The settings of the search for CLUEs. It needs no torch."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from explainers.common.vocabulary import Frozen


class Search(Frozen):
    """How CLUEs are searched for. The defaults are the paper's algorithm."""

    lambda_x: NonNegativeFloat  # divided by the number of features, as in the paper
    lambda_y: NonNegativeFloat = 0.0
    keep: Literal["prediction", "label"] = "prediction"  # what lambda_y holds a CLUE's class to
    learning_rate: PositiveFloat = 0.1
    steps: PositiveInt = 30
    early_stopping: bool = True  # on a plateau of the loss, after `fewest_steps`
    fewest_steps: NonNegativeInt = 5
    batch: PositiveInt = 256
    noise: NonNegativeFloat = 0.15  # of further starts for the same item (appendix C)

    as_shown: bool = False  # descend on the row as shown, and stop as soon as that is valid
    samples: PositiveInt | None = None  # of the posterior for each step; None is all, one by one
    decay: PositiveFloat = 1.0  # of lambda_x at each step
    attempts: PositiveInt = 1  # each with more starts and more noise, for the items still unsolved
    donors: NonNegativeInt = 0  # certain training items that an unsolved item may take values from
    undo: NonNegativeInt = 0  # rounds of undoing what isn't needed
    goal: float | None = Field(None, gt=0, lt=1)  # a quantile of uncertainty to get under
    typical: float | None = Field(None, gt=0, le=1)  # a quantile of codes' lengths to stay in


def paper_search(name: str, space: str) -> Search:
    """The published settings. A table that the paper didn't use takes COMPAS's weight."""
    if space == "picture":
        return Search(lambda_x=25)
    if name == "lsat":
        return Search(lambda_x=1.5)
    return Search(lambda_x=2)
