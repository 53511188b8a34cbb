"""Signs that answers came from a script, a language model or someone who didn't read.

Each is worked out afresh from what is stored, and comes with its evidence. None is proof.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import median
from typing import Any, NamedTuple, get_args

from analysis.plan import FlagName
from surveys.domain.taking.repeats import LONG_TEXT, by_others, digest_of, normalised
from surveys.domain.taking.survey import Survey, survey_of
from surveys.models import Answer, Participant, Said, Study, Trace
from surveys.models.participants import label
from surveys.tasktypes.base.frozen import FrozenBlock
from surveys.tasktypes.base.shared_out import JUDGEMENT
from surveys.tasktypes.base.steps import ANSWER

LONG_RUN = 12  # equal answers in a row
FEWEST_EQUAL = 8  # or all of a block's, if it has this many
FEWEST_PAGES = 5
LEAST_SECONDS = 1
FASTEST_READING = 100  # characters a second: about 1,000 words a minute
FASTEST_TYPING = 20  # likewise, about 240
OWN_REPEATS = 3
OFTEN_AWAY = 0.25  # of the pages
ENTERED = ["participant_id", "move", "role", "block", "item", "measure", "value", "correct"]
ENTERED += ["detail", "seconds"]

Row = Any  # a named tuple of those


class Flag(NamedTuple):
    name: FlagName
    evidence: str


def question_of(row: Row) -> str:
    """Of a stored answer, or of a record."""
    return str(row.item if row.role == "questionnaire" else row.measure)


def is_trial(row: Row) -> bool:
    return bool(row.role == JUDGEMENT or (row.role == "question" and row.measure == ANSWER))


@dataclass(frozen=True)
class Conduct:
    """All that one participant left behind."""

    study: Study
    number: int
    survey: Survey
    moves: int
    rows: list[Row]
    traces: list[Trace]
    copied: set[str]  # the digests of texts that others had given before

    @cached_property
    def blocks(self) -> dict[str, FrozenBlock]:
        return {block.name: block for block in self.survey.blocks}

    @cached_property
    def typed(self) -> list[Row]:
        """Their longer free texts."""
        long = [row for row in self.rows if len(row.value) >= LONG_TEXT]
        return [row for row in long if question_of(row) in self.blocks[row.block].free_texts]

    def straight_lining(self) -> Iterator[str]:
        series: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in self.rows:
            block = self.blocks[row.block]
            is_rating = row.role == "questionnaire" and row.item in block.ratings
            if row.value and (is_rating or is_trial(row)) and row.measure not in block.free_texts:
                series[row.block, row.measure].append(row)
        for (name, measure), rows in series.items():
            runs = [list(run) for _, run in groupby(rows, lambda row: row.value)]
            run = max(runs, key=len)
            is_long = len(run) >= LONG_RUN or len(run) == len(rows) >= FEWEST_EQUAL
            if is_long and not all(row.correct for row in run):
                asked = name if measure == ANSWER else f"{name}, {measure}"
                yield f"{len(run)} of {len(rows)} answers in a row are “{run[0].value}” ({asked})."

    def impossible_speed(self) -> Iterator[str]:
        pages = list({row.move: row for row in reversed(self.rows) if is_trial(row)}.values())
        fast = [row for row in pages if row.seconds < self.least_seconds(row)]
        if len(pages) >= FEWEST_PAGES and 2 * len(fast) >= len(pages):
            yield (
                f"{len(fast)} of {len(pages)} questions took under {LEAST_SECONDS} s, or less than "
                f"reading {FASTEST_READING} characters a second would. Their median is "
                f"{median(row.seconds for row in fast):.1f} s."
            )
        rushed = [row for row in self.typed if len(row.value) > FASTEST_TYPING * row.seconds]
        if row := max(rushed, key=lambda row: len(row.value), default=None):
            yield f"A text of {len(row.value):,} characters came within {row.seconds:.1f} s."

    def least_seconds(self, row: Row) -> float:
        characters = self.blocks[row.block].characters(row.item, row.detail)
        return max(LEAST_SECONDS, characters / FASTEST_READING)

    def repeated_text(self) -> Iterator[str]:
        for text, count in Counter(normalised(row.value) for row in self.typed).items():
            if digest_of(text) in self.copied:
                yield f"{self.first_author(text)} wrote “{text[:80]}” before."
            elif count >= OWN_REPEATS:
                yield f"“{text[:80]}” was given {count} times."

    def first_author(self, text: str) -> str:
        first = by_others(self.study.pk, self.number, digest_of(text)).filter(is_copy=False).first()
        return label(self.study, first.participant_id) if first else "Someone"

    def pasted(self) -> Iterator[str]:
        sizes = [trace.pasted_characters or 0 for trace in self.traces if trace.pastes]
        if sum(sizes) >= LONG_TEXT:
            yield f"{sum(sizes):,} characters were pasted, on {len(sizes)} of {self.moves} pages."

    def left_tab(self) -> Iterator[str]:
        times = [trace.seconds_away or 0 for trace in self.traces if trace.times_left]
        if self.moves >= FEWEST_PAGES and len(times) >= OFTEN_AWAY * self.moves:
            yield f"They left {len(times)} of {self.moves} pages, for {sum(times):.0f} s in all."

    def no_script(self) -> Iterator[str]:
        is_expected = self.survey.spec.record and self.rows and not self.study.simulated
        if is_expected and not any(trace.is_reported for trace in self.traces):
            yield f"None of {self.moves} pages came with a report. JavaScript may be off."

    def flags(self, names: Sequence[FlagName]) -> list[Flag]:
        signs: dict[FlagName, Callable[[], Iterator[str]]] = {
            "straight_lining": self.straight_lining,
            "impossible_speed": self.impossible_speed,
            "repeated_text": self.repeated_text,
            "pasted": self.pasted,
            "left_tab": self.left_tab,
            "no_script": self.no_script,
        }
        return [Flag(name, evidence) for name in names for evidence in signs[name]()]


def flags_of(
    study: Study, numbers: Sequence[int], names: Sequence[FlagName] = get_args(FlagName)
) -> dict[int, list[Flag]]:
    rows = defaultdict(list)
    answers = Answer.objects.filter(participant__in=numbers).order_by("participant", "move", "pk")
    for row in answers.values_list(*ENTERED, named=True):
        rows[row.participant_id].append(row)
    traces = defaultdict(list)
    for trace in Trace.objects.filter(participant__in=numbers).defer("memo"):
        traces[trace.participant_id].append(trace)
    copied = defaultdict(set)
    for said in Said.objects.filter(participant__in=numbers, is_copy=True):
        copied[said.participant_id].add(said.digest)
    people = Participant.objects.filter(pk__in=numbers).values_list("pk", "version", "moves")
    found = {}
    for number, version, moves in people:
        left_behind = rows[number], traces[number], copied[number]
        found[number] = Conduct(study, number, survey_of(version), moves, *left_behind).flags(names)
    return found
