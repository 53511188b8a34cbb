"""The power of the headline test, by simulating studies and running that very test on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from analysis.inference import crossed
from analysis.inference.comparisons import comparable, difference
from analysis.inference.intervals import t_p_value
from analysis.inference.mixed import fit_mixed
from analysis.plan import Assumptions
from analysis.planning.simulation import cell_logits, simulate
from analysis.tables.answers import Answers
from explainers.common.errors import InputError, validated

SIZES = [10, 20, 35, 50, 75, 100, 150, 250]  # participants for each variant
MOST_PARTICIPANTS = 5_000
WANTED = 0.8
STUDIES = 500
AT_ONCE = 400_000  # simulated answers held at a time


def power(assumed: Assumptions, people: int, questions: int, studies: int = STUDIES) -> float:
    """The share of studies that find the effect, in its true direction, between two variants."""
    rng = np.random.default_rng([people, questions])
    second = np.arange(2 * people) >= people
    person, item = np.indices((2 * people, questions)).reshape(2, -1)
    design, found = crossed.contrast(second[person], person, item, 0 * item), 0
    for batch in np.array_split(range(studies), min(studies, 1 + studies * len(item) // AT_ONCE)):
        y = simulate(assumed, second, questions, len(batch), rng).reshape(len(item), -1)
        result = design.estimate(y.astype(float))
        rightly = result.value * (assumed.treated - assumed.baseline) >= 0
        found += np.sum(
            (t_p_value(result.value, result.variance, result.df) < assumed.alpha) & rightly
        )
    return float(found / studies)


@dataclass(frozen=True)
class Curves:
    assumed: Assumptions
    table: pd.DataFrame  # participants (for each variant), questions, power, cost
    studies: int

    @property
    def advice(self) -> str:
        planned, enough = self.assumed.questions, self.table[self.table["power"] >= WANTED]
        if self.assumed.baseline == self.assumed.treated:
            return "The two accuracies are equal, so these figures are the rate of false alarms."
        sizes = self.table[self.table["questions"] == planned]
        largest = sizes.iloc[-1]
        as_planned = enough[enough["questions"] == planned]
        if len(as_planned):
            text = f"{described(as_planned.iloc[0])}."
        else:
            text = (
                f"With {planned} questions, {largest.participants:.0f} participants a variant "
                f"give only {largest.power:.0%} power."
            )
            if ceiling(self.assumed) < WANTED:
                text += (
                    " You need more questions rather than more people: the effect differs so "
                    "much between "
                    "questions that no number of people gives over about "
                    f"{ceiling(self.assumed):.0%}."
                )
        if self.assumed.participants:
            own = sizes[sizes["participants"] == self.assumed.participants].iloc[0]
            text = f"Your size: {described(own)}. {text}"
        if (
            len(enough)
            and (cheapest := enough.sort_values("cost", kind="stable").iloc[0]).questions != planned
        ):
            text += f" The cheapest design tried that reaches {WANTED:.0%}: {described(cheapest)}."
        return text

    def tabulated(self) -> tuple[list[str], list[list[str]]]:
        cells = self.table.assign(
            text=[f"{r.power:.0%} for {r.cost:,.0f}" for r in self.table.itertuples()]
        )
        wide = cells.set_index(["participants", "questions"])["text"].unstack()
        header = ["Participants a variant", *(f"{count} questions" for count in wide.columns)]
        return header, wide.reset_index().astype(str).to_numpy().tolist()

    def to_dict(self) -> dict[str, Any]:
        return {
            "assumptions": self.assumed.model_dump(),
            "simulated_studies": self.studies,
            "curves": self.table.to_dict("records"),
            "advice": self.advice,
        }


def described(row: pd.Series) -> str:
    return (
        f"{row.participants:.0f} participants a variant with {row.questions:.0f} questions give "
        f"{row.power:.0%} power, at a cost of {row.cost:,.0f}"
    )


def ceiling(assumed: Assumptions) -> float:
    """The power with endless participants: a t test on the questions' true differences."""
    people = special.ndtri((np.arange(20) + 0.5) / 20)[:, None, None, None] * assumed.participant_sd
    logits = cell_logits(assumed, assumed.questions, 2000, np.random.default_rng(0))
    differences = np.diff(special.expit(logits + people).mean(0), axis=0)[0]
    variance = differences.var(0, ddof=1) / assumed.questions + 1e-30
    return float(
        np.mean(
            t_p_value(differences.mean(0), variance, np.array(assumed.questions - 1))
            < assumed.alpha
        )
    )


def power_curves(
    assumed: Assumptions, participants: list[int] | None = None, studies: int = STUDIES
) -> Curves:
    """At the assumed number of questions and at half and twice that."""
    own_size = [assumed.participants] if assumed.participants else []
    sizes = sorted({*(participants or SIZES), *own_size})
    if sizes[0] < 2 or sizes[-1] > MOST_PARTICIPANTS:
        raise InputError(f"Participants for each variant must be from 2 to {MOST_PARTICIPANTS:,}.")
    rows = [
        {
            "participants": people,
            "questions": questions,
            "power": power(assumed, people, questions, studies),
            "cost": round(
                assumed.variants
                * people
                * assumed.pay
                * (assumed.overhead / 60 + questions * assumed.seconds / 3600),
                2,
            ),
        }
        for questions in sorted(
            {max(2, assumed.questions // 2), assumed.questions, 2 * assumed.questions}
        )
        for people in sizes
    ]
    return Curves(assumed, pd.DataFrame(rows), studies)


def from_pilot(answers: Answers, **stated: float) -> Assumptions:
    """Estimates from a pilot's first two variants, except where a value is stated."""
    if not answers.binary or len(answers.variants) < 2:
        raise InputError("A pilot needs right and wrong answers in two variants.")
    a, b = answers.variants[:2]
    table = comparable(answers.included, a, b)
    model = fit_mixed(table, [a, b], binary=True)
    if model.problem:
        raise InputError(f"The pilot is too small to plan from: {model.problem}.")
    found = difference(table, b)
    accuracy = table.groupby("variant")["y"].mean().clip(0.01, 0.99)
    # The variance that questions add to the difference, taken to logits by the mean slope.
    slope = table.groupby("item")["y"].var().mean()
    effect_sd = (
        np.sqrt(max((found.variance - found.fixed_variance).item(), 0) * table["item"].nunique())
        / slope
    )
    estimates = {
        "baseline": accuracy[a],
        "treated": accuracy[b],
        "questions": int(np.clip(table.groupby("participant").size().median(), 2, 200)),
        "participant_sd": model.sd["participant"],
        "item_sd": model.sd["item"],
        "effect_sd": effect_sd,
        "seconds": table["seconds"].median() or np.nan,
    }
    known = {name: round(float(value), 3) for name, value in estimates.items() if pd.notna(value)}
    return validated(Assumptions, known | stated)
