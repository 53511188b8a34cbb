"""What a plain table's columns seem to be, for a researcher to confirm."""

import re

import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import simplified
from explainers.items.answers import Ranked, is_numeric, ranked
from explainers.items.classes import class_key, in_order
from explainers.items.giveaways import Giveaways, is_named_as_output
from explainers.items.inference import HEATMAP, PREDICTION, SAMPLE, form_of, sample_of
from explainers.items.nested import parsed
from explainers.items.plain import FAMILY_MEMBER, PlainTable
from explainers.items.reading import ColumnForm, ColumnRole, ColumnSummary
from explainers.items.roles import ITEM_FORMS, class_keys, inferred_advice

TRUTH = re.compile(
    r"(ground)?truth|(true|gold|correct|actual)?(label|class|answer)|target|y(true)?"
)
ADVICE = re.compile(r"(pred|predicted|prediction|yhat)$")
ABOUT_A_PREDICTION = re.compile(r"low|upper|high|m(in|ax)$|s(t?d|e)$|prob|conf|interval|err|\d\d$")
OPTION = re.compile(r"(option|choice)(s|[a-z]|\d+)")
WRITTEN_AID = re.compile(r"expla|rationale|reason|justif")
EXAMPLES = 3
LONGEST_EXAMPLE = 80  # characters
MOST_CLASSES = 20  # that are offered for labels


def summarise(bundle: Bundle) -> list[ColumnSummary]:
    """The roles are only suggestions. A study file names its own."""
    table = PlainTable(bundle)
    names = list(table.cells.columns)
    advice = inferred_advice(table, None) or likely_advice(names)
    try:
        classes = class_keys(table, None, advice)
    except InputError:  # it is said when the table is read
        advice = None
        classes = set()
    truth = likely_truth(table, advice, classes)
    classes |= class_keys(table, truth, None)
    families = families_in(table)
    members = {column for name in families for column in table.family(name).values()}

    forms = {name: form_of(table, name, classes) for name in names}
    has_text_or_photo = any(
        form in ("text", "markdown", "image") and not is_explanation(name, form)
        for name, form in forms.items()
    )
    giveaways = Giveaways(table, truth, advice, has_text_or_photo)

    summaries = []
    for name, form in forms.items():
        role = "unused" if name in members else likely_role(giveaways, name, form)
        if name == advice:
            form = "prediction"
            role = "advice"
        elif name == truth:
            form = truth_form(table, name, advice)
            role = "truth"
        summaries.append(summary_of(table, name, form, role))
    for name in families:
        examples = list(table.family(name).values())[:EXAMPLES]
        summaries.append(
            ColumnSummary(name=name, form="attribution", role="aid", examples=examples)
        )
    return summaries


def likely_advice(names: list[str]) -> str | None:
    hints = {name: simplified(name) for name in names}
    named = [name for name, hint in hints.items() if PREDICTION.match(hint) or ADVICE.search(hint)]
    return next((name for name in named if not ABOUT_A_PREDICTION.search(hints[name])), None)


def likely_truth(table: PlainTable, advice: str | None, classes: set[str]) -> str | None:
    """By its name, or else the only column that has the advice's classes."""
    others = [name for name in table.cells.columns if name != advice]
    if named := [name for name in others if TRUTH.fullmatch(simplified(name))]:
        return named[0]
    alike = [
        name
        for name in others
        if {class_key(cell) for cell in sample_of(table.cells[name])} == classes
    ]
    if not alike and advice:
        alike = [name for name in others if is_estimated_by(table, name, advice)]
    return alike[0] if len(alike) == 1 else None


def is_estimated_by(table: PlainTable, name: str, advice: str) -> bool:
    """Whether the advice comes closer to a column's numbers than their own mean does."""
    both = table.cells[[name, advice]].head(SAMPLE).apply(pd.to_numeric, errors="coerce").dropna()
    is_closer = (both[name] - both[advice]).pow(2).mean() < both[name].var()
    return bool(is_closer) and not is_named_as_output(name)


def truth_form(table: PlainTable, truth: str, advice: str | None) -> ColumnForm:
    columns = [Ranked(table.filled(truth)), *([ranked(table, advice)] if advice else [])]
    try:
        return "number" if is_numeric(table, columns) else "category"
    except InputError:
        return "category"


def families_in(table: PlainTable) -> list[str]:
    """Prefixes under which several of the other columns' names stand again."""
    prefixes = [
        name[: mark.start()].casefold()
        for name in table.cells.columns
        for mark in FAMILY_MEMBER.finditer(name)
        if mark.start() and table.find(name[mark.end() :])
    ]
    return [
        name
        for name in dict.fromkeys(prefixes)
        if prefixes.count(name) > 1 and not table.find(name)
    ]


def is_explanation(name: str, form: ColumnForm) -> bool:
    hint = simplified(name)
    return bool(WRITTEN_AID.search(hint) or (form == "image" and HEATMAP.search(hint)))


def likely_role(giveaways: Giveaways, name: str, form: ColumnForm) -> ColumnRole:
    if OPTION.fullmatch(simplified(name)):
        return "options"
    cells = giveaways.table.filled(name)
    if cells.empty:
        return "unused"
    if form not in ITEM_FORMS or is_explanation(name, form):
        return "aid"
    is_nested = parsed(cells.iloc[0]) is not None
    return "unused" if is_nested or giveaways.include(name, form) else "show"


def summary_of(table: PlainTable, name: str, form: ColumnForm, role: ColumnRole) -> ColumnSummary:
    cells = table.filled(name)
    examples = [shortened(cell) for cell in cells.head(200).unique()[:EXAMPLES]]
    is_plain = form in ("category", "number", "prediction") and not any(map(parsed, cells.head(1)))
    is_short = is_plain and cells.nunique() <= MOST_CLASSES
    levels = in_order(list(cells.unique())) if is_short else []
    return ColumnSummary(name=name, form=form, role=role, examples=examples, levels=levels)


def shortened(cell: str) -> str:
    text = " ".join(cell[: 2 * LONGEST_EXAMPLE].split())
    return text if len(text) <= LONGEST_EXAMPLE else f"{text[:LONGEST_EXAMPLE]}…"


def described(read: Bundle) -> list[str]:
    """How a block has read its table: a line for each column."""
    manifest = read.manifest
    lines = [f"{column.name}: shown, as {column.form}" for column in manifest.columns]
    if manifest.target and "target" in read.tables.items.column_names:
        has_options = "options" in read.tables.items.column_names
        kind = "one of each item's options" if has_options else f"a {manifest.target.summary}"
        lines.append(f"{manifest.target.name}: the right answer, {kind}")
    for name, aid in manifest.aids.items():
        of = f" of {aid.of}" if aid.of else ""
        towards = f", towards {aid.towards}" if aid.towards else ""
        lines.append(f"{name}: an aid, as {aid.form}{of}{towards}")
    if manifest.spare:
        lines.append(f"not used: {listing(manifest.spare)}")
    return lines
