"""Asks how sure a participant is of an answer."""

import math
from dataclasses import dataclass

from surveys.display.wording import Wording, fill
from surveys.tasktypes.base.scoring import AnswerKey, Option

FIELD = "confidence"


@dataclass(frozen=True)
class Certainty:
    measure: str
    question: str
    options: list[Option]


def certainty(kind: str, key: AnswerKey, words: Wording) -> Certainty | None:
    """`kind` is a block's `confidence`."""
    if kind == "rating":
        levels = enumerate(words.confidence_levels, 1)
        options = [Option(str(number), text) for number, text in levels]
        return Certainty("confidence", words.confidence, options)
    if kind == "percent":
        options = [
            Option(f"{percent / 100:g}", fill(words.in_percent, percent=percent))
            for percent in percents(len(key.options))
        ]
        return Certainty("probability", words.chance_of_being_right, options)
    return None


def percents(options: int) -> list[int]:
    """In tens, from that of a guess. Where a number is asked for, a guess has next to no chance."""
    guess = round(100 / options) if options else 0
    return sorted({guess, *range(10 * math.ceil(guess / 10), 101, 10)})
