"""A question with a right answer: one of some options, or a number within a tolerance."""

import re
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from django.http import QueryDict

from surveys.display.wording import Wording
from surveys.tasktypes.base.steps import ANSWER, InvalidFormError, Record, chosen, typed_number

POINT_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
COARSE = 10  # with such a tolerance, nobody who types 250.000 means three decimals


class Option(NamedTuple):
    value: str  # what is stored
    text: str  # what the participant reads


@dataclass(frozen=True)
class AnswerKey:
    truth: str
    options: list[Option]
    tolerance: float | None  # None where there are options

    def read(self, form: QueryDict, words: Wording) -> str:
        """The answer as it is stored. May raise InvalidFormError."""
        if self.tolerance is None:
            values = [option.value for option in self.options]
            return values[chosen(form, ANSWER, values, words)]
        if self.tolerance >= COARSE and POINT_THOUSANDS.fullmatch(
            str(form.get(ANSWER, "")).strip()
        ):
            raise InvalidFormError({ANSWER: words.no_separators})
        return f"{typed_number(form, ANSWER, words):.15g}"

    def error(self, value: str) -> float:
        return round(abs(float(value) - float(self.truth)), 12)

    def accepts(self, value: str) -> bool:
        if self.tolerance is None:
            return value == self.truth
        return value != "" and self.error(value) <= self.tolerance

    def scored(self, record: Record) -> Record:
        record = replace(record, truth=self.truth, correct=self.accepts(record.value))
        if self.tolerance is None:
            return replace(record, chance=1 / len(self.options))
        return replace(record, error=self.error(record.value)) if record.value else record

    def readable(self, value: str) -> str:
        return dict(self.options).get(value, value)

    def imitate(self, right: bool, rng: Random) -> int | str:
        """What a simulated participant enters."""
        if self.tolerance is None:
            options = enumerate(self.options)
            return rng.choice([i for i, option in options if (option.value == self.truth) == right])
        sign = rng.choice([-1, 1])
        tolerances = rng.random() if right else 1 + rng.random()
        return f"{float(self.truth) + sign * tolerances * self.tolerance:f}"


def usual_tolerance(deviation: float) -> float:
    """Half a standard deviation, to two digits, since participants are told this number."""
    return float(f"{deviation / 2:.2g}")
