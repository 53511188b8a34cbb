import json

import pandas as pd
import pytest

from tests.support import cli


@pytest.fixture(scope="module")
def papers_study():
    """Its 24 questions, with 8 and with 70 participants a variant."""
    sizes = ["--participants=8", "--participants=70"]
    printed = cli("power", *sizes, "--effect-sd=0", "--simulations=1500", "--pay=10", "--json")
    curves = pd.DataFrame(json.loads(printed.stdout)["curves"])
    return curves.query("questions == 24").set_index("participants")


def test_power_matches_what_is_known_of_the_papers_study(papers_study):
    assert papers_study["power"].tolist() == pytest.approx([0.13, 0.8], abs=0.05)


def test_the_cost_is_the_pay_for_everyones_time(papers_study):
    people = 2 * 70
    hours_each = 11 / 60
    assert papers_study.loc[70, "cost"] == pytest.approx(people * hours_each * 10, abs=0.01)


def test_the_advice_says_when_questions_are_the_limit():
    printed = cli("power", "--effect-sd=1", "--questions=10", "--participants=200")
    assert "more questions rather than more people" in printed.stdout
