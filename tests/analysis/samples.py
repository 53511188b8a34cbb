"""Simulated tables of answers, and the `analyze` command run on a file."""

import json

import numpy as np
import pandas as pd

import analysis
from analysis.planning.simulation import simulate
from benchmarks.calibration import two_groups
from tests.support import cli


def answers(sizes=(20, 20), questions=12, seed=0, **assumed):
    """Variants a and b. Participants and items are numbered from 0, with those of a first."""
    design = two_groups(np.repeat([False, True], sizes), questions)
    rng = np.random.default_rng(seed)
    correct = simulate(analysis.Assumptions(**assumed), design, 1, rng).y
    return pd.DataFrame(
        {
            "participant": design.trials.person,
            "variant": np.where(design.trials.cell, "b", "a"),
            "item": design.trials.item,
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
