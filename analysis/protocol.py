"""What an export says of its study's design, so that the table alone gives the study's report."""

from analysis.layout import Layout
from analysis.plan import Contrast, Outcome
from explainers.common.vocabulary import Frozen


class Scale(Frozen):
    """Its score is the mean of its questions. A reversed one counts as low + high - answer."""

    name: str
    block: str
    questions: list[str]
    reverse: list[str] = []
    low: float
    high: float


class Protocol(Frozen):
    layout: Layout
    outcomes: list[Outcome]  # the first is the primary one
    contrasts: list[Contrast] = []
    moderators: list[str] = []
    scales: list[Scale] = []
