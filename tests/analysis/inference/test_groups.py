import pandas as pd

import analysis
from tests.analysis.samples import answers


def test_a_groups_interval_covers_its_true_accuracy():
    studies = [answers((12, 12), 12, seed, baseline=0.61, treated=0.9) for seed in range(150)]
    groups = pd.concat(analysis.analyze(study).groups for study in studies)
    true_accuracy = groups["variant"].map({"a": 0.61, "b": 0.9})
    covered = true_accuracy.between(groups["ci_low"], groups["ci_high"])
    assert covered.mean() >= 0.93
