"""Power and cost over a range of sizes, and the advice that follows from them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from analysis.assumptions import Assumptions
from analysis.planning.simulated_power import STUDIES, power, power_limit
from explainers.common.errors import InputError

SIZES = [10, 20, 35, 50, 75, 100, 150, 250]  # participants for each variant
MOST_PARTICIPANTS = 5_000
WANTED = 0.8  # the power that counts as enough


class Design(NamedTuple):
    participants: int  # for each variant
    questions: int
    power: float
    cost: float  # of all variants

    def describe(self, assumed: Assumptions) -> str:
        return (
            f"{self.participants} {assumed.who} with {self.questions} questions give "
            f"{self.power:.0%} power, at a cost of {self.cost:,.0f}"
        )


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Curves:
    assumed: Assumptions
    designs: list[Design]  # by questions and then by participants, fewest first
    studies: int  # simulated for each design

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.designs)

    @property
    def advice(self) -> str:
        if self.assumed.effect == 0:
            return "No effect is assumed, so these figures are the rate of false alarms."
        planned = [design for design in self.designs if design.questions == self.assumed.questions]
        sentences = []
        for design in planned:
            if design.participants == self.assumed.participants:
                sentences.append(f"Your size: {design.describe(self.assumed)}.")
        sentences.append(advice_on_size(planned, self.assumed))
        cheapest = min(with_enough_power(self.designs), key=lambda each: each.cost, default=None)
        if cheapest is not None and cheapest.questions != self.assumed.questions:
            sentences.append(
                f"The cheapest design tried that reaches {WANTED:.0%}: "
                f"{cheapest.describe(self.assumed)}."
            )
        return " ".join(sentences)

    def tabulated(self) -> TextTable:
        """A row for each number of participants, and a column for each number of questions."""
        question_counts = sorted({design.questions for design in self.designs})
        header = [
            self.assumed.who.capitalize(),
            *(f"{count} questions" for count in question_counts),
        ]
        rows: dict[int, list[str]] = {}
        for design in self.designs:
            row = rows.setdefault(design.participants, [str(design.participants)])
            row.append(f"{design.power:.0%} for {design.cost:,.0f}")
        return TextTable(header, list(rows.values()))

    def to_dict(self) -> dict[str, Any]:
        return {
            "assumptions": self.assumed.model_dump(),
            "simulated_studies": self.studies,
            "curves": self.table.to_dict("records"),
            "advice": self.advice,
        }


def with_enough_power(designs: list[Design]) -> list[Design]:
    return [design for design in designs if design.power >= WANTED]


def advice_on_size(planned: list[Design], assumed: Assumptions) -> str:
    """`planned` are the designs with the assumed number of questions, smallest first."""
    enough = with_enough_power(planned)
    if enough:
        return f"{enough[0].describe(assumed)}."
    largest = planned[-1]
    shortfall = (
        f"With {largest.questions} questions, {largest.participants} {assumed.who} "
        f"give only {largest.power:.0%} power."
    )
    limit = power_limit(assumed)
    if limit >= WANTED:
        return shortfall
    return (
        f"{shortfall} You need more questions rather than more people: the effect differs so much "
        f"between questions that no number of people gives over about {limit:.0%}."
    )


def power_curves(
    assumed: Assumptions, participants: list[int] | None = None, studies: int = STUDIES
) -> Curves:
    """At the assumed number of questions and at half and twice that."""
    sizes = set(participants or SIZES)
    if assumed.participants:
        sizes.add(assumed.participants)
    if min(sizes) < 2 or max(sizes) > MOST_PARTICIPANTS:
        raise InputError(f"Participants for each variant must be from 2 to {MOST_PARTICIPANTS:,}.")
    question_counts = {max(2, assumed.questions // 2), assumed.questions, 2 * assumed.questions}
    if assumed.is_rating:  # the questions then only add to the cost
        question_counts = {assumed.questions}
    designs = [
        Design(
            participants=people,
            questions=questions,
            power=power(assumed, people, questions, studies),
            cost=cost(assumed, people, questions),
        )
        for questions in sorted(question_counts)
        for people in sorted(sizes)
    ]
    return Curves(assumed, designs, studies)


def cost(assumed: Assumptions, people: int, questions: int) -> float:
    asked = 2 * questions if assumed.design == "before-after" else questions
    hours_each = assumed.overhead / 60 + asked * assumed.seconds / 3600
    return round(assumed.arms * people * assumed.pay * hours_each, 2)
