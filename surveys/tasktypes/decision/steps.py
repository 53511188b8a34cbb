"""A decision's pages: a first answer, the advice, a final answer and the outcome."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from random import Random
from typing import ClassVar, Self

from django.http import QueryDict

from surveys.display.overlaying import overlaid
from surveys.display.wording import fill
from surveys.tasktypes.base.money import BONUS
from surveys.tasktypes.base.pacing import TooSoonError
from surveys.tasktypes.base.scoring import AnswerKey
from surveys.tasktypes.base.steps import ANSWER, Record, Reply, Step
from surveys.tasktypes.decision.block import Decision
from surveys.tasktypes.decision.certainty import FIELD, Certainty, certainty
from surveys.tasktypes.decision.entries import LONGEST_NUMBER, Entry, EntryReader
from surveys.tasktypes.decision.exports import Detail
from surveys.tasktypes.decision.material import Case, Material
from surveys.tasktypes.decision.progress import Progress

CURIOUS = 0.7  # the share of simulated trials in which advice on a click is opened


class Phase(StrEnum):
    ALONE = "alone"  # the only answer of someone who gets no advice
    FIRST = "first"
    WAITING = "waiting"
    OFFERED = "offered"  # the advice is a click away
    ADVISED = "advised"
    OUTCOME = "outcome"


@dataclass(frozen=True)
class Deciding(Step):
    template: ClassVar[str] = "decision/case.html"
    paces_itself: ClassVar[bool] = True
    block: Material
    case: Case
    role: str  # question or practice
    elapsed: float = 0

    @property
    def settings(self) -> Decision:
        return self.block.settings

    @property
    def scored_item(self) -> Case | None:
        return self.case if self.role == "question" else None

    @cached_property
    def key(self) -> AnswerKey:
        return self.block.key_of(self.case)

    @cached_property
    def certainty(self) -> Certainty | None:
        return certainty(self.settings.confidence, self.key, self.words)

    def after(self, seconds: float) -> Self:
        return replace(self, elapsed=seconds)

    def phase(self, methods: list[str], progress: Progress) -> Phase:
        if progress.answer is not None:
            return Phase.OUTCOME
        if not self.block.aid_names(methods):
            return Phase.ALONE
        if progress.initial is None and "alone" in self.settings.stages:
            return Phase.FIRST
        if progress.revealed or self.settings.reveal == "at_once":
            return Phase.ADVISED
        return Phase.WAITING if self.settings.reveal == "wait" else Phase.OFFERED

    def seconds_used(self, progress: Progress) -> float:
        """Of this answer's time, before this page. A wait isn't the participant's own time."""
        return progress.before_advice if self.settings.reveal == "click" else 0

    def least_seconds(self, methods: list[str], memo: str) -> float:
        is_waiting = self.phase(methods, Progress.of(memo)) == Phase.WAITING
        return self.settings.wait_seconds if is_waiting else 0

    def visible(self, memo: str) -> str | None:
        if not memo:
            return memo
        if self.key.tolerance is not None or self.settings.time_limit:
            return None
        return Progress.of(memo).model_dump_json(exclude={"initial_seconds", "before_advice"})

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        progress = Progress.of(memo)
        phase = self.phase(methods, progress)
        is_advised = phase == Phase.ADVISED or (
            phase == Phase.OUTCOME and self.was_offered(methods, progress)
        )
        layout = overlaid(self.case, self.block.advice_on(self.case, methods) if is_advised else [])
        prompt = self.settings.prompt or self.words.ask_decision
        page: dict[str, object] = {
            "phase": phase.value,
            "practice": self.role == "practice",
            "stimulus": layout.content,
            "aids": layout.beside,
            "withheld": is_advised and self.block.withholds(self.case, methods),
            "is_news": bool(memo),
            "prompt": fill(prompt, name=self.case.name, target=self.block.target),
            "wait": self.settings.wait_seconds,
        }
        if progress.initial is not None:
            page["initial"] = self.recalled(progress.initial)
        if phase == Phase.OUTCOME:
            return page | {"outcome": self.outcome(str(progress.answer))}
        return page if phase == Phase.WAITING else page | self.fields(progress)

    def previewed(self, methods: list[str]) -> list[str]:
        """Also the page with the advice, if it is held back. Any first answer will do."""
        if self.phase(methods, Progress()) in (Phase.ALONE, Phase.ADVISED):
            return [""]
        advice = self.block.advice_of(self.case, methods)
        initial = advice.answer if "alone" in self.settings.stages else None
        return ["", Progress(initial=initial, revealed=True).model_dump_json()]

    def was_offered(self, methods: list[str], progress: Progress) -> bool:
        """Whether the page of the final answer had the advice, or said that there is none."""
        is_open = progress.revealed or self.settings.reveal == "at_once"
        return is_open and bool(self.block.aid_names(methods))

    def fields(self, progress: Progress) -> dict[str, object]:
        limit = self.settings.time_limit
        return {
            "options": [option.text for option in self.key.options],
            "unit": self.block.unit,
            "entered": {ANSWER: [progress.draft]},
            "certainty": self.certainty,
            "levels": [option.text for option in self.certainty.options] if self.certainty else [],
            "limit": limit,
            "allowed": f"{limit - self.seconds_used(progress):.1f}" if limit else "",
        }

    def readable(self, value: str) -> str:
        return f"{self.key.readable(value)} {self.block.unit}".strip()

    def recalled(self, initial: str) -> str:
        if not initial:
            return self.words.no_first_answer
        return fill(self.words.first_answer, answer=self.readable(initial))

    @property
    def gives_feedback(self) -> bool:
        return self.settings.feedback or self.role == "practice"

    def outcome(self, answer: str) -> list[str]:
        words = self.words
        said = fill(words.final_answer, answer=self.readable(answer)) if answer else words.too_late
        if not self.gives_feedback:
            return [said]
        truth = fill(words.right_answer, answer=self.readable(self.case.truth))
        if not answer:
            return [said, truth]
        return [words.right if self.key.accepts(answer) else words.not_right, said, truth]

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        progress = Progress.of(memo)
        phase = self.phase(methods, progress)
        if phase == Phase.OUTCOME:
            return Reply()
        if phase == Phase.WAITING:
            return self.end_wait(progress)
        seconds = self.elapsed + self.seconds_used(progress)
        reader = EntryReader(self.settings, self.key, self.certainty, self.words, seconds)
        if phase == Phase.OFFERED and "reveal" in form and not reader.is_late:
            return self.revealed(progress, draft=str(form.get(ANSWER, ""))[:LONGEST_NUMBER])
        entry = reader.read(form)
        if phase == Phase.FIRST:
            return self.first_reply(entry, methods)
        return self.final_reply(entry, methods, progress)

    def end_wait(self, progress: Progress) -> Reply:
        if self.elapsed < self.settings.wait_seconds:
            raise TooSoonError(self.words.still_waiting)
        return self.revealed(progress)

    def revealed(self, progress: Progress, draft: str = "") -> Reply:
        changes = {"revealed": True, "before_advice": round(self.elapsed, 3), "draft": draft}
        return Reply(memo=progress.model_copy(update=changes))

    def record(self, measure: str, value: str, detail: Detail | None = None) -> Record:
        item = str(self.case.item)
        return Record(self.role, self.block.name, item, value, measure, detail=detail)

    def ratings(self, entry: Entry, prefix: str = "") -> list[Record]:
        if self.certainty and entry.certainty:
            return [self.record(prefix + self.certainty.measure, entry.certainty)]
        return []

    def detail(self, methods: list[str], progress: Progress) -> Detail:
        advice = self.block.advice_of(self.case, methods)
        return Detail(
            advice=advice.answer,
            advice_confidence=advice.confidence,
            tolerance=self.key.tolerance,
            item_stratum="AI wrong" if self.block.misleads(self.case) else "AI right",
            initial_seconds=progress.initial_seconds,
            late_initial=progress.late_initial,
        )

    def first_reply(self, entry: Entry, methods: list[str]) -> Reply:
        """It is stored at once, with all that its row needs if no final answer follows."""
        seconds = round(self.elapsed, 3)
        progress = Progress(initial=entry.answer, initial_seconds=seconds, late_initial=entry.late)
        first = self.record("initial", entry.answer, self.detail(methods, progress))
        records = [replace(first, truth=self.case.truth), *self.ratings(entry, "initial_")]
        return Reply(records, memo=progress)

    def final_reply(self, entry: Entry, methods: list[str], progress: Progress) -> Reply:
        detail = self.detail(methods, progress)
        detail.late_answer = entry.late
        detail.advised = int(
            self.was_offered(methods, progress) and not self.block.withholds(self.case, methods)
        )
        if self.settings.reveal == "click" and self.block.aid_names(methods):
            detail.opened = int(progress.revealed)
            detail.opened_after = progress.before_advice if progress.revealed else None
        if self.settings.time_limit:
            detail.timed_out = int(not entry.answer)

        answer = self.key.scored(self.record(ANSWER, entry.answer, detail))
        records = [answer, *self.ratings(entry)]
        if (promise := self.settings.promise) and self.scored_item:
            earned = self.record(BONUS, str(promise.amount) if answer.correct else "0")
            records.append(replace(earned, truth=self.case.truth))
        # A page after each lapse, or the trials of someone who walked away would all run out.
        has_outcome = self.gives_feedback or not entry.answer
        done = progress.model_copy(update={"answer": entry.answer, "draft": ""})
        return Reply(records, memo=done if has_outcome else None, seconds_before=progress.spent)

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        form: dict[str, object] = {ANSWER: self.imitated_answer(right, rng)}
        if self.certainty:
            form[FIELD] = rng.randrange(len(self.certainty.options))
        if self.settings.reveal == "click" and rng.random() < CURIOUS:
            form["reveal"] = 1
        return form

    def imitated_answer(self, right: bool, rng: Random) -> int | str:
        answer = self.key.imitate(right, rng)
        if self.settings.min is None or self.settings.max is None:
            return answer
        return f"{min(max(float(answer), self.settings.min), self.settings.max):.15f}"
