"""What an export says of its study's design, so that the table alone gives the study's report."""

from analysis.layout import Layout
from analysis.plan import Outcome, Pair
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
    only: dict[str, list[str]] = {}  # by an outcome's name, the variants that get it, if not all
    ratings: list[str] = []  # measures of questionnaires, even where a column has the same name
    contrasts: list[Pair] = []
    moderators: list[str] = []
    scales: list[Scale] = []
