"""The power of a rating has a formula for each design, which the simulation must find."""

import numpy as np
import pytest
from statsmodels.stats.power import TTestIndPower, TTestPower

import analysis

PEOPLE = 40
EFFECT = 0.4
CORRELATION = 0.6


def two_groups(effect, people=PEOPLE):
    return TTestIndPower().power(effect, people, alpha=0.05)


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        ({"design": "between"}, two_groups(EFFECT)),
        ({"design": "within"}, TTestPower().power(EFFECT / np.sqrt(0.8), PEOPLE, alpha=0.05)),
        ({"design": "before-after"}, two_groups(EFFECT / np.sqrt(1 - CORRELATION**2))),
        ({"design": "factorial"}, two_groups(EFFECT, 2 * PEOPLE)),
        ({"design": "factorial", "interaction": True}, two_groups(EFFECT / 2, 2 * PEOPLE)),
        ({"design": "mixed", "interaction": True}, two_groups(EFFECT / np.sqrt(0.8))),
    ],
)
def test_the_power_of_a_rating_is_the_textbooks(design, expected):
    assumed = analysis.Assumptions(rating_effect=EFFECT, correlation=CORRELATION, tests=1, **design)
    curves = analysis.power_curves(assumed, [PEOPLE], studies=4000)
    assert curves.table["power"].item() == pytest.approx(expected, abs=0.03)


def test_a_within_subject_design_pays_each_person_once():
    between = analysis.power_curves(analysis.Assumptions(), [10], studies=50)
    within = analysis.power_curves(analysis.Assumptions(design="within"), [10], studies=50)
    assert within.table["cost"].tolist() == pytest.approx(between.table["cost"] / 2)
