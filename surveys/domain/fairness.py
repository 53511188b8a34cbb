"""Checks a forecasting block: is all that it shows true, and does it give any answer away?"""

import numpy as np
import pandas as pd

from explainers.bundle.quality import hardly_ever_unsure
from explainers.bundle.reader import Bundle
from explainers.common.errors import listing
from explainers.data.schema import Table
from surveys.domain import headroom, selection
from surveys.domain.changes import feature_changes
from surveys.domain.check import Inspection
from surveys.domain.forecast_pool import ForecastPool
from surveys.domain.matching import Asked, Picked
from surveys.tasktypes.base import Drawn, Fields
from surveys.tasktypes.forecast import Forecast, all_context


def inspect_forecast(block: Forecast, drawn: Drawn, inspection: Inspection) -> None:
    bundle = inspection.bundle(block.bundle)
    pool = ForecastPool.of(block, bundle, inspection.spec.question_sets)
    picked = as_picked(pool, drawn)
    for fault in faults(pool, picked, drawn, inspection):
        inspection.say("error", f"{drawn['name']}: {fault}")
    for warning in warnings(bundle, drawn, inspection):
        inspection.say("warning", f"{drawn['name']}: {warning}")
    headroom.inspect(pool, picked, drawn, inspection)

    methods = offered(drawn, inspection.spec.methods)
    explained = [pool.ids[item] for item in picked.explained]
    overall = feature_changes(bundle, block.uncertainty, methods)
    here = feature_changes(bundle, block.uncertainty, methods, explained)
    inspection.changes += [
        {"block": drawn["name"], "method": all_items.method}
        | {"all_items": all_items.shares, "this_draw": shown.tallies}
        for all_items, shown in zip(overall, here, strict=True)
    ]


def as_picked(pool: ForecastPool, drawn: Drawn) -> Picked:
    def positions(entries: list[Fields]) -> list[int]:
        return pool.positions([entry["item"] for entry in entries])

    def asked(question: Fields) -> Asked:
        return Asked(*positions([question, *question["context"]]))

    return Picked(
        context=positions(drawn["context"]),
        practice=[asked(question) for question in drawn["practice"]],
        sets=[[asked(question) for question in questions] for questions in drawn["sets"]],
    )


def offered(drawn: Drawn, methods: list[str]) -> list[str]:
    return [method for method in methods if method in drawn["offers"]]


def shown_by(drawn: Drawn, method: str) -> list[Fields]:
    beside = [shown for item in all_context(drawn) for shown in item["explanations"][method]]
    return [*drawn["overall"][method], *beside]


def faults(pool: ForecastPool, picked: Picked, drawn: Drawn, inspection: Inspection) -> list[str]:
    bundle, kind = pool.bundle, pool.block.uncertainty
    found = [
        f"an explanation shows item {pool.ids[item]}, which is a question; unpin or avoid it."
        for item in selection.given_away(pool, picked)
    ]
    for variant, methods in inspection.spec.variants.items():
        shown = [each for method in offered(drawn, methods) for each in shown_by(drawn, method)]
        if offered(drawn, methods) and all(each["form"] == "missing" for each in shown):
            found.append(
                f"variant {variant!r} has nothing to show for any context item; pin an item that "
                "it explains, or choose another method."
            )
    for method in offered(drawn, inspection.spec.methods):
        if any(shown.get("changes") == [] for shown in shown_by(drawn, method)):
            found.append(f"{method!r} shows a change that changes nothing.")
        still_rejected = bundle.explained(method, kind)["uncertainty"] > bundle.threshold(kind)
        if method in ("clue", "clue-clear") and still_rejected.any():
            found.append(f"{method!r} holds CLUEs about which the model is still uncertain.")
    if contradicts_itself(pool.block, bundle):
        found.append(
            "the bundle calls the same values both certain and uncertain, so a label is false."
        )
    return found


def contradicts_itself(block: Forecast, bundle: Bundle) -> bool:
    if not isinstance(space := bundle.manifest.space, Table):
        return False
    table, kind = bundle.explanations.dropna(subset="content"), block.uncertainty
    table = table[table["kind"] == kind]
    rows = pd.DataFrame(np.vstack([bundle.values, space.unpack(table["content"])]))
    rejected = pd.Series(
        np.append(bundle.items[kind], table["uncertainty"]) > bundle.threshold(kind)
    )
    return bool(rejected.groupby(pd.util.hash_pandas_object(rows, index=False)).nunique().max() > 1)


def warnings(bundle: Bundle, drawn: Drawn, inspection: Inspection) -> list[str]:
    found = []
    if sentence := hardly_ever_unsure(bundle):
        found.append(sentence)
    for method in offered(drawn, inspection.spec.methods):
        if missing := sum(shown["form"] == "missing" for shown in shown_by(drawn, method)):
            found.append(
                f"{method!r} has nothing for {missing} of the context items; the page says so."
            )
        info = bundle.manifest.methods[method]
        if info.form == "attribution" and not info.caption:
            found.append(
                f"nothing tells participants what the scores of {method!r} attribute. Write the "
                "bundle again with `of`, or say it in the block's `intro`."
            )
    options = [option for option, _ in drawn.get("options", [])]
    for questions in drawn["sets"] if options else []:
        counts = [sum(question["truth"] == option for question in questions) for option in options]
        if max(counts) - min(counts) > 1:
            found.append("pinned questions leave the answer key unbalanced.")
    labels = {item["truth"] for item in all_context(drawn)}
    if len(labels) < 2:
        found.append("all context items have the same label.")
    elif drawn["context"] and (unseen := [option for option in options if option not in labels]):
        found.append(f"no context item has the answer {listing(unseen)}; raise `context`.")
    return found
