"""Each group's mean on every measure of its decisions."""

import pandas as pd

from analysis.decisions import MEASURES
from analysis.inference.groups import summarise
from analysis.tables.decision_groups import Decided

SHARES = [
    *("correct", "initial_correct", "advice_correct", "agreement", "switched"),
    *("over_reliance", "under_reliance", "ai_reliance", "self_reliance"),
    *("advised", "opened", "timed_out"),
]
OF_NUMBERS = ("error", "initial_error", "advice_error", "weight_of_advice")
NEVER_NEGATIVE = ("error", "absolute", "clipped", "brier", "probability")
DESCRIBED = dict.fromkeys([*SHARES, "error", *MEASURES, "probability", "initial_probability"])
COLUMNS = ["block", "variant", "measure", "mean", "ci_low", "ci_high", "answers", "undefined"]


def means(decided: Decided) -> pd.DataFrame:
    """`undefined` counts the other decisions. `opened_after` has its median and quartiles."""
    rows = []
    for key, group in decided.groups.items():
        for name in DESCRIBED:
            is_about_codes = name.startswith(OF_NUMBERS) and group["is_class"].all()
            defined = group.assign(y=group[name]).dropna(subset="y")
            if len(defined) and not is_about_codes:
                found = summarise(defined, binary=name in SHARES)
                low = max(found.ci_low, 0) if name.endswith(NEVER_NEGATIVE) else found.ci_low
                counts = [len(defined), len(group) - len(defined)]
                rows.append([*key, name, found.mean, low, found.ci_high, *counts])
        if len(seconds := group["opened_after"].dropna()):
            quartiles = seconds.quantile([0.5, 0.25, 0.75])
            rows.append([*key, "opened_after", *quartiles, len(seconds), len(group) - len(seconds)])
    return pd.DataFrame(rows, columns=COLUMNS)
