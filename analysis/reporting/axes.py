"""How an outcome is shown on an axis."""

from dataclasses import dataclass

from analysis.tables.answers import Answers


@dataclass(frozen=True)
class Scale:
    factor: int
    label: str


def scale_of(answers: Answers) -> Scale:
    if answers.binary:
        return Scale(100, f"{answers.mean_label} (%)")
    return Scale(1, answers.mean_label)
