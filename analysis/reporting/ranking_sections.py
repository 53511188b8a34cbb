"""Comparisons and ratings of systems as titled tables of text."""

from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.formats import (
    NOTHING,
    Section,
    amount,
    level_text,
    p_value,
    span,
    with_span,
    with_unit,
)
from analysis.rankings.matrix import Matrix, matrix_of
from analysis.rankings.ranking import Ranking

MOST_PAIRS = 105  # those of 15 systems
MOST_NAMED_COLUMNS = 6
MOST_RATERS = 15
MOST_CHARACTERS = 80  # of a prompt's id, which in a table from elsewhere may be its whole text
JUDGE_LABELS = {
    "judge": "The automatic judge with one person",
    "people": "One person with another",
    "difference": "The judge's less people's",
}
BOTH_SAMPLES = "treat both raters and prompts as samples"


def figure_name(kind: str, position: int) -> str:
    return f"{kind}-{position + 1}" if position else kind


def main_sections(rankings: list[Ranking]) -> list[Section]:
    sections = []
    for position, ranking in enumerate(rankings):
        own = [replace(leaderboard(ranking), figure=figure_name("leaderboard", position))]
        own.append(pairs(ranking))
        if has_matrix(ranking):
            own.append(replace(matrix(ranking), figure=figure_name("matrix", position)))
        own += [biases(ranking), agreement(ranking), coverage(ranking)]
        sections += labelled(own, ranking)
    return sections


def exploratory_sections(rankings: list[Ranking]) -> list[Section]:
    return [
        section
        for ranking in rankings
        for section in labelled([raters(ranking), disputed(ranking)], ranking)
    ]


def has_matrix(ranking: Ranking) -> bool:
    """Ratings need one only where the table of pairs is cut short."""
    return ranking.is_comparison or len(ranking.pairs) > MOST_PAIRS


def labelled(sections: list[Section], ranking: Ranking) -> list[Section]:
    """Those that have rows, each with its criterion in its title."""
    label = ranking.judgements.label
    suffix = f": {label}" if label else ""
    return [replace(each, title=each.title + suffix) for each in sections if each.rows]


def these_raters(ranking: Ranking) -> str:
    return "For this very rater" if ranking.raters == 1 else "For these very raters"


def leaderboard(ranking: Ranking) -> Section:
    if ranking.is_comparison:
        note = (
            "Bradley-Terry strengths in log-odds, with mean zero. A tie counts half. A win rate "
            "depends on whom a system met; a strength allows for that."
        )
        header = ["Strength", these_raters(ranking), "Win rate", "Comparisons"]
    else:
        note = "Prompts weigh equally in a mean."
        header = ["Mean rating", these_raters(ranking), "Prompts", "Ratings"]
    note += (
        f" The 95% intervals {BOTH_SAMPLES}, and overlap between them is no test. The possible "
        "ranks are those that the tests of all pairs leave open."
    )
    rows = [
        [
            row.system,
            " to ".join(dict.fromkeys([str(row.best_rank), str(row.worst_rank)])),
            with_span(getattr(row, ranking.measure), row.ci_low, row.ci_high),
            span(row.fixed_ci_low, row.fixed_ci_high),
            with_unit(row.win_rate, percent=True) if ranking.is_comparison else f"{row.prompts:,}",
            f"{row.judgements:,}",
        ]
        for row in ranking.systems.itertuples()
    ]
    return Section("Leaderboard", note, ["System", "Possible ranks", *header], rows)


def test_header(ranking: Ranking) -> list[str]:
    p = [] if ranking.status.sequential else ["Level", "p (Holm)"]
    return ["Difference", *p, "Verdict", these_raters(ranking)]


def test_cells(ranking: Ranking, test: Any, percent: bool = False) -> list[str]:
    difference = amount(test.difference, percent, signed=True)
    if test.verdict != "untestable":
        difference += f" ({span(test.ci_low, test.ci_high, percent, signed=True)})"
    p = [] if ranking.status.sequential else [level_text(test.level), p_value(test.p_holm)]
    fixed = span(test.fixed_ci_low, test.fixed_ci_high, percent, signed=True)
    return [difference, *p, test.verdict, fixed]


def correction(ranking: Ranking) -> str:
    if ranking.status.sequential:
        return f"The intervals {BOTH_SAMPLES}, and allow for repeated looks and for all the tests."
    return (
        f"The intervals {BOTH_SAMPLES}. Each has the level at which Holm's correction tested it, "
        "and those in the last column are corrected among themselves."
    )


def pairs(ranking: Ranking) -> Section:
    table = ranking.pairs
    what = "mean rating less the other's, on the prompts that both have"
    if ranking.is_comparison:
        what = "strength less the other's"
    note = f"The system's {what}. {correction(ranking)}"
    if len(table) > MOST_PAIRS:
        note += (
            f" Only neighbours are listed. All {len(table):,} pairs were tested: see the matrix, "
            "or the JSON file."
        )
        table = table.drop_duplicates("system")
    rows = [[row.system, row.other, *test_cells(ranking, row)] for row in table.itertuples()]
    return Section("Differences", note, ["System", "Against", *test_header(ranking)], rows)


def matrix(ranking: Ranking) -> Section:
    cells = matrix_of(ranking)
    numbers = [str(place + 1) for place in range(len(cells.systems))]
    header = names = cells.systems
    if len(names) > MOST_NAMED_COLUMNS:
        header = numbers
        names = [f"{number}. {name}" for number, name in zip(numbers, names, strict=True)]
    rows = [
        [name, *(matrix_cell(ranking, cells, row, column) for column in range(len(names)))]
        for row, name in enumerate(names)
    ]
    if not ranking.is_comparison:
        note = "The row's mean rating less the column's. A star marks a clear difference."
        return Section("Matrix of differences", note, ["System", *header], rows)
    note = (
        "How often the row's system beat the column's, with a tie as half, and of how many "
        "comparisons. A star marks a clear difference in strength, which draws on all comparisons."
    )
    return Section("Win matrix", note, ["System", *header], rows)


def matrix_cell(ranking: Ranking, cells: Matrix, row: int, column: int) -> str:
    value = cells.values[row, column]
    star = "*" if cells.is_clear[row, column] else ""
    if pd.isna(value):
        return NOTHING + star
    if ranking.is_comparison:
        return f"{value:.0%}{star} ({cells.counts[row, column]:,})"
    return amount(value, signed=True) + star


def biases(ranking: Ranking) -> Section:
    if ranking.is_comparison:
        title = "Side and length"
        note = "In points of a system's win rate against the same opponent."
        labels = {"side": "Left (a) less right (b)", "length": "Longer less shorter"}
    else:
        title = "Length"
        note = "In points of the rating, within a system."
        labels = {"length": "Twice as long"}
    rows = [
        [labels[row.effect], *test_cells(ranking, row, percent=ranking.is_comparison)]
        for row in ranking.biases.itertuples()
    ]
    header = ["Effect", *test_header(ranking)]
    return Section(title, f"{note} {correction(ranking)}", header, rows)


def agreement(ranking: Ranking) -> Section:
    def cells(label: str, value: float, row: Any, percent: bool) -> list[str]:
        fixed = span(row.fixed_ci_low, row.fixed_ci_high, percent)
        return [label, with_span(value, row.ci_low, row.ci_high, percent), fixed, f"{row.units:,}"]

    rows = [
        cells(f"Krippendorff's alpha, {row.level}", row.alpha, row, percent=False)
        for row in ranking.alpha.itertuples()
    ]
    rows += [
        cells(f"{JUDGE_LABELS[row.of]}: {row.measure}", row.agreement, row, ranking.is_comparison)
        for row in ranking.judge.itertuples()
    ]
    note = f"The 95% intervals {BOTH_SAMPLES}. They err on the wide side."
    if len(ranking.judge) > 1:
        note += " The judge and people are compared on the very same ones."
    header = ["Measure", "Value", these_raters(ranking), unit_name(ranking)]
    return Section("Agreement", note, header, rows)


def unit_name(ranking: Ranking) -> str:
    return "Pairs of outputs" if ranking.is_comparison else "Outputs"


def coverage(ranking: Ranking) -> Section:
    note = (
        f"Judgements that count: {len(ranking.judgements.table):,}. Raters: {ranking.raters:,}. "
        f"Prompts: {ranking.prompts:,}. What nobody has judged is not listed."
    )
    rows = [[f"{row.raters:,}", f"{row.units:,}"] for row in ranking.coverage.itertuples()]
    return Section("Coverage", note, ["Judged by this many people", unit_name(ranking)], rows)


def raters(ranking: Ranking) -> Section:
    table = ranking.rater_agreement
    if ranking.is_comparison:
        note = "How often others gave the same verdict on the same pair."
        header = ["Agreement"]
        cells = [[with_unit(share, percent=True)] for share in table["agreement"]]
    else:
        note = "How far a rating lay from the others' mean for the same output, and to which side."
        header = ["Mean distance", "Leniency"]
        cells = [
            [amount(row.distance), amount(row.leniency, signed=True)] for row in table.itertuples()
        ]
    note += " Those who differ most come first. With few judgements, that may well be chance."
    if len(table) > MOST_RATERS:
        note += f" The JSON file has all {len(table):,}."
    rows = [
        [row.participant, *own, f"{row.units:,}"]
        for row, own in zip(table.itertuples(), cells, strict=True)
    ]
    header = ["Rater", *header, unit_name(ranking)]
    return Section("Each rater against the rest", note, header, rows[:MOST_RATERS])


def disputed(ranking: Ranking) -> Section:
    rows = []
    for row in ranking.disputed.to_dict("records"):
        item = row["item"]
        if len(item) > MOST_CHARACTERS:
            item = item[:MOST_CHARACTERS] + "..."
        values = row["values"]
        if ranking.is_comparison:
            counts = [str(values.count(score)) for score in [1, 0.5, 0]]
            rows.append([item, row["system"], row["other"], *counts])
        else:
            counts = [
                f"{values.count(each)} \N{MULTIPLICATION SIGN} {each:g}"
                for each in dict.fromkeys(values)
            ]
            rows.append([item, row["system"], ", ".join(counts)])
    header = ["Against", "Wins", "Ties", "Losses"] if ranking.is_comparison else ["Ratings"]
    note = "Where people's judgements had the largest standard deviation."
    return Section("Most disputed", note, ["Prompt", "System", *header], rows)
