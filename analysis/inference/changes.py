"""How each variant's people changed from an outcome's baseline, on the same questions."""

import numpy as np
import pandas as pd

from analysis.inference.contrasts import Contrast
from analysis.inference.effects import Effect, Sample
from analysis.tables.answers import Answers

OTHER_QUESTIONS = "most of the questions were asked at only one of the two times"


def changes(answers: Answers, table: pd.DataFrame) -> list[Effect]:
    """`table` has the rows of `answers` that count. Without a baseline there are none."""
    if answers.before is None:
        return []
    effects = []
    for variant in answers.variants:
        rows = phases(answers, table, variant)
        earlier, later = rows
        both = pd.concat(part.assign(variant=name) for name, part in rows.items())
        both["item"] = both["question"]
        coefficients = {earlier: -1.0, later: 1.0}
        scope = variant if len(answers.variants) > 1 else ""
        contrast = Contrast("change", earlier, later, coefficients, scope=scope, over="time")
        before, after = (set(part["question"].unique()) for part in rows.values())
        if before and after and len(before & after) < len(before | after) / 2:
            effects.append(Effect(answers, contrast, obstacle=OTHER_QUESTIONS))
        else:
            effects.append(Sample(answers, both).effect(contrast))
    return effects


def phases(answers: Answers, table: pd.DataFrame, variant: str) -> dict[str, pd.DataFrame]:
    """The answers of a variant's people at the baseline and then later, under those names."""
    after = table[table["variant"] == variant].drop(columns="baseline")
    before = after.head(0) if answers.before is None else answers.before
    return {
        f"“{answers.outcome.baseline}”": before.merge(after[["participant"]].drop_duplicates()),
        f"“{answers.outcome.block or answers.outcome.measure}”": after,
    }


def before_and_after(answers: Answers) -> pd.DataFrame:
    """By variant, the means of those who have both. Without a baseline there are no rows."""
    columns = ["participants", "before", "after", "adjusted"]
    if answers.before is None:
        return pd.DataFrame(columns=columns).rename_axis("variant")
    sample = Sample(answers, answers.included)
    people = sample.table.groupby(["variant", "participant"])[["y", "baseline"]].mean()
    earlier = answers.before.groupby("participant")["y"].mean()
    people["before"] = earlier.reindex(people.index, level="participant")
    people["adjusted"] = np.nan
    if len(answers.variants) > 1 and len(people) and sample.adjustment:
        excess = people["baseline"] - people["baseline"].mean()
        people["adjusted"] = people["y"] - sample.adjustment.slope.item() * excess
    groups = people.rename(columns={"y": "after"}).groupby("variant")
    means = groups.mean().assign(participants=groups.size())[columns]
    return means.reindex([variant for variant in answers.variants if variant in means.index])
