"""A methods paragraph in APA style. It says only what the table shows."""

import pandas as pd

from analysis.formats import bounded, in_words
from analysis.inference.strata import uses_strata
from analysis.protocol import Scale
from analysis.reporting import notes, planned
from analysis.reporting.planned import PAST
from analysis.tables.answers import Answers
from analysis.tables.dataset import Dataset

REPEATED_LOOKS = (
    "Because the data could be looked at repeatedly, intervals were 99% confidence sequences, "
    "split over each family of tests, and no p values were computed."
)
EFFECT_SIZE = (
    "Cohen's d is a difference divided by the root mean square of the conditions' standard "
    "deviations of participants' means."
)


def paragraph(dataset: Dataset, flow: pd.DataFrame, reliability: pd.DataFrame, tests: int) -> str:
    """`tests` is how many the results report."""
    primary = dataset.primary
    layout = dataset.layout
    outcomes = [answers.outcome for answers in dataset.outcomes]
    has_items = any(answers.has_items for answers in dataset.outcomes)
    has_cohorts = primary.included["cohort"].nunique() > 1
    scales = {each.scale.name: each.scale for each in dataset.scales}
    sentences = [
        *opening(dataset, flow),
        "Each test used those of them who had the answers that it needs; its n is given with it.",
        planned.design(layout, PAST),
        planned.allocation(layout, PAST) if primary.planned else "",
        questions(dataset.trials),
        planned.outcomes(outcomes, PAST),
        *decisions(dataset),
        *(
            scoring(scale, reliability[reliability["scale"] == name])
            for name, scale in scales.items()
        ),
        planned.comparisons(layout, dataset.contrasts, PAST),
        planned.estimator(layout, has_items, has_cohorts, PAST),
        planned.strata(PAST)
        if any(uses_strata(each.included) for each in dataset.outcomes)
        else "",
        planned.baselines(layout, outcomes, PAST),
        planned.equivalence(outcomes, PAST),
        planned.moderation(list(dataset.moderators), PAST),
        REPEATED_LOOKS if primary.status.sequential else planned.correction(tests > 1, PAST),
        EFFECT_SIZE if len(layout.variants) > 1 else "",
    ]
    return " ".join(filter(None, sentences))


def opening(dataset: Dataset, flow: pd.DataFrame) -> list[str]:
    return [*(f"[{note}.]" for note in notes.in_short(dataset.status)), participants(flow)]


def participants(flow: pd.DataFrame) -> str:
    totals = flow.drop(columns="variant").sum()
    stage = "consented" if "consented" in totals else "answered"
    reasons = [
        f"{name.removeprefix('excluded: ')}, {count:,}"
        for name, count in totals.items()
        if name.startswith("excluded: ")
    ]
    excluded = f" Exclusions by reason were: {'; '.join(reasons)}." if reasons else ""
    return (
        f"Of {totals[stage]:,} participants who {stage}, {totals['analysed']:,} were retained."
        f"{excluded}"
    )


def questions(trials: Answers) -> str:
    table = trials.included
    if table.empty or not trials.has_items:
        return ""
    each = table.groupby("participant").size().median()
    return (
        f"For {trials.name}, the median participant answered {each:g} of "
        f"{table['item'].nunique():,} items."
    )


def decisions(dataset: Dataset) -> list[str]:
    table = dataset.decided.table
    if table.empty:
        return []
    sentences = [planned.definitions([answers.outcome for answers in dataset.outcomes])]
    if dataset.primary is not dataset.trials:
        sentences.append(questions(dataset.primary))
    if twice := list(table["variant"][table["has_both_answers"]].unique()):
        sentences.append(f"In {in_words(twice)}, participants answered alone before the advice.")
    sentences.append(planned.tolerances(table["tolerance"]))
    if table["advice_correct"].notna().any():
        sentences.append(f"The AI was right in {table['advice_correct'].mean():.0%} of the trials.")
    return sentences


def scoring(scale: Scale, reliability: pd.DataFrame) -> str:
    reversal = f", with {in_words(scale.reverse)} reverse scored" if scale.reverse else ""
    coefficients = {
        "Cronbach's \N{GREEK SMALL LETTER ALPHA}": reliability["alpha"],
        "McDonald's \N{GREEK SMALL LETTER OMEGA}": reliability["omega"],
    }
    figures = [
        f"{name} = {extent(values)}"
        for name, values in coefficients.items()
        if len(values) and values.notna().all()
    ]
    return (
        f"The score for {scale.name} was the mean of {len(scale.questions)} ratings from "
        f"{scale.low:g} to {scale.high:g}{reversal}"
        + (f" ({', '.join(figures)})." if figures else ".")
    )


def extent(values: pd.Series) -> str:
    return " to ".join(dict.fromkeys([bounded(values.min(), 2), bounded(values.max(), 2)]))
