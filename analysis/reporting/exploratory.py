"""A section for each of the exploratory tables in `Results.details`."""

import pandas as pd

from analysis.formats import Section, amount, span, with_span, with_unit
from analysis.reporting.results import Results
from analysis.tables.answers import Answers

MOST_ITEMS = 60
GROUP_HEADER = ["Block", "Cohort", "Variant"]


def curves(table: pd.DataFrame, answers: Answers) -> Section:
    note = (
        "The model's outcome before any check (0) and after each. Whoever stopped early stays at "
        "their last value. The oracle is simulated: it is always right, and checks the suggested "
        "attributes, or random ones where there are none."
    )
    header = [*GROUP_HEADER, "Checks", "Measure", "With participants", "With the oracle"]
    rows = []
    for point in table.itertuples():
        percent = point.measure == "accuracy"
        group = [point.block, point.cohort, point.variant]
        with_people = with_span(point.mean, point.ci_low, point.ci_high, percent)
        with_oracle = with_unit(point.oracle, percent)
        rows.append([*group, str(point.checks), point.measure, with_people, with_oracle])
    return Section("Before and after corrections", note, header, rows, figure="curves")


def corrections(table: pd.DataFrame, answers: Answers) -> Section:
    note = (
        "A helpful check puts right an attribute that the model had wrong. A harmful one does "
        "the reverse."
    )
    header = [*GROUP_HEADER, "Checks", "Helpful", "Harmful", "Can't tell", "Questions"]
    return Section("Helpful and harmful corrections", note, header, text_rows(table))


def detection(table: pd.DataFrame, answers: Answers) -> Section:
    signal = table["signal"].iloc[0]
    note = (
        "Means over participants, with 95% intervals on these very questions. The signal is "
        f"“{signal}”. A d\N{PRIME} of 0 is guessing; a criterion above 0 is a reluctance to give "
        "that answer."
    )
    rows = [
        [
            row.variant,
            with_span(row.d_prime, row.d_prime_low, row.d_prime_high),
            with_span(row.criterion, row.criterion_low, row.criterion_high),
        ]
        for row in table.itertuples()
    ]
    return Section("Sensitivity and bias", note, ["Variant", "d\N{PRIME}", "Criterion"], rows)


def confusion(table: pd.DataFrame, answers: Answers) -> Section:
    counts = table.set_index(["variant", "truth", "answer"])["count"].unstack(fill_value=0)
    counts = counts.loc[table["variant"].unique()]
    header = ["Variant", "Right answer", *(f"Said {answer}" for answer in counts.columns)]
    return Section("Confusion matrices", header=header, rows=text_rows(counts.reset_index()))


def items(table: pd.DataFrame, answers: Answers) -> Section:
    binary = answers.binary
    means = table.set_index(["item", "variant"])["mean"].unstack()
    variants = [variant for variant in answers.variants if variant in means]
    means = means[variants]
    lowest_first = means.mean(axis=1).sort_values(kind="stable").index
    rows = []
    for item, item_means in means.loc[lowest_first[:MOST_ITEMS]].iterrows():
        cells = [with_unit(mean, binary) for mean in item_means]
        rows.append([item, *cells])
    note = f"{answers.mean_label}, lowest first."
    if len(means) > MOST_ITEMS:
        note += f" Only the first {MOST_ITEMS} are listed."
    return Section("Question difficulty", note, ["Item", *variants], rows, figure="items")


def timing(table: pd.DataFrame, answers: Answers) -> Section:
    header = ["Variant", "Median", "Middle half"]
    rows = [
        [row.variant, amount(row.median), span(row.lower_quartile, row.upper_quartile)]
        for row in table.itertuples()
    ]
    return Section("Time on task", "Seconds for one question.", header, rows)


def confidence(table: pd.DataFrame, answers: Answers) -> Section:
    binary = answers.binary
    title = f"Confidence against {answers.mean_label.lower()}"
    header = ["Variant", "Confidence", "Answers", answers.mean_label]
    rows = [
        [row.variant, f"{row.confidence:g}", str(row.answers), with_unit(row.mean, binary)]
        for row in table.itertuples()
    ]
    return Section(title, header=header, rows=rows, figure="confidence")


def agreement(table: pd.DataFrame, answers: Answers) -> Section:
    note = "How often two participants gave a question the same answer. An alpha of 0 is chance."
    rows = [
        [row.variant, with_unit(row.agreement, percent=True), amount(row.alpha)]
        for row in table.itertuples()
    ]
    return Section("Agreement", note, ["Variant", "Same answer", "Krippendorff's alpha"], rows)


def text_rows(table: pd.DataFrame) -> list[list[str]]:
    return table.astype(str).to_numpy().tolist()


SECTION_FOR = {
    "curves": curves,
    "corrections": corrections,
    "detection": detection,
    "confusion": confusion,
    "items": items,
    "timing": timing,
    "confidence": confidence,
    "agreement": agreement,
}


def detail_sections(results: Results) -> list[Section]:
    return [
        SECTION_FOR[name](table, results.dataset.trials)
        for name, table in results.details.items()
        if not table.empty
    ]
