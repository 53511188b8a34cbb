"""With complete data, REML gives what the analysis of variance does."""

import numpy as np
import pytest

import analysis
from tests.analysis.samples import answers

GROUP_SIZE = 20
PEOPLE = 2 * GROUP_SIZE


@pytest.fixture(scope="module", params=[8, 60], ids=["more people", "more questions"])
def scores(request):
    """(people, questions), with those of variant a first."""
    questions = request.param
    rng = np.random.default_rng(0)
    person_effects = rng.normal(size=(PEOPLE, 1))
    item_effects = 2 * rng.normal(size=questions)
    return person_effects + item_effects + rng.normal(size=(PEOPLE, questions))


@pytest.fixture(scope="module")
def model(scores):
    table = answers((GROUP_SIZE, GROUP_SIZE), questions=scores.shape[1])
    return analysis.analyze(table.assign(score=scores.ravel()), outcome="score").mixed_model


def test_the_effect_is_the_difference_of_means(scores, model):
    difference = scores[GROUP_SIZE:].mean() - scores[:GROUP_SIZE].mean()
    assert model.terms["estimate"][1] == pytest.approx(difference)


def test_the_standard_error_is_that_of_peoples_means(scores, model):
    means_in_a, means_in_b = np.split(scores.mean(1), 2)
    variance = (means_in_a.var(ddof=1) + means_in_b.var(ddof=1)) / GROUP_SIZE
    assert model.terms["se"][1] == pytest.approx(np.sqrt(variance), rel=1e-3)


def test_the_item_sd_is_that_of_item_means_less_their_noise(scores, model):
    variance = scores.mean(0).var(ddof=1) - model.sd["residual"] ** 2 / PEOPLE
    assert model.sd["item"] == pytest.approx(np.sqrt(variance), rel=1e-3)
