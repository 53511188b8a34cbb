"""The report's tables about decisions made with advice."""

from typing import Any

import pandas as pd

from analysis.descriptives.advice import SHARES
from analysis.formats import NOTHING, Section, amount, span, with_span, with_unit
from analysis.inference.teams import AI, PEOPLE, Team
from analysis.inference.verdicts import Finding
from analysis.reporting import planned
from analysis.reporting.effect_sections import on_strata
from analysis.reporting.results import Results

INTERVALS = "With 95% intervals for people and questions both; they are no test."
ON_CALIBRATION = (
    "Overconfidence is the stated chance of being right less the accuracy. The Brier score is that "
    f"difference squared, answer by answer: lower is better. {INTERVALS}"
)
OF_THE_AI = ("advice_correct", "advice_error")  # known exactly, on these questions

ACCURACY = {
    "correct": "Final answer",
    "initial_correct": "First answer",
    "advice_correct": "The AI",
}
ERROR = {"error": "Final answer", "initial_error": "First answer", "advice_error": "The AI"}
RELIANCE = {
    "agreement": "Agreement",
    "switched": "Switched",
    "over_reliance": "Over-reliance",
    "under_reliance": "Under-reliance",
    "ai_reliance": "AI reliance",
    "self_reliance": "Self-reliance",
}
WEIGHTS = {
    "weight_of_advice": "Signed",
    "weight_of_advice_absolute": "Absolute",
    "weight_of_advice_clipped": "Clipped to 0 and 1",
}
CALIBRATION = {
    "probability": "Stated chance",
    "overconfidence": "Overconfidence",
    "brier": "Brier score",
    "initial_probability": "First: stated chance",
    "initial_overconfidence": "First: overconfidence",
    "initial_brier": "First: Brier score",
}
UPTAKE = {
    "advised": "Advice shown",
    "opened": "Opened",
    "opened_after": "Seconds until opened",
    "timed_out": "Out of time",
}


def decision_sections(results: Results) -> list[Section]:
    means = results.decisions
    if means.empty:
        return []
    sections = [
        table_of(means, ACCURACY, "Accuracy of people and the AI", on_accuracy(results)),
        table_of(means, ERROR, "Mean error of people and the AI", INTERVALS),
        beating_both(results),
        table_of(means, RELIANCE, "Reliance on the AI", on_reliance(results)),
        weight_of_advice(means),
        table_of(means, CALIBRATION, "Calibration of people's confidence", ON_CALIBRATION),
    ]
    if is_uptake_partial(means):
        note = "Seconds are the median and the middle half."
        sections.append(table_of(means, UPTAKE, "Advice shown and time kept", note))
    return [section for section in sections if section.rows]


def on_accuracy(results: Results) -> str:
    return f"{planned.tolerances(results.dataset.decided.table['tolerance'])} {INTERVALS}".strip()


def on_reliance(results: Results) -> str:
    note = (
        "Agreement: the final answer is the AI's. Switched: it is, where the first wasn't. "
        "Over-reliance: agreement where the AI is wrong. Under-reliance: disagreement where it is "
        "right. AI reliance: a wrong first answer gives way to right advice. Self-reliance: a "
        "right one is kept against wrong advice. Advice that stayed unopened or was held back "
        f"counts too. {INTERVALS}"
    )
    unadvised = dict.fromkeys(variant for _, variant in results.dataset.decided.unadvised)
    if unadvised.keys() & set(results.decisions.query("measure == 'agreement'")["variant"]):
        note += f" With no advice ({', '.join(unadvised)}), any agreement is coincidence."
    return note


def is_uptake_partial(means: pd.DataFrame) -> bool:
    advised = means.loc[means["measure"] == "advised", "mean"]
    return bool(means["measure"].isin(["opened", "timed_out"]).any() or (advised % 1).any())


def group_names(keys: list[tuple[str, str]]) -> tuple[list[str], list[list[str]]]:
    """A header, and the cells that name each group. One block needs no name."""
    if len({block for block, _ in keys}) > 1:
        return ["Block", "Variant"], [list(key) for key in keys]
    return ["Variant"], [[variant] for _, variant in keys]


def table_of(means: pd.DataFrame, headings: dict[str, str], title: str, note: str) -> Section:
    """With the measures that any group has, and the groups that have any of them."""
    wanted = means[means["measure"].isin(headings)]
    measures = [name for name in headings if (wanted["measure"] == name).any()]
    cells = {(row.block, row.variant, row.measure): cell(row) for row in wanted.itertuples()}
    keys = list(dict.fromkeys((block, variant) for block, variant, _ in cells))
    header, names = group_names(keys)
    rows = [
        name + [cells.get((*key, measure), NOTHING) for measure in measures]
        for key, name in zip(keys, names, strict=True)
    ]
    return Section(title, note, header + [headings[name] for name in measures], rows)


def cell(row: Any) -> str:
    is_share = row.measure in SHARES or row.measure.endswith(("probability", "overconfidence"))
    if row.measure in OF_THE_AI or row.measure == "advised":
        return with_unit(row.mean, is_share)
    return with_span(row.mean, row.ci_low, row.ci_high, is_share)


def weight_of_advice(means: pd.DataFrame) -> Section:
    signed = means[means["measure"] == "weight_of_advice"]
    undefined = signed["undefined"].sum()
    total = undefined + signed["answers"].sum()
    title = f"Weight of advice (undefined in {undefined:,} of {total:,} decisions)"
    note = (
        "It is (answer - initial) / (advice - initial). Decisions in which the advice equals the "
        f"first answer, or an answer is missing, are left out. {INTERVALS}"
    )
    section = table_of(means, WEIGHTS, title, note)
    for row, count in zip(section.rows, signed["undefined"], strict=True):
        row.append(f"{count:,}")
    section.header.append("Undefined")
    return section


def beating_both(results: Results) -> Section:
    teams = results.teams
    note = (
        "The team's figure less that of people alone and of the AI, on the same questions. People "
        "alone are the team's own first answers or, without those, the variant with no advice. "
        "The intervals are for people and questions of this kind, and allow for "
    )
    note += "repeated looks." if results.answers.status.sequential else "all tests in this table."
    note = f"{note} {on_strata(results.dataset.decided.table)}".strip()
    if (results.decisions.query("measure == 'timed_out'")["mean"] > 0).any():
        note += (
            " A trial with no first answer, or with no number, is left out on both sides. A class "
            "that wasn't chosen in time is wrong."
        )
    header, names = group_names([(team.block, team.variant) for team in teams])
    header += ["Difference in", "Against people alone", "Against the AI", "The team is"]
    rows = [name + team_cells(team) for name, team in zip(names, teams, strict=True)]
    outcomes = [each for each in results.dataset.outcomes if each.planned]
    is_planned = any(each.outcome.measure.startswith("gain_over") for each in outcomes)
    title = "Does the team beat both?" + ("" if is_planned else " (not planned)")
    return Section(title, note, header, rows)


def team_cells(team: Team) -> list[str]:
    is_accuracy = any(each.effect.answers.outcome.is_accuracy for each in team.against.values())
    measure = "accuracy, in points" if is_accuracy else "mean error: lower is better"
    return [measure, *(difference(team.against.get(rival)) for rival in [PEOPLE, AI]), team.verdict]


def difference(finding: Finding | None) -> str:
    if finding is None:
        return NOTHING
    binary = finding.effect.answers.outcome.is_accuracy
    text = amount(finding.effect.value, binary, signed=True)
    if finding.verdict == "untestable":
        return text
    return f"{text} ({span(finding.interval.low, finding.interval.high, binary, signed=True)})"
