"""A bundle's model card: tables, plots and a gallery."""

from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np
from matplotlib.figure import Figure

from analysis.formats import Section, amount, with_span
from explainers.bundle import quality
from explainers.bundle.reader import Bundle
from explainers.common.figures import Draw, drawn, look
from surveys.domain import browsing, bundles, concept_cards
from surveys.domain.changes import feature_changes
from surveys.tasktypes.base import Fields

GALLERY = 2  # items for each kind of uncertainty


@dataclass(frozen=True)
class Card:
    sections: list[Section]
    plots: dict[str, Draw]
    gallery: list[Fields] = field(default_factory=list)


@lru_cache(maxsize=8)
def card(file: str) -> Card:
    bundle = bundles.read(file)
    if bundle.manifest.concepts:
        return Card(*concept_cards.parts(bundle))
    plots: dict[str, Draw] = {"uncertainty": partial(histograms, bundle)}
    scores = quality.model_quality(bundle)
    found = [
        Section(
            "Test quality",
            f"On {len(bundle.items):,} test items.",
            [name[0].upper() + name[1:] for name in scores],
            [[amount(v) for v in scores.values()]] * bool(scores),
        ),
        uncertainty(bundle),
        methods(bundle),
    ]
    if (section := changes_section(bundle)).rows:
        found.append(section)
    if len(quality.calibration(bundle)):
        plots["calibration"] = partial(calibration, bundle)
        found.insert(
            1,
            Section(
                "Calibration",
                "A model whose confidence can be taken at its word lies on the diagonal.",
                figure="calibration",
            ),
        )
    return Card(found, plots, gallery(bundle))


@lru_cache(maxsize=32)
def plot(file: str, name: str) -> bytes:
    return drawn(card(file).plots[name])


def uncertainty(bundle: Bundle) -> Section:
    header = ["Kind", "Threshold", "Rejected items"]
    confidence = bundle.items.get("confidence")
    if confidence is not None:
        header += ["Median confidence: rejected", "The others"]
    rows = []
    for kind, cut in bundle.manifest.thresholds.items():
        rejected = bundle.is_rejected(kind)
        row = [kind, amount(cut), str(rejected.sum())]
        if confidence is not None:
            medians = [confidence[rejected].median(), confidence[~rejected].median()]
            row += [with_span(median, None, None, True) for median in medians]
        rows.append(row)
    note = (
        "An item above the threshold is rejected: participants are told that the AI is less sure "
        f"about it. {quality.hardly_ever_unsure(bundle)}"
    )
    return Section("Uncertainty", note.strip(), header, rows, "uncertainty")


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


def methods(bundle: Bundle) -> Section:
    rows = [
        [str(r.kind), str(r.method), with_span(r.valid, None, None, True), str(r.without)]
        + [amount(value) for value in (r.changed, r.distance, r.merit, r.gap, r.own_gap)]
        for r in quality.method_quality(bundle).itertuples()
    ]
    header = [
        "Kind",
        "Method",
        "Valid as shown",
        "Items with none",
        "Features changed",
        "L1 distance",
    ]
    header += ["Merit", "Distance to a real item", "The originals' distance"]
    note = (
        "Valid means that the model is certain about the very values shown, as a share of all "
        "rejected "
        "items. The rest are means over the items that have a change. Merit is the paper's fall in "
        "uncertainty over L1 distance. The last two are Euclidean distances to the nearest "
        "training item."
    )
    return Section("Explanations", note, header, rows)


def gallery(bundle: Bundle) -> list[Fields]:
    return [
        browsing.described(bundle, item, kind, list(bundle.manifest.methods))
        | {"name": f"Item {item}, {kind}"}
        for kind in bundle.manifest.thresholds
        for item in np.random.default_rng(0)
        .permutation(browsing.item_ids(bundle, kind, "uncertain"))[:GALLERY]
        .tolist()
    ]


def histograms(bundle: Bundle, figure: Figure) -> None:
    thresholds = bundle.manifest.thresholds
    figure.set_figheight(2.2)
    for axes, (kind, cut) in zip(
        figure.subplots(1, len(thresholds), squeeze=False)[0], thresholds.items(), strict=True
    ):
        heights = bundle.items[kind]
        spanning = heights.min() > 0 and heights.quantile(0.95) > 100 * heights.quantile(0.05)
        scale = np.log10 if spanning else np.asarray
        axes.hist(scale(heights), 30)
        axes.axvline(float(scale(cut)), color="black", linestyle="dashed")
        axes.set(xlabel=f"{kind}{' (log10)' * bool(spanning)}")
    figure.supylabel("Test items", size=9)


def calibration(bundle: Bundle, figure: Figure) -> None:
    table, axes = 100 * quality.calibration(bundle), figure.subplots()
    figure.set_figwidth(3.6)
    axes.axline((100, 100), slope=1, color="grey", linestyle="dashed")
    axes.plot(table["claims"], table["observed"], **look(0))
    number = bundle.manifest.target.type == "number"
    axes.set(
        xlabel="Interval's stated coverage (%)" if number else "Confidence (%)",
        ylabel="Observed (%)",
    )
