"""Items and explanations as they are frozen: all that a page needs, with nothing left to compute.

Each form of explanation has the template `explanations/<form>.html`.
"""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from explainers.common.vocabulary import Frozen
from surveys.display.parts import Key, Part, Photo, Row, Spans


class ChangedRow(NamedTuple):
    label: str
    old: str
    new: str


class Content(Frozen):
    """A row of numbers and categories, a model's one picture, or else any columns as `parts`."""

    rows: list[Row] = []
    image: str = ""  # a data URL, or an address from `surveys.pictures`
    ink: bool = False
    large: bool = False
    parts: list[Part] = []


class Item(Content):
    item: int  # its id in the bundle
    name: str  # what participants call it
    truth: str


class Verdict(Frozen):
    """What the model says of an item, or of a changed one."""

    truth: str
    tone: Literal["certain", "uncertain", "plain"]
    text: str


class OtherItem(Content):
    heading: str = ""  # in place of the usual one
    caption: str = ""
    verdict: Verdict | None = None
    outcome: str = ""  # its right answer, in a sentence


class Change(OtherItem):
    """Its `parts` are only the texts and photos that differ."""

    form: Literal["change"]
    changes: list[ChangedRow] = []
    whole: list[ChangedRow] = []  # with the unchanged rows too
    mask: str = ""  # where a picture differs
    key: str = ""  # what the mask's colours mean

    @property
    def is_empty(self) -> bool:
        return not (self.image or self.changes or self.parts)


class Example(OtherItem):
    form: Literal["example"]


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
    """Scores as a forecasting block shows a method's: in the columns' order, or as a bare map."""

    form: Literal["attribution"]
    caption: str

    bars: list[Bar] = []
    zero: int = 0  # where the bars begin

    mask: str = ""
    legend: str = ""
    ticks: list[str] = []
    key: str = ""

    scores: list[RelativeScore] = []  # in place of bars, in versions that release 0.1.0 froze


class Contribution(Bar):
    feature_value: str = ""


class Contributions(Frozen):
    """An attribution's largest scores, in order."""

    form: Literal["contributions"]
    heading: str
    caption: str
    bars: list[Contribution]
    zero: float  # where the bars begin
    key: Key


class Heatmap(Frozen):
    form: Literal["heatmap"]
    heading: str
    caption: str
    photo: Photo
    colours: str  # a small picture that is stretched over the photo
    stripes: str  # another, of where the map is below zero; empty if it is nowhere
    ticks: list[str]
    key: Key
    description: str  # for someone who can't see it
    least: str = ""  # what the pale end means, on a scale without signs


class Chance(NamedTuple):
    name: str
    percent: str
    length: float  # a percentage of the width


class Prediction(Frozen):
    form: Literal["prediction"]
    text: str
    caption: str
    top: list[Chance] = []  # if the aid has several ranks
    heading: str = ""  # in place of the text, above a ranking that isn't the advice


class Confidence(Frozen):
    form: Literal["confidence"]
    text: str
    caption: str
    length: float


class Written(Frozen):
    form: Literal["text", "markdown"]
    heading: str
    caption: str
    text: str


class Illustration(Frozen):
    form: Literal["image"]
    heading: str
    caption: str
    photo: Photo


class Missing(Frozen):
    """The method has nothing for this item, and the page says so."""

    form: Literal["missing"]


Explanation = Annotated[
    Change
    | Example
    | Attribution
    | Contributions
    | Spans
    | Heatmap
    | Prediction
    | Confidence
    | Written
    | Illustration
    | Missing,
    Field(discriminator="form"),
]
