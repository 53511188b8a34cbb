"""Simulated tables of answers, and the `analyze` command run on a file."""

import json

import numpy as np
import pandas as pd

import analysis
from analysis.planning.simulation import simulate
from tests.support import cli


def answers(sizes=(20, 20), questions=12, seed=0, **assumed):
    """Variants a and b. Participants and items are numbered from 0, with those of a first."""
    treated = np.repeat([False, True], sizes)
    rng = np.random.default_rng(seed)
    correct = simulate(analysis.Assumptions(**assumed), treated, questions, 1, rng)
    person, item = np.indices(correct.shape[:2]).reshape(2, -1)
    return pd.DataFrame(
        {
            "participant": person,
            "variant": np.where(treated[person], "b", "a"),
            "item": item,
            "correct": correct.ravel().astype(int),
        }
    )


def printed_p(folder, text, *options):
    """The first comparison's p-value for a CSV file with this text."""
    path = folder / "answers.csv"
    path.write_text(text)
    printed = cli("analyze", path, "--json", *options).stdout
    return json.loads(printed)["comparisons"][0]["p"]


def refusal(folder, text, *options):
    """What the command says of a CSV file that it refuses."""
    path = folder / "answers.csv"
    path.write_text(text)
    return cli("analyze", path, "--json", *options, fails=True).output
