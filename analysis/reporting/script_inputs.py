"""The plan as two plain tables, for a script that can't read JSON."""

from collections.abc import Sequence

import pandas as pd

from analysis.inference.comparisons import Tests
from analysis.protocol import Scale

CONTRAST_COLUMNS = ["test", "family", "outcome", "measure", "block", "baseline", "over"]
CONTRAST_COLUMNS += ["a", "b", "contrast", "cell", "coefficient"]


def contrast_table(tests: Tests) -> pd.DataFrame:
    """A row for each cell of each planned test. A cell is named as the answers name it."""
    families = [("primary", finding.effect) for finding in tests.primary]
    families += [("secondary", finding.effect) for finding in tests.secondary]
    rows = []
    for number, (family, effect) in enumerate(families, 1):
        outcome = effect.answers.outcome
        contrast = effect.contrast
        test = [number, family, outcome.name, outcome.measure, outcome.block, outcome.baseline]
        test += [contrast.over, contrast.a, contrast.b, contrast.label]
        names = effect.answers.stored_as
        rows += [
            [*test, names.get(cell, cell), coefficient]
            for cell, coefficient in contrast.coefficients.items()
        ]
    return pd.DataFrame(rows, columns=CONTRAST_COLUMNS)


def scale_table(scales: Sequence[Scale]) -> pd.DataFrame:
    rows = [
        [scale.name, scale.block, question, int(question in scale.reverse), scale.low, scale.high]
        for scale in scales
        for question in scale.questions
    ]
    return pd.DataFrame(rows, columns=["scale", "block", "item", "reversed", "low", "high"])
