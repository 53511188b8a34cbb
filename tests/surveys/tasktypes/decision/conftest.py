import json

import numpy as np
import pandas as pd
import pytest

from surveys.domain.design import from_files, opening
from tests.support import spec_of

VARIANTS = {"advice": ["prediction"]}


def letters():
    """100 rows, 70 of them spam. The AI is wrong on every fifth."""
    rows = []
    for number in range(100):
        truth, other = ("spam", "ham") if number < 70 else ("ham", "spam")
        rows.append(
            {
                "letter": f"This is the letter with the number {number}, and no other.",
                "kind": truth,
                "prediction": truth if number % 5 else other,
                "confidence": 0.6 if number % 2 else 0.95,
                "highlights": json.dumps([[12, 18, 0.5]]),
                "reason": f"Secret reason {number}",
            }
        )
    return pd.DataFrame(rows)


def flats():
    """60 rows. The AI is 1 off, or 100 on every third."""
    area = np.arange(30, 90)
    off = np.where(area % 3, 1, 100) * np.where(area % 2, 1, -1)
    rent = 10 * area
    return pd.DataFrame({"area": area, "rent": rent, "prediction": rent + off, "confidence": 0.8})


BLOCKS = {
    "letters": {"items": "letters.csv", "show": ["letter"], "truth": "kind"},
    "flats": {"items": "flats.csv", "show": ["area"], "truth": "rent", "tolerance": 20},
}


@pytest.fixture
def deciding(project, tmp_path):
    """Makes the study `pilot` with one decision block. `study` holds the file's other fields."""
    letters().to_csv(tmp_path / "letters.csv", index=False)
    flats().to_csv(tmp_path / "flats.csv", index=False)

    def make(table="letters", study=None, opened=True, **fields):
        block = {"task": "decision", "advice": "prediction", "questions": 4} | BLOCKS[table]
        spec = spec_of(
            **{"variants": VARIANTS, "instructions": "", "blocks": [block | fields]} | (study or {})
        )
        made = from_files.create(project, spec, [tmp_path], "test")
        if opened:
            opening.open_study(made, "test")
        return made

    return make
