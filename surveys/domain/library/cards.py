"""A bundle's model card: tables, plots and a gallery."""

from dataclasses import replace
from functools import partial

import numpy as np
from django.utils.text import Truncator
from matplotlib.figure import Figure

from analysis.formats import Section, amount, with_unit
from explainers.bundle import quality
from explainers.bundle.reader import Bundle
from explainers.common.figures import Draw, look
from surveys.display.changes import feature_changes
from surveys.display.contents import picture_space
from surveys.domain.library import browsing, concept_cards, data_cards
from surveys.domain.library.card import Card

GALLERY = 2  # items for each kind of uncertainty
FIRST_ITEMS = 3
FIRST_ROWS = 5  # of a plain table
MOST_CHARACTERS = 80  # of one of its cells


def card(bundle: Bundle) -> Card:
    if bundle.manifest.concepts:
        made = concept_cards.card(bundle)
        return replace(made, sections=made.sections + data_cards.sections(bundle.manifest))
    if "table" in bundle.manifest.capabilities:
        return Card([first_rows_section(bundle)], {})
    if not bundle.manifest.uncertainty:
        first = bundle.items.index[:FIRST_ITEMS].tolist()
        shown = browsing.described(bundle, first, None, list(bundle.manifest.aids))
        return Card([contents_section(bundle)], {}, shown)
    sections = [quality_section(bundle)]
    plots: dict[str, Draw] = {"uncertainty": partial(draw_histograms, bundle)}
    if len(quality.calibration(bundle)):
        note = "A model whose confidence can be taken at its word lies on the diagonal."
        sections.append(Section("Calibration", note, figure="calibration"))
        plots["calibration"] = partial(draw_calibration, bundle)
    sections += [uncertainty_section(bundle), methods_section(bundle)]
    changes = changes_section(bundle)
    if changes.rows:
        sections.append(changes)
    return Card(sections + data_cards.sections(bundle.manifest), plots, gallery(bundle))


def first_rows_section(bundle: Bundle) -> Section:
    header = [column.name for column in bundle.manifest.columns]
    rows = [
        [excerpt(cell) for cell in bundle.cells(content).values()]
        for content in bundle.items["content"].head(FIRST_ROWS)
    ]
    note = f"The table has {len(bundle.items):,} rows and {len(header):,} columns."
    return Section("First rows", note, header, rows)


def excerpt(cell: str | bytes | None) -> str:
    if isinstance(cell, bytes):
        return "(an image)"
    return Truncator(cell or "").chars(MOST_CHARACTERS)


def contents_section(bundle: Bundle) -> Section:
    manifest = bundle.manifest
    rows = [["Column", column.name, column.form] for column in manifest.columns]
    rows += [["Aid", name, aid.form] for name, aid in manifest.aids.items()]
    return Section("Contents", f"{len(bundle.items):,} items.", ["Part", "Name", "Form"], rows)


def quality_section(bundle: Bundle) -> Section:
    scores = quality.model_quality(bundle)
    header = [name[0].upper() + name[1:] for name in scores]
    rows = [[amount(score) for score in scores.values()]] if scores else []
    return Section("Test quality", f"On {len(bundle.items):,} test items.", header, rows)


def uncertainty_section(bundle: Bundle) -> Section:
    header = ["Kind", "Threshold", "Rejected items"]
    confidence = bundle.items.get("confidence")
    if confidence is not None:
        header += ["Median confidence: rejected", "The others"]
    rows = []
    for kind, threshold in bundle.manifest.thresholds.items():
        rejected = bundle.is_rejected(kind)
        row = [kind, amount(threshold), str(rejected.sum())]
        if confidence is not None:
            medians = [confidence[rejected].median(), confidence[~rejected].median()]
            row += [with_unit(median, percent=True) for median in medians]
        rows.append(row)
    note = (
        "An item above the threshold is rejected: participants are told that the AI is less sure "
        f"about it. {quality.hardly_ever_unsure(bundle)}"
    )
    return Section("Uncertainty", note.strip(), header, rows, figure="uncertainty")


def changes_section(bundle: Bundle) -> Section:
    rows = [
        [kind, changes.method, changes.shares]
        for kind in bundle.manifest.thresholds
        for changes in feature_changes(bundle, kind, list(bundle.manifest.methods))
        if changes.counts
    ]
    note = (
        "The share of each method's changes that alter a feature. Participants will see these. A "
        "CLUE that changes someone's race or sex is a finding about the model; to rule such "
        "changes out, mark the feature as fixed and train again."
    )
    return Section("What each method changes", note, ["Kind", "Method", "Features"], rows)


def methods_section(bundle: Bundle) -> Section:
    header = [
        "Kind",
        "Method",
        "Valid as shown",
        "Items with none",
        "Features changed",
        "L1 distance",
        "Merit",
        "Distance to a real item",
        "The originals' distance",
    ]
    rows = [
        [
            str(scores.kind),
            str(scores.method),
            with_unit(scores.valid, percent=True),
            str(scores.without),
            amount(scores.changed),
            amount(scores.distance),
            amount(scores.merit),
            amount(scores.gap),
            amount(scores.own_gap),
        ]
        for scores in quality.method_quality(bundle).itertuples()
    ]
    note = (
        "Valid means that the model is certain about the very values shown, as a share of all "
        "rejected items. The rest are means over the items that have a change. Merit is the "
        "paper's fall in uncertainty over L1 distance. The last two are Euclidean distances to "
        "the nearest training item."
    )
    return Section("Explanations", note + placebo_note(bundle), header, rows)


def placebo_note(bundle: Bundle) -> str:
    best = bundle.explanations.query("rank == 0 and method in ['clue', 'placebo']")
    count = (best["method"] == "placebo").sum()
    if not count or picture_space(bundle):
        return ""
    changes = best[["kind", "item"]].assign(content=best["content"].map(tuple))
    same = changes.duplicated().sum()
    return f" Of {count:,} placebos, {same:,} happen to be the very change of their CLUE."


def gallery(bundle: Bundle) -> list[browsing.Described]:
    found = []
    for kind in bundle.manifest.thresholds:
        rejected = browsing.item_ids(bundle, kind, "uncertain")
        items = np.random.default_rng(0).permutation(rejected)[:GALLERY].tolist()
        for entry in browsing.described(bundle, items, kind, list(bundle.manifest.methods)):
            found.append(replace(entry, name=f"{entry.name}, {kind}"))
    return found


def draw_histograms(bundle: Bundle, figure: Figure) -> None:
    thresholds = bundle.manifest.thresholds
    figure.set_figheight(2.2)
    panels = figure.subplots(1, len(thresholds), squeeze=False)[0]
    for axes, (kind, threshold) in zip(panels, thresholds.items(), strict=True):
        values = bundle.items[kind]
        spans_decades = values.min() > 0 and values.quantile(0.95) > 100 * values.quantile(0.05)
        scale = np.log10 if spans_decades else np.asarray
        axes.hist(scale(values), 30)
        axes.axvline(float(scale(threshold)), color="black", linestyle="dashed")
        axes.set(xlabel=f"{kind} (log10)" if spans_decades else kind)
    figure.supylabel("Test items", size=9)


def draw_calibration(bundle: Bundle, figure: Figure) -> None:
    table = 100 * quality.calibration(bundle)
    axes = figure.subplots()
    figure.set_figwidth(3.6)
    axes.axline((100, 100), slope=1, color="grey", linestyle="dashed")
    axes.plot(table["claims"], table["observed"], **look(0))
    predicts_number = bundle.manifest.require_target().type == "number"
    axes.set(
        xlabel="Interval's stated coverage (%)" if predicts_number else "Confidence (%)",
        ylabel="Observed (%)",
    )
