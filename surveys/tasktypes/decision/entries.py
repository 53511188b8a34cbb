"""Reads one stage's form, against the clock."""

from contextlib import suppress
from dataclasses import dataclass

from django.http import QueryDict

from surveys.display.wording import Wording, fill
from surveys.tasktypes.base.pacing import require_least_time
from surveys.tasktypes.base.scoring import AnswerKey
from surveys.tasktypes.base.steps import ANSWER, InvalidFormError, chosen
from surveys.tasktypes.decision.block import Decision
from surveys.tasktypes.decision.certainty import FIELD, Certainty

LONGEST_NUMBER = 30  # characters that are kept of what is none
GRACE = 2  # seconds that a page and its form may spend on their way


@dataclass(frozen=True)
class Entry:
    answer: str  # empty if none came in time
    certainty: str = ""
    late: str | None = None


@dataclass(frozen=True)
class EntryReader:
    settings: Decision
    key: AnswerKey
    certainty: Certainty | None
    words: Wording
    seconds: float  # that this stage has taken

    @property
    def is_time_up(self) -> bool:
        return self.settings.time_limit is not None and self.seconds >= self.settings.time_limit

    @property
    def is_late(self) -> bool:
        return self.seconds > (self.settings.time_limit or self.seconds) + GRACE

    def read(self, form: QueryDict) -> Entry:
        if self.is_time_up:
            return self.as_it_stands(form)
        entry = Entry(self.answer(form), self.rating(form))
        require_least_time(self.settings.least_seconds, self.settings.too_soon, self.seconds)
        return entry

    def as_it_stands(self, form: QueryDict) -> Entry:
        """There is no time left to mend anything."""
        answer = ""
        rating = ""
        with suppress(InvalidFormError):
            answer = self.answer(form)
            rating = self.rating(form)
        if answer and not self.is_late:
            return Entry(answer, rating)
        typed = "" if self.key.options else str(form.get(ANSWER, ""))
        return Entry("", late=answer or typed.replace("\0", "")[:LONGEST_NUMBER].strip() or None)

    def answer(self, form: QueryDict) -> str:
        answer = self.key.read(form, self.words)
        low = self.settings.min
        high = self.settings.max
        if low is not None and high is not None and not low <= float(answer) <= high:
            message = fill(self.words.out_of_range, low=f"{low:.15g}", high=f"{high:.15g}")
            raise InvalidFormError({ANSWER: message})
        return answer

    def rating(self, form: QueryDict) -> str:
        if self.certainty is None:
            return ""
        values = [option.value for option in self.certainty.options]
        return values[chosen(form, FIELD, values, self.words)]
