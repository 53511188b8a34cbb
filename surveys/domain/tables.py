"""A study's answers as tables, made piece by piece so that memory stays bounded."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any

import pandas as pd

from analysis.export import writer_for
from surveys.domain.codebook import CODEBOOK, STIMULI
from surveys.domain.participants import label
from surveys.domain.studies import live_spec
from surveys.domain.survey import Survey, survey_of
from surveys.models import Answer, State, Status, Study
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
WIDE = ["participant", "cohort", "variant", "question_set", "version", "state", "excluded", "code"]
WIDE += ["consented_at", "minutes", "failed_checks", "accuracy"]


@dataclass(frozen=True)
class Tables:
    study: Study
    ids: bool = False  # whether to include recruiters' ids

    @cached_property
    def spec(self) -> StudyFile:
        return live_spec(self.study)

    @cached_property
    def numbers(self) -> dict[object, int]:
        return dict(self.study.versions.filter(number__isnull=False).values_list("pk", "number"))  # type: ignore[arg-type]

    @cached_property
    def surveys(self) -> list[Survey]:
        return [survey_of(str(version)) for version in self.numbers]

    @cached_property
    def variants(self) -> list[str]:
        specs = [survey.spec for survey in self.surveys] or [self.spec]
        return list(dict.fromkeys(name for spec in specs for name in spec.variants))

    @cached_property
    def extras(self) -> dict[str, str]:
        return {
            k: v
            for survey in self.surveys
            for block in survey.spec.blocks
            for k, v in block.columns.items()
        }

    @cached_property
    def short_of_plan(self) -> bool | None:
        """Whether a cohort has fewer finishers than places; None with no planned size."""
        places = {name: cohort.places for name, cohort in self.spec.cohorts.items()}
        finished = self.study.participants.filter(test=False, state=State.FINISHED, excluded="")
        if None in places.values():
            return None
        return any(
            finished.filter(cohort=name).count() < (count or 0) for name, count in places.items()
        )

    @cached_property
    def constants(self) -> dict[str, object]:
        """What analysis must know of the study. It is in every row, so an export carries it."""
        recruiting = self.study.status != Status.CLOSED and self.short_of_plan is not False
        return {
            "planned_outcome": self.spec.plan.outcome,
            "recruiting": int(recruiting),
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
        people = people.assign(
            participant=[label(self.study, number) for number in people.index],
            version=people["version_id"].map(self.numbers),
            question_set=[
                1 + survey_of(v).question_set(r)
                for v, r in zip(people["version_id"], people["rota"], strict=True)
            ],
            variant_order=people["variant"].map(
                {name: i for i, name in enumerate(self.variants, 1)}
            ),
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
        if person.excluded:  # the reason stays in the audit log: free text may name someone
            return "by a researcher"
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
        return table[columns].assign(**self.constants)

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
        front = people[WIDE + ["recruiter_id"] * self.ids].assign(
            simulated=self.constants["simulated"]
        )
        return front.join(cells)

    def layout(self, name: str) -> Iterator[pd.DataFrame]:
        for people, answers in self.pieces():
            yield (
                self.wide(people, answers)
                if name == "wide"
                else self.long(people, answers, name == "events")
            )

    def codebook(self) -> pd.DataFrame:
        questions = {
            f"{drawn['name']}: {item}": text
            for survey in self.surveys
            for block, drawn in zip(survey.spec.blocks, survey.design, strict=True)
            for item, text in block.meanings().items()
        }
        stimuli = {f"stimuli: {column}": meaning for column, meaning in STIMULI.items()}
        meanings = CODEBOOK | self.extras | questions | stimuli
        return pd.DataFrame(meanings.items(), columns=["column", "meaning"])

    def write(self, file: IO[bytes], layout: str, form: str) -> None:
        pieces = [self.codebook()] if layout == "codebook" else self.layout(layout)
        writer_for(form)(pieces, file, self.codebook())
