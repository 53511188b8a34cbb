"""Reads a column as an aid, in whichever form it has."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from explainers.bundle.columns import AnyColumn
from explainers.bundle.manifest import PREDICTED, Aid
from explainers.common.errors import InputError, listing
from explainers.items.answers import Answers
from explainers.items.attributions import read_attribution
from explainers.items.confidences import in_own_answer, probabilities, require_own
from explainers.items.heatmaps import heatmap_rows
from explainers.items.others import Others
from explainers.items.plain import PlainTable, aid_rows
from explainers.items.roles import Roles
from explainers.items.shown import level_labels, number_feature, number_texts, partner, texts
from explainers.items.spans import span_rows

DIRECTED = ("attribution", "spans", "heatmap", "confidence")


@dataclass(frozen=True)
class ReadAid:
    aid: Aid
    rows: pa.Table


def read_aid(roles: Roles, name: str, shown: list[AnyColumn], answers: Answers | None) -> ReadAid:
    table = roles.table
    setting = table.setting(name)
    form = roles.forms[name]
    if name not in table.cells and form != "attribution":
        raise InputError(f"columns.{name}.form: a family of columns can only be an attribution.")
    fields: dict[str, Any] = {
        "form": form,
        "caption": setting.caption,
        "label": setting.label or "",
    }
    match form:
        case "prediction" if answers:
            rows = answers.prediction_rows(name)
        case "confidence":
            rows = confidence_rows(roles, name, answers)
        case "attribution":
            attribution = read_attribution(table, name, shown)
            rows = attribution.rows
            fields["features"] = attribution.features
        case "spans":
            fields["of"] = partner(table, name, shown, "text").name
            rows = span_rows(table, name, fields["of"])
        case "heatmap":
            fields["of"] = partner(table, name, shown, "image").name
            rows = heatmap_rows(table, name, fields["of"])
        case "example" | "change":
            keys = {roles.advice: "prediction", roles.truth: "target"}
            answer_keys = {column: role for column, role in keys.items() if column}
            rows = Others(table, name, form == "change", shown, answers, answer_keys).rows()
        case "image":
            cells = table.filled(name)
            rows = aid_rows(cells.index, image=table.images(cells))
            fields["label"] = table.label(name)
        case _:
            cells = written(table, name, form)
            rows = aid_rows(cells.index, text=texts(cells))
            fields["form"] = "markdown" if form == "markdown" else "text"
            fields["label"] = table.label(name)
    if setting.towards and form != "confidence":
        fields["towards"] = towards(roles, name, setting.towards, answers)
    return ReadAid(Aid(**fields), rows)


def confidence_rows(roles: Roles, name: str, answers: Answers | None) -> pa.Table:
    """Always in the AI's own answer, even if the column has one class's probability."""
    table = roles.table
    values = probabilities(table, table.filled(name))
    given = table.setting(name).towards
    level = towards(roles, name, given, answers) if given else None
    predictions = [column for column, form in roles.forms.items() if form == "prediction"]
    if level != PREDICTED and predictions and answers and answers.classes:
        advice = answers.best(roles.advice or predictions[0]).reindex(values.index).dropna()
        values = values[advice.index]
        levels = answers.classes.target.levels
        if level:
            values = in_own_answer(values, advice, levels, level)
        else:
            require_own(table, values, advice, levels)
    elif level and level != PREDICTED:
        raise InputError(f"columns.{name}.towards: name the column with the AI's answer too.")
    return aid_rows(values.index, confidence=pa.array(values))


def written(table: PlainTable, name: str, form: str) -> pd.Series:
    """A plain column's cells as they are to be read."""
    cells = table.filled(name)
    if form == "number":
        numbers = table.numbers(cells)
        feature = number_feature(table, name, numbers)
        return number_texts(feature, numbers.text.dropna().astype(float)).map(feature.readable)
    if form == "category":
        return cells.replace(level_labels(table, name))
    return table.cells[name][cells.index]


def towards(roles: Roles, name: str, given: str, answers: Answers | None) -> str:
    field = f"columns.{name}.towards"
    if roles.forms[name] not in DIRECTED:
        raise InputError(f"{field}: it is only for attributions, spans, heatmaps and confidences.")
    classes = answers.classes if answers else None
    if classes and (level := classes.level(given)):
        return level
    if given.lower() == PREDICTED and roles.advice:
        return PREDICTED
    offered = list(classes.target.levels) if classes else []
    if roles.advice:
        offered.append(PREDICTED)
    raise InputError(f"{field}: {given!r} is no class. It can be {listing(offered) or 'left out'}.")
