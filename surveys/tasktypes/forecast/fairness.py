"""Checks a forecasting block: is all that it shows true, and does it give any answer away?"""

import threading
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from explainers.bundle.columns import CategoryColumn, NumberColumn
from explainers.bundle.quality import hardly_ever_unsure
from explainers.bundle.reader import Bundle
from explainers.common.errors import listing
from explainers.common.vocabulary import Kind
from explainers.data.schema import Table, parse_column
from surveys.display.aids import is_for_any_item
from surveys.display.changes import feature_changes
from surveys.display.forms import Change, Explanation, Missing
from surveys.tasktypes.base.designer import Inspection, Setting
from surveys.tasktypes.forecast import selection
from surveys.tasktypes.forecast.matching import Picked
from surveys.tasktypes.forecast.material import Material
from surveys.tasktypes.forecast.pool import ForecastPool


def inspect(pool: ForecastPool, picked: Picked, frozen: Material, inspection: Inspection) -> None:
    methods = offered(frozen, frozen.with_everyones(inspection.study.methods))
    for fault in faults(pool, picked, frozen, inspection.study):
        inspection.say("error", f"{frozen.name}: {fault}")
    warnings = [*method_warnings(pool.bundle, frozen, methods), *key_warnings(frozen)]
    for warning in [*warnings, *column_warnings(pool)]:
        inspection.say("warning", f"{frozen.name}: {warning}")

    kind = pool.block.uncertainty
    explained = [pool.ids[item] for item in picked.explained]
    overall = feature_changes(pool.bundle, kind, methods)
    here = feature_changes(pool.bundle, kind, methods, explained)
    for all_items, shown in zip(overall, here, strict=True):
        row = {
            "block": frozen.name,
            "method": all_items.method,
            "all_items": all_items.shares,
            "this_draw": shown.tallies,
        }
        inspection.add_row("changed_features", row)


def offered(frozen: Material, methods: list[str]) -> list[str]:
    return [method for method in methods if method in frozen.overall]


def all_shown(frozen: Material, method: str) -> list[Explanation]:
    beside = [shown for example in frozen.all_context for shown in example.explanations[method]]
    return frozen.overall[method] + beside


def faults(pool: ForecastPool, picked: Picked, frozen: Material, study: Setting) -> Iterator[str]:
    bundle = pool.bundle
    kind = pool.block.uncertainty
    for item in selection.given_away(pool, picked):
        yield f"an explanation shows item {pool.ids[item]}, which is a question; unpin or avoid it."
    for variant, listed in study.variants.items():
        methods = offered(frozen, listed)
        shown = [each for method in methods for each in all_shown(frozen, method)]
        if methods and all(isinstance(each, Missing) for each in shown):
            yield (
                f"variant {variant!r} has nothing to show for any context item; pin an item that "
                "it explains, or choose another method."
            )
    for method in offered(frozen, study.methods):
        if any(isinstance(each, Change) and each.is_empty for each in all_shown(frozen, method)):
            yield f"{method!r} shows a change that changes nothing."
        if method in pool.target.for_any_item:
            continue
        still_rejected = bundle.explained(method, kind)["uncertainty"] > bundle.threshold(kind)
        if method in ("clue", "clue-clear") and still_rejected.any():
            yield f"{method!r} holds CLUEs about which the model is still uncertain."
    if pool.has_uncertainty and contradicts_itself(bundle, kind):
        yield "the bundle calls the same values both certain and uncertain, so a label is false."


@cached(LRUCache(maxsize=16), key=lambda bundle, kind: (bundle.id, kind), lock=threading.Lock())
def contradicts_itself(bundle: Bundle, kind: Kind) -> bool:
    space = bundle.manifest.space
    if not isinstance(space, Table):
        return False
    changed = bundle.explanations.dropna(subset="content")
    changed = changed[changed["kind"] == kind]
    rows = pd.DataFrame(np.vstack([bundle.values, space.unpack(changed["content"])]))
    uncertainty = np.append(bundle.items[kind], changed["uncertainty"])
    rejected = pd.Series(uncertainty > bundle.threshold(kind))
    labels_per_row = rejected.groupby(pd.util.hash_pandas_object(rows, index=False)).nunique()
    return bool(labels_per_row.max() > 1)


def method_warnings(bundle: Bundle, frozen: Material, methods: list[str]) -> Iterator[str]:
    if bundle.manifest.uncertainty and (sentence := hardly_ever_unsure(bundle)):
        yield sentence
    for method in methods:
        missing = sum(isinstance(shown, Missing) for shown in all_shown(frozen, method))
        if missing:
            yield f"{method!r} has nothing for {missing} of the context items; the page says so."
        aid = bundle.manifest.aids[method]
        if aid.form not in ("attribution", "spans") or aid.caption or aid.towards:
            continue
        if is_for_any_item(bundle, method):
            yield (
                f"nothing tells participants what the weights of {method!r} speak for. Give it "
                "`towards` or a `caption`, or say it in the block's `intro`."
            )
        else:
            yield (
                f"nothing tells participants what the scores of {method!r} attribute. Write the "
                "bundle again with `of`, or say it in the block's `intro`."
            )


def column_warnings(pool: ForecastPool) -> Iterator[str]:
    """A table's shown column may be another of the model's outputs. Learners would find that."""
    columns = pool.bundle.manifest.columns
    if pool.has_distances or len(columns) == 1:
        return
    for position, column in enumerate(columns):
        cells = pool.contents.str[position].dropna()
        if isinstance(column, NumberColumn):
            cells = pd.Series(parse_column(column, cells), cells.index)
        elif not isinstance(column, CategoryColumn) or 2 * cells.nunique() > len(cells):
            continue
        if len(cells) and separates(cells, pool.table["label"]):
            yield f"“{column.label}” is shown with each question, and alone gives its answer away."


def separates(cells: pd.Series, labels: pd.Series) -> bool:
    """Whether each value has one label and, of numbers, each label has its own range."""
    if labels[cells.index].groupby(cells).nunique().max() > 1:
        return False
    if not pd.api.types.is_float_dtype(cells):
        return True
    ordered = labels[cells.sort_values().index]
    return bool(ordered.ne(ordered.shift()).sum() == ordered.nunique())


def key_warnings(frozen: Material) -> Iterator[str]:
    options = [option.value for option in frozen.options]
    for questions in frozen.sets:
        truths = Counter(question.truth for question in questions)
        counts = [truths[option] for option in options]
        if counts and max(counts) - min(counts) > 1:
            yield "pinned questions leave the answer key unbalanced."
    labels = {example.truth for example in frozen.all_context}
    unseen = [option for option in options if option not in labels]
    if len(labels) < 2:
        yield "all context items have the same label."
    elif frozen.context and unseen:
        yield f"no context item has the answer {listing(unseen)}; raise `context`."
