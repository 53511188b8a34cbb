"""Judgements by unit: a pair of outputs or one output, whichever people were asked about."""

import numpy as np
import pandas as pd

from analysis.tables.judgements import Judgements

MOST_DISPUTED = 10


def units_of(judgements: Judgements, best_first: list[str]) -> pd.DataFrame:
    """Each rater's first judgement of each `unit`, with how many `raters` that has.

    A pair is turned so that its `system` is the one that stands higher, and `other` the other.
    """
    table = judgements.table
    names = pd.array(judgements.systems, dtype="str")
    units = table[["participant", "item", "value", "judge"]].copy()
    if judgements.kind == "comparisons":
        place = pd.Index(best_first).get_indexer(judgements.systems)
        is_turned = place[table["a"]] > place[table["b"]]
        units["system"] = names[np.where(is_turned, table["b"], table["a"])]
        units["other"] = names[np.where(is_turned, table["a"], table["b"])]
        units.loc[is_turned, ["value", "judge"]] = 1 - units.loc[is_turned, ["value", "judge"]]
    else:
        units["system"] = names[table["system"].to_numpy()]
        units["other"] = ""
    units["unit"] = units.groupby(["item", "system", "other"]).ngroup()
    units = units.drop_duplicates(["participant", "unit"])
    return units.assign(raters=units.groupby("unit")["unit"].transform("size"))


def coverage(units: pd.DataFrame) -> pd.DataFrame:
    """How many units have each number of raters."""
    counts = units.drop_duplicates("unit")["raters"].value_counts().sort_index()
    return counts.rename("units").reset_index()


def raters_against_the_rest(units: pd.DataFrame, kind: str) -> pd.DataFrame:
    """On the units that others judged too. Those who differ most come first."""
    shared = units[units["raters"] > 1]
    others = shared["raters"] - 1
    if kind == "comparisons":
        alike = shared.groupby(["unit", "value"])["unit"].transform("size") - 1
        measures = pd.DataFrame({"agreement": alike / others})
    else:
        of_others = (shared.groupby("unit")["value"].transform("sum") - shared["value"]) / others
        lead = shared["value"] - of_others
        measures = pd.DataFrame({"distance": lead.abs(), "leniency": lead})
    by_rater = measures.groupby(shared["participant"])
    table = by_rater.mean().assign(units=by_rater.size())
    in_order = table.sort_values(table.columns[0], ascending=kind == "comparisons", kind="stable")
    return in_order.reset_index()


def most_disputed(units: pd.DataFrame) -> pd.DataFrame:
    """The units whose judgements have the largest standard deviation, with those `values`."""
    by_unit = units.groupby("unit")
    table = by_unit[["item", "system", "other", "raters"]].first()
    table["sd"] = by_unit["value"].std(ddof=0).round(9)
    table = table[table["sd"] > 0].nlargest(MOST_DISPUTED, ["sd", "raters"])
    table["values"] = [sorted(by_unit["value"].get_group(unit)) for unit in table.index]
    return table.reset_index(drop=True)
