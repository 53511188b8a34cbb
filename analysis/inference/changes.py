"""How each variant's people changed from an outcome's baseline, on the same questions."""

import pandas as pd

from analysis.inference.contrasts import Contrast
from analysis.inference.effects import Effect, Sample
from analysis.tables.answers import Answers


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
