import pandas as pd
import pytest

import analysis

WORDS = {"u": "uncertain", "c": "certain"}
TRUTHS = "uuuucccc"


def answers_of(participant, said, confidence):
    table = pd.DataFrame(
        {
            "participant": participant,
            "variant": "a",
            "item": range(8),
            "truth": [WORDS[letter] for letter in TRUTHS],
            "answer": [WORDS[letter] for letter in said],
            "seconds": range(1, 9),
            "confidence": confidence,
        }
    )
    return table.assign(correct=table["answer"] == table["truth"])


@pytest.fixture(scope="package")
def details():
    """Of two people: one has a miss and a false alarm, and the other is always right."""
    erring = answers_of("p", said="uuucuccc", confidence=1)
    flawless = answers_of("q", said=TRUTHS, confidence=2)
    return analysis.analyze(pd.concat([erring, flawless])).details
