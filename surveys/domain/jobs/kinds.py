"""What may be asked of the `cpu` queue. `surveys.workers.handlers` says how each is done."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from analysis.assumptions import Assumptions
from analysis.ranking_assumptions import RankingAssumptions
from explainers.common.vocabulary import Frozen, Kind
from explainers.items.reading import Reading as TableReading

Studies = Annotated[int, Field(ge=10, le=2000)]  # that are simulated for each size


class Work(Frozen):
    """Its fields are the job's arguments. The study and the project are the job's own."""

    kind: ClassVar[str]
    title: ClassVar[str]  # of the page that waits for it
    long: ClassVar[bool] = False  # whether it may take minutes, so that others go first


class Reading(Work):
    """Changes nothing, and gives a file. That serves again until what it depends on changes."""

    depends_on: ClassVar[Literal["answers", "draft", "nothing"]]


class Action(Work):
    """Changes something, so each request has a job of its own."""


class Outcome(Frozen):
    """What a job has to say beside its file."""

    made: str = ""  # the id or slug of what an action made
    location: str = ""  # the page that shows what an action did
    message: str = ""
    plots: list[str] = []  # of a report


class ResultsPage(Reading):
    kind = "results page"
    title = "Analysing the answers"
    long = True
    depends_on = "answers"


class Download(Reading):
    kind = "download"
    title = "Preparing the download"
    long = True
    depends_on = "answers"
    name: str
    ids: bool = False


class Pilot(Reading):
    kind = "pilot"
    title = "Estimating from the pilot"
    long = True
    depends_on = "answers"


class Check(Reading):
    kind = "check"
    title = "Checking the design"
    depends_on = "answers"  # it warns of places that are added after the final test


class Design(Reading):
    kind = "design"
    title = "Drawing the items"
    depends_on = "draft"


class PreviewPage(Reading):
    kind = "preview page"
    title = "Drawing the items"
    depends_on = "draft"


class ItemsPage(Reading):
    kind = "items page"
    title = "Drawing the items"
    depends_on = "draft"
    block: int  # its position, from 1
    which: Literal["used", "all", "certain", "uncertain"]
    page: int
    editing: bool


class Power(Reading):
    kind = "power"
    title = "Simulating studies"
    long = True
    depends_on = "nothing"
    assumptions: Assumptions
    form: Literal["html", "json"]
    studies: Studies = 500


class RankingPower(Reading):
    kind = "ranking power"
    title = "Simulating studies"
    long = True
    depends_on = "nothing"
    assumptions: RankingAssumptions
    form: Literal["html", "json"]
    studies: Studies = 400


class Card(Reading):
    kind = "card"
    title = "Making the model card"
    depends_on = "nothing"
    bundle: int
    form: Literal["html", "json"]


class BundleItems(Reading):
    kind = "bundle items"
    title = "Reading the bundle"
    depends_on = "nothing"
    bundle: int
    uncertainty: Kind | None
    which: Literal["all", "certain", "uncertain"]
    page: int


class CheckColumns(Reading):
    kind = "check columns"
    title = "Checking the table"
    depends_on = "nothing"
    bundle: int
    reading: TableReading


class TryDrawing(Reading):
    kind = "try drawing"
    title = "Checking the table"
    depends_on = "nothing"
    written: str  # a study file that no study has yet, as JSON


class ParseFile(Reading):
    kind = "parse file"
    title = "Reading the study file"
    depends_on = "nothing"
    text: str


class DumpFile(Reading):
    kind = "dump file"
    title = "Writing the study file"
    depends_on = "nothing"
    written: str  # as stored, in JSON


class Open(Action):
    kind = "open"
    title = "Opening the study"
    revision: int


class Steer(Action):
    kind = "steer"
    title = "Drawing the block again"
    revision: int
    block: int  # its position, from 1
    action: str
    item: int | None


class TrialRun(Action):
    kind = "test run"
    title = "Preparing a test run"
    variant: str


class Simulate(Action):
    kind = "simulate"
    title = "Simulating participants"
    long = True
    participants: int


class ReadData(Action):
    kind = "read data"
    title = "Reading the data"
    long = True
    sheet: str


class ReadBundle(Action):
    kind = "read bundle"
    title = "Reading the bundle"
    long = True


class ReadTable(Action):
    kind = "read table"
    title = "Reading the table"
    long = True
    name: str
    sheet: str


KINDS: dict[str, type[Work]] = {
    work.kind: work for family in (Reading, Action) for work in family.__subclasses__()
}
BRIEF = [kind for kind, work in KINDS.items() if not work.long]
