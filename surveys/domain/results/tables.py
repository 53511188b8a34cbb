"""A study's answers as tables, made piece by piece so that memory stays bounded."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any

import pandas as pd

from analysis.tables import decision_measures
from analysis.tables.export import writer_for
from explainers.common.progress import Progress, silent
from surveys import disk
from surveys.domain.design.protocol import questions_named
from surveys.domain.results.columns import Columns
from surveys.domain.taking import places, routes
from surveys.domain.taking.flags import flags_of
from surveys.domain.taking.survey import (
    Survey,
    live_spec,
    opened_surveys,
    opened_versions,
)
from surveys.models import Answer, State, Study
from surveys.models.participants import BY_HAND, label
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.shared_out import JUDGEMENT, KNOWN, REASON
from surveys.tasktypes.base.steps import ANSWER

LAYOUTS = ["long", "wide", "events", "codebook"]
ANSWERS_AT_ONCE = 50_000

STORED_PERSON = ["id", "version_id", "cohort", "variant", "rota", "state", "excluded", "code"]
STORED_PERSON += ["recruiter_id", "consented_at", "seen_at"]
STORED_ANSWER = {
    "participant_id": "int64",
    "move": "int64",
    "role": "str",
    "block": "str",
    "item": "str",
    "variant": "str",
    "measure": "str",
    "value": "str",
    "truth": "str",
    "correct": "Int64",
    "chance": "float64",
    "error": "float64",
    "detail": "str",
    "seconds": "float64",
}
TRIAL = ["participant_id", "role", "block", "item"]
MEASURES = {"confidence": "Int64"}  # each has a column beside the trial's answer, as has any `ask`

PERSON_TEXT = ["participant", "cohort", "variant", "state", "excluded", "code", "recruiter_id"]
PERSON_TYPES = dict.fromkeys([*PERSON_TEXT, "consented_at"], "str") | dict.fromkeys(
    ["version", "question_set", "variant_order", "failed_checks"], "int64"
)
LONG = ["participant", "cohort", "variant", "block", "item", "answer", "correct", "seconds"]
LONG += ["position", "truth", "chance", "error", *MEASURES, "question_set", "version", "excluded"]
WIDE = ["participant", "cohort", "variant", "question_set", "version", "state", "excluded"]
WIDE += ["consented_at", "minutes", "failed_checks", "accuracy"]
NOT_WIDE = ["correction", JUDGEMENT, KNOWN]  # roles: an item has several of each
WIDE_IDS = ["code", "recruiter_id"]  # each tells who a participant is


@dataclass(frozen=True)
class Piece:
    people: pd.DataFrame  # by their id
    trials: pd.DataFrame  # all that they entered


def as_trials(stored: pd.DataFrame, measures: dict[str, str]) -> pd.DataFrame:
    """From a row for each stored value to a row for each trial, with a column for each measure.

    A trial that was left halfway has no answer, and takes the rest from its first stored value.
    """
    is_judgement = stored["role"].isin([JUDGEMENT, KNOWN])
    if is_judgement.any():
        others = as_trials(stored[~is_judgement], measures)
        return pd.concat([others, as_judgements(stored[is_judgement])]).sort_index()
    is_answer = stored["measure"] == ANSWER
    trials = stored[is_answer]
    if not is_answer.all():
        answered = is_answer.groupby([stored[name] for name in TRIAL]).transform("any")
        halfway = stored[~answered].drop_duplicates(TRIAL).assign(value="", seconds=float("nan"))
        trials = pd.concat([trials, halfway]).sort_index()
    trials = trials.drop(columns="measure").rename(columns={"value": "answer"})
    for measure, dtype in measures.items():
        values = stored[stored["measure"] == measure].set_index(TRIAL)["value"]
        trials = trials.join(values.mask(values == "").astype(dtype).rename(measure), on=TRIAL)
    return trials


def as_judgements(stored: pd.DataFrame) -> pd.DataFrame:
    """A row for each criterion, with its page's reason."""
    page = ["participant_id", "move"]
    is_reason = stored["measure"] == REASON
    reasons = stored[is_reason].set_index(page)["value"].rename(REASON)
    rows = stored[~is_reason].rename(columns={"measure": "criterion", "value": "answer"})
    return rows.join(reasons, on=page)


@dataclass(frozen=True)
class Tables:
    """Use it inside a `snapshot`, or its pieces may disagree."""

    study: Study
    ids: bool = False  # whether to include recruiters' ids and completion codes
    progress: Progress = silent

    @cached_property
    def spec(self) -> StudyFile:
        return live_spec(self.study)

    @cached_property
    def surveys(self) -> dict[int, Survey]:
        return opened_surveys(self.study)

    @cached_property
    def version_numbers(self) -> dict[object, int]:
        return {pk: number for number, pk in opened_versions(self.study).items()}

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.spec, self.surveys)

    @cached_property
    def status(self) -> dict[str, object]:
        """What analysis must know of the study. It is in every row, so each export carries it."""
        return {
            "recruiting": int(places.is_recruiting(self.study)),
            "stopping": str(places.stopping(self.study) or ""),
            "simulated": int(self.study.simulated),
        }

    def pieces(self) -> Iterator[Piece]:
        """There is always at least one."""
        real = self.study.participants.filter(test=False)
        total = real.count()
        pages = routes.length(real.values_list("route", flat=True).first() or "")
        size = 1 + ANSWERS_AT_ONCE // pages
        last_id = 0
        for done in range(0, max(total, 1), size):
            self.progress("Reading the answers", done / max(total, 1))
            rows = real.filter(pk__gt=last_id).values_list(*STORED_PERSON)[:size]
            people = pd.DataFrame(rows, columns=STORED_PERSON).set_index("id")
            trials = self.trials_of(people.index.tolist())
            yield Piece(self.described(people, trials), trials)
            last_id = max(people.index, default=last_id)

    def trials_of(self, participants: list[int]) -> pd.DataFrame:
        answers = Answer.objects.filter(participant__in=participants)
        rows = answers.order_by("participant_id", "move", "pk").values_list(*STORED_ANSWER)
        stored = pd.DataFrame(rows, columns=list(STORED_ANSWER)).astype(STORED_ANSWER)
        return as_trials(stored, MEASURES | self.columns.measures)

    def described(self, people: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
        scored = trials[trials["role"] == "question"].groupby("participant_id")
        timed = trials[trials["role"].isin(["question", JUDGEMENT])]
        timed = timed.drop_duplicates(["participant_id", "move"])
        failed = trials[(trials["role"] == "attention") & (trials["correct"] == 0)]
        began = pd.to_datetime(people["consented_at"], utc=True)
        ended = pd.to_datetime(people["seen_at"], utc=True)
        versions = people["version_id"].map(self.version_numbers)
        people = people.assign(
            participant=[label(self.study, number) for number in people.index],
            version=versions,
            question_set=[
                1 + self.surveys[version].question_set(rota)
                for version, rota in zip(versions, people["rota"], strict=True)
            ],
            consented_at=began.dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
            minutes=((ended - began).dt.total_seconds() / 60).round(2),
            failed_checks=failed["participant_id"].value_counts().reindex(people.index).fillna(0),
            accuracy=scored["correct"].mean().astype(float).reindex(people.index),
            pace=timed.groupby("participant_id")["seconds"].median().reindex(people.index),
            finished=people["state"] == State.FINISHED,
        )
        if self.spec.within:
            orders = [
                " ".join(self.surveys[person.version].order_of(person.variant, person.rota))
                for person in people.itertuples()
            ]
            people["order"] = pd.Series(orders, people.index, "str")
        planned = self.spec.plan.exclude_flagged
        flags = flags_of(self.study, people.index.tolist(), planned) if planned else {}
        people["excluded"] = [
            self.exclusion(person, [flag.name for flag in flags.get(person.Index, [])])
            for person in people.itertuples()
        ]
        return self.columns.with_variant_labels(people).astype(PERSON_TYPES)

    def exclusion(self, person: Any, flags: list[str]) -> str:
        if person.state not in (State.ACTIVE, State.FINISHED):
            return str(State(person.state).label)
        if person.excluded:
            return BY_HAND
        return self.spec.plan.exclusion(person.finished, person.failed_checks, person.pace, flags)

    def long(self, piece: Piece, everything: bool = False) -> pd.DataFrame:
        """What the report needs or, with `everything`, all trials, each with its own variant."""
        trials = piece.trials
        protocol = self.columns.protocol
        if not everything:
            named = questions_named(protocol) if protocol else set()
            is_named = (trials["role"] == "questionnaire") & trials["item"].isin(named)
            trials = trials[is_named | trials["role"].isin(["question", JUDGEMENT])]
        table = trials.join(piece.people.drop(columns="variant"), on="participant_id")
        table = self.columns.with_variant_labels(table)
        table["position"] = table.groupby("participant_id").cumcount() + 1
        if self.columns.details:
            details = [json.loads(text or "{}") for text in table["detail"]]
            for name, dtype in self.columns.details.items():
                cells = [detail.get(name) for detail in details]
                table[name] = pd.Series(cells, table.index, dtype)

        columns = [*LONG, "role"] if everything or protocol or self.columns.judging else [*LONG]
        for name in self.columns.judging:
            table[name] = table.reindex(columns=[name])[name].astype("str")
        columns += [
            *self.columns.judging,
            *self.columns.measures,
            *self.columns.details,
            "variant_order",
        ]
        if self.ids:
            columns.append("recruiter_id")
        plain = table[columns].assign(planned_outcome=self.spec.plan.outcome, **self.status)
        return plain.assign(**self.columns.design_columns(table, protocol)) if protocol else plain

    @cached_property
    def asked(self) -> list[str]:
        """The wide table's columns for answers: one for each block and item."""
        found = Answer.objects.filter(participant__study=self.study, participant__test=False)
        keys = found.exclude(role__in=NOT_WIDE).values_list("block", "item", "variant").distinct()
        return sorted({self.columns.wide_column(*key) for key in keys})

    def wide(self, piece: Piece) -> pd.DataFrame:
        """Of several tries at a comprehension check, this holds the last."""
        trials = piece.trials[~piece.trials["role"].isin(NOT_WIDE)]
        keys = [trials[name].tolist() for name in ["block", "item", "variant"]]
        trials = trials.assign(column=list(map(self.columns.wide_column, *keys)))
        trials = trials.drop_duplicates(["participant_id", "column"], keep="last")
        cells = trials.set_index(["participant_id", "column"])["answer"].unstack()
        cells = cells.reindex(index=piece.people.index, columns=self.asked).astype("str")
        columns = WIDE + WIDE_IDS if self.ids else WIDE
        if self.spec.within:
            columns = [*columns, "order"]
        found = flags_of(self.study, piece.people.index.tolist())
        names = [
            " ".join(dict.fromkeys(flag.name for flag in found[i])) for i in piece.people.index
        ]
        flags = pd.Series(names, piece.people.index, "str")
        return piece.people[columns].assign(**self.status, flags=flags).join(cells)

    def laid_out(self, layout: str) -> Iterator[pd.DataFrame]:
        for piece in self.pieces():
            disk.require_room(disk.temporary_folder(), 0)  # where a download is put together
            if layout == "wide":
                yield self.wide(piece)
            else:
                yield self.with_derived(self.long(piece, everything=layout == "events"))

    def with_derived(self, table: pd.DataFrame) -> pd.DataFrame:
        names = list(self.columns.derived)
        return table.join(decision_measures.of_export(table)[names]) if names else table

    def write(self, file: IO[bytes], layout: str, form: str) -> None:
        codebook = self.columns.codebook()
        pieces: Iterable[pd.DataFrame] = (
            [codebook] if layout == "codebook" else self.laid_out(layout)
        )
        writer_for(form)(pieces, file, codebook)
