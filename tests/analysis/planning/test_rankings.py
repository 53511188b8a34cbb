import json

import numpy as np
import pytest
from pydantic import ValidationError

import analysis
from analysis.planning.ranking_simulation import power
from benchmarks.rankings_calibration import assumed_for, differences_in, strengths_in
from benchmarks.rankings_studies import Crowd, World, comparisons, ratings
from tests.support import cli

WORLD = World((0.0, 0.6), rater_sd=0.25, prompt_sd=0.7)


@pytest.mark.parametrize(
    ("task", "simulate", "estimate"),
    [("compare", comparisons, strengths_in), ("rate", ratings, differences_in)],
)
def test_the_planned_power_is_that_of_studies_analysed_one_by_one(task, simulate, estimate):
    rng = np.random.default_rng(0)
    studies = [estimate(simulate(WORLD, Crowd(20, 100, 3), rng), 2) for _ in range(150)]
    found = np.mean([each.general.p(each.value)[0] < 0.05 for each in studies])
    assert power(assumed_for(WORLD, task, 3), 100, 20, 400) == pytest.approx(found, abs=0.08)


def test_the_command_gives_the_power_of_a_size_of_ones_own():
    options = ["--prompts", 60, "--raters", 12, "--judgements", 1, "--simulations", 50]
    plan = json.loads(cli("plan-ranking", *options, "--json").stdout)
    assert plan["advice"].startswith("Your size: 60 prompts and 12 raters give about")


def test_no_difference_gives_few_false_alarms():
    plan = analysis.plan_ranking(analysis.RankingAssumptions(win_rate=0.5, judgements=1), 50)
    assert plan.table["power"].mean() < 0.05
    assert len(plan.tabulated().rows) == 5


@pytest.mark.parametrize("stated", [{"win_rate": 0.9, "ties": 0.3}, {"raters": 2}])
def test_impossible_assumptions_are_refused(stated):
    with pytest.raises(ValidationError):
        analysis.RankingAssumptions(**stated)
