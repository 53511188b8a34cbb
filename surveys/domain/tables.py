"""A study's answers as tables, made piece by piece so that memory stays bounded."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any

import pandas as pd

from analysis.tables.export import writer_for
from surveys import disk
from surveys.domain import places
from surveys.domain.codebook import CODEBOOK, STIMULI
from surveys.domain.participants import label
from surveys.domain.studies import live_spec
from surveys.domain.survey import Survey, opened_surveys, survey_of, variant_labels
from surveys.models import Answer, State, Study
from surveys.models.participants import BY_HAND
from surveys.studyfile.schema import StudyFile

ANSWERS_AT_ONCE = 50_000
PERSON = ["id", "version_id", "cohort", "variant", "rota", "state", "excluded", "code"]
PERSON += ["recruiter_id", "consented_at", "seen_at"]
ANSWER = {
    "participant_id": "int64",
    "move": "int64",
    "role": "str",
    "block": "str",
    "item": "str",
    "answer": "str",
    "truth": "str",
    "correct": "Int64",
    "chance": "float64",
    "error": "float64",
    "confidence": "Int64",
    "detail": "str",
    "seconds": "float64",
}
LONG = ["participant", "cohort", "variant", "block", "item", "answer", "correct", "seconds"]
LONG += ["position", "truth", "chance", "error", "confidence"]
LONG += ["question_set", "version", "excluded"]
WIDE = ["participant", "cohort", "variant", "question_set", "version", "state", "excluded"]
WIDE += ["consented_at", "minutes", "failed_checks", "accuracy"]
WIDE_IDS = ["code", "recruiter_id"]  # each tells who a participant is


@dataclass(frozen=True)
class Tables:
    """Use it inside a `snapshot`, or its pieces may disagree."""

    study: Study
    ids: bool = False  # whether to include recruiters' ids and completion codes

    @cached_property
    def spec(self) -> StudyFile:
        return live_spec(self.study)

    @cached_property
    def numbers(self) -> dict[object, int]:
        return dict(self.study.versions.filter(number__isnull=False).values_list("pk", "number"))  # type: ignore[arg-type]

    @cached_property
    def surveys(self) -> dict[int, Survey]:
        return opened_surveys(self.study)

    @cached_property
    def labels(self) -> dict[tuple[int, str], str]:
        return variant_labels(self.surveys)

    @cached_property
    def variants(self) -> list[str]:
        return list(dict.fromkeys(self.labels.values() or self.spec.variants))

    @cached_property
    def extras(self) -> dict[str, str]:
        return {
            k: v
            for survey in self.surveys.values()
            for block in survey.spec.blocks
            for k, v in block.columns.items()
        }

    @cached_property
    def status(self) -> dict[str, object]:
        """What analysis must know of the study. It is in every row, so each export carries it."""
        return {
            "recruiting": int(places.is_recruiting(self.study)),
            "stopping": str(places.stopping(self.study) or ""),
            "simulated": int(self.study.simulated),
        }

    def pieces(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Participants, and all that they entered. There is always at least one piece."""
        real, last = self.study.participants.filter(test=False), 0
        pages = len((real.values_list("path", flat=True).first() or "none").split())
        size = 1 + ANSWERS_AT_ONCE // pages
        while True:
            people = pd.DataFrame(
                real.filter(pk__gt=last).values_list(*PERSON)[:size], columns=PERSON
            )
            found = Answer.objects.filter(participant__in=people["id"].tolist()).order_by(
                "participant_id", "move", "pk"
            )
            answers = pd.DataFrame(found.values_list(*ANSWER), columns=list(ANSWER)).astype(ANSWER)
            yield self.described(people.set_index("id"), answers), answers
            if len(people) < size:
                return
            last = int(people["id"].iloc[-1])

    def described(self, people: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
        scored = answers[answers["role"] == "question"].groupby("participant_id")
        failed = answers[(answers["role"] == "attention") & (answers["correct"] == 0)]
        began, ended = (
            pd.to_datetime(people[name], utc=True) for name in ["consented_at", "seen_at"]
        )
        versions = people["version_id"].map(self.numbers)
        variants = [self.labels[key] for key in zip(versions, people["variant"], strict=True)]
        people = people.assign(
            participant=[label(self.study, number) for number in people.index],
            version=versions,
            variant=variants,
            question_set=[
                1 + survey_of(v).question_set(r)
                for v, r in zip(people["version_id"], people["rota"], strict=True)
            ],
            variant_order=[1 + self.variants.index(variant) for variant in variants],
            consented_at=began.dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
            minutes=((ended - began).dt.total_seconds() / 60).round(2),
            failed_checks=failed.groupby("participant_id")
            .size()
            .reindex(people.index, fill_value=0),
            accuracy=scored["correct"].mean().astype(float).reindex(people.index),
            pace=scored["seconds"].median().reindex(people.index),
            finished=people["state"] == State.FINISHED,
        )
        people["excluded"] = [self.exclusion(person) for person in people.itertuples()]
        text = [
            "participant",
            "cohort",
            "variant",
            "state",
            "excluded",
            "code",
            "recruiter_id",
            "consented_at",
        ]
        whole = ["version", "question_set", "variant_order", "failed_checks"]
        return people.astype(dict.fromkeys(text, "str") | dict.fromkeys(whole, "int64"))

    def exclusion(self, person: Any) -> str:
        if person.state not in (State.ACTIVE, State.FINISHED):
            return str(State(person.state).label)
        if person.excluded:
            return BY_HAND
        return self.spec.plan.exclusion(person.finished, person.failed_checks, person.pace)

    def long(
        self, people: pd.DataFrame, answers: pd.DataFrame, everything: bool = False
    ) -> pd.DataFrame:
        answers = answers if everything else answers[answers["role"] == "question"]
        table = answers.join(people, on="participant_id")
        table["position"] = table.groupby("participant_id").cumcount() + 1
        details = [json.loads(text or "{}") for text in table["detail"]] if self.extras else []
        for name in self.extras:
            table[name] = pd.Series([detail.get(name) for detail in details], table.index, "str")
        columns = (
            LONG
            + ["role"] * everything
            + list(self.extras)
            + ["variant_order"]
            + ["recruiter_id"] * self.ids
        )
        return table[columns].assign(planned_outcome=self.spec.plan.outcome, **self.status)

    @cached_property
    def asked(self) -> list[str]:
        """The wide table's columns for answers: one for each block and item."""
        found = Answer.objects.filter(participant__study=self.study, participant__test=False)
        pairs = found.exclude(role="correction").values_list("block", "item").distinct()
        return sorted(f"{block}: {item}" for block, item in pairs)

    def wide(self, people: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
        """Of several tries at a comprehension check, this holds the last."""
        answers = answers.assign(column=answers["block"] + ": " + answers["item"])
        answers = answers[answers["role"] != "correction"].drop_duplicates(
            ["participant_id", "column"], keep="last"
        )
        cells = answers.set_index(["participant_id", "column"])["answer"].unstack()
        cells = cells.reindex(index=people.index, columns=self.asked).astype("str")
        return people[WIDE + WIDE_IDS * self.ids].assign(**self.status).join(cells)

    def layout(self, name: str) -> Iterator[pd.DataFrame]:
        for people, answers in self.pieces():
            disk.require_room(disk.temporary_folder(), 0)  # where a download is put together
            yield (
                self.wide(people, answers)
                if name == "wide"
                else self.long(people, answers, name == "events")
            )

    def codebook(self) -> pd.DataFrame:
        questions = {
            f"{drawn['name']}: {item}": text
            for survey in self.surveys.values()
            for block, drawn in zip(survey.spec.blocks, survey.design, strict=True)
            for item, text in block.meanings().items()
        }
        stimuli = {f"stimuli: {column}": meaning for column, meaning in STIMULI.items()}
        meanings = CODEBOOK | self.extras | questions | stimuli
        return pd.DataFrame(meanings.items(), columns=["column", "meaning"])

    def write(self, file: IO[bytes], layout: str, form: str) -> None:
        pieces = [self.codebook()] if layout == "codebook" else self.layout(layout)
        writer_for(form)(pieces, file, self.codebook())
