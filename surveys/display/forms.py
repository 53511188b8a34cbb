"""Items and explanations as they are frozen: all that a page needs, with nothing left to compute.

Each form of explanation has the template `explanations/<form>.html`.
"""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from explainers.common.vocabulary import Frozen


class Row(NamedTuple):
    label: str
    text: str


class ChangedRow(NamedTuple):
    label: str
    old: str
    new: str


class Content(Frozen):
    """A row of a table, or a picture."""

    rows: list[Row] = []
    image: str = ""  # a data URL, so that no address gives anything away
    ink: bool = False
    large: bool = False


class Item(Content):
    item: int  # its id in the bundle
    name: str  # what participants call it
    truth: str


class Verdict(Frozen):
    """What the model says of an item, or of a changed one."""

    truth: str
    tone: Literal["certain", "uncertain", "plain"]
    text: str


class Change(Content):
    form: Literal["change"]
    verdict: Verdict
    changes: list[ChangedRow] = []
    whole: list[ChangedRow] = []  # with the unchanged rows too
    mask: str = ""  # where a picture differs
    key: str = ""  # what the mask's colours mean

    @property
    def is_empty(self) -> bool:
        return not (self.image or self.changes)


class Example(Content):
    form: Literal["example"]
    verdict: Verdict


class Bar(Frozen):
    """`start` and `length` are percentages of the width."""

    name: str
    value: str
    start: float
    length: float
    negative: bool


class RelativeScore(NamedTuple):
    label: str
    percent: int  # of the largest score
    length: int


class Attribution(Frozen):
    form: Literal["attribution"]
    caption: str

    bars: list[Bar] = []
    zero: int = 0  # where the bars begin

    mask: str = ""
    legend: str = ""
    ticks: list[str] = []
    key: str = ""

    scores: list[RelativeScore] = []  # in place of bars, in versions that release 0.1.0 froze


class Missing(Frozen):
    """The method has nothing for this item, and the page says so."""

    form: Literal["missing"]


Explanation = Annotated[Change | Example | Attribution | Missing, Field(discriminator="form")]
