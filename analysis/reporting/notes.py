"""What a reader must know before any number."""

import pandas as pd

from analysis.decisions import MEASURES, defined
from analysis.inference.comparisons import Tests
from analysis.plan import ALPHA, COHORT
from analysis.stopping import CAVEATS, SIMULATED, Stopping
from analysis.tables.answers import Answers, Status
from analysis.tables.dataset import Dataset
from explainers.common.errors import listing

PHASES = [("before", "after"), ("pre", "post"), ("pretest", "posttest")]


def on_status(status: Status, answers: Answers | None) -> list[str]:
    notes = []
    if status.simulated:
        notes.append(SIMULATED)
    if status.recruiting:
        notes.append(
            "Still recruiting. The intervals for differences are wider so that they stay valid "
            "however often you look. There are no p-values meanwhile."
        )
    if answers and not answers.planned and not answers.table.empty:
        measure = answers.outcome.measure
        notes.append(f"Exploratory: no frozen plan names “{measure}” as the outcome.")
    if status.stopping in CAVEATS:
        notes.append(CAVEATS[status.stopping])
    return notes


def in_short(status: Status) -> list[str]:
    """The least that a table or a plot must carry when it is used on its own."""
    notes = []
    if status.simulated:
        notes.append("Simulated participants")
    if status.recruiting:
        notes.append("Interim")
    if status.stopping == Stopping.EXTENDED:
        notes.append("Extended after its final test")
    return notes


def on_design(tests: Tests, dropout_p: float | None) -> list[str]:
    primary = tests.dataset.primary
    notes = []
    if dropout_p is not None and dropout_p < ALPHA:
        notes.append(
            "Variants lost different shares of their participants, which can itself cause a "
            "difference. See who took part."
        )
    if tests.dataset.is_replanned and primary.planned:
        notes.append("Exploratory: these are not the comparisons that the frozen plan names.")
    if cohorts_differ(tests):
        notes.append(
            "The effect differs between cohorts. The overall figure is their weighted average, "
            "and may hold for none of them: see the effects for each kind of participant."
        )
    if any(each.is_clear and each.effect.contrast.effect for each in tests.primary):
        notes.append(
            "Factors interact, so a factor's effect is an average that may hold at no level of "
            "the others. Read it together with the group means."
        )
    if len(primary.variants) == 1 and primary.before is not None:
        notes.append("With no other variant to compare with, a change may be practice alone.")
    return notes + on_pooled_phases(primary)


def cohorts_differ(tests: Tests) -> bool:
    findings = tests.moderation + tests.cohort_differences
    return any(each.is_clear and each.effect.contrast.scope == COHORT for each in findings)


def on_pooled_phases(answers: Answers) -> list[str]:
    blocks = {name.casefold(): name for name in answers.table["block"].unique()}
    return [
        f"The blocks “{blocks[before]}” and “{blocks[after]}” are pooled. For the effect on the "
        "second, give it as `block`, and the first as `before`."
        for before, after in PHASES
        if before in blocks and after in blocks
    ]


def on_undefined(dataset: Dataset) -> list[str]:
    """How many decisions an outcome leaves out."""
    decisions = dataset.decided.table
    notes = []
    if dataset.decided.problem:
        notes.append(
            f"The column 'advice' was not read as an AI's advice. {dataset.decided.problem}"
        )
    for answers in dataset.outcomes:
        measure = MEASURES.get(answers.outcome.measure)
        used = answers.included
        is_derived = answers.has_items and not decisions.empty
        if used.empty or not (is_derived and measure and measure.undefined):
            continue
        alike = decisions.merge(used[["block", "variant"]].drop_duplicates())
        notes.append(
            f"{answers.name} is {defined(answers.outcome.measure)} That, or a missing answer, "
            f"leaves out {len(alike) - len(used):,} of {len(alike):,} decisions."
        )
    return notes


def on_scales(reliability: pd.DataFrame) -> list[str]:
    doubtful = reliability[reliability["against"].map(len) > 0]
    return [
        f"In the scale “{scale}”, answers to {listing(sorted(set().union(*rows['against'])))} run "
        "against the rest. Check which questions are reversed."
        for scale, rows in doubtful.groupby("scale", sort=False)
    ]
