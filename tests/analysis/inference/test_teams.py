import numpy as np
import pandas as pd
import pytest

import analysis


def study(alone, team, stages=2, people=40):
    """The AI is right on 70% of 60 items. Each pair holds the chances on those and on the rest."""
    rng = np.random.default_rng(0)
    person, item = np.indices((2 * people, 60)).reshape(2, -1)
    ai_right = item % 10 < 7
    is_advised = person >= people

    def answers(chances):
        return np.where(rng.random(len(item)) < np.where(ai_right, *chances), "cat", "dog")

    frame = pd.DataFrame({"participant": person, "item": item, "truth": "cat"})
    frame["variant"] = np.where(is_advised, "advice", "control")
    frame["advice"] = np.where(is_advised, np.where(ai_right, "cat", "dog"), "")
    frame["answer"] = np.where(is_advised, answers(team), answers(alone))
    if stages == 2:
        frame["initial"] = np.where(is_advised, answers(alone), "")
    return frame


@pytest.mark.parametrize("stages", [1, 2])
@pytest.mark.parametrize(
    ("team", "verdict"),
    [
        ((0.99, 0.6), "better than both"),
        ((0.95, 0.1), "better than people alone; unclear against the AI"),
        ((0.3, 0.3), "worse than people alone; worse than the AI"),
    ],
)
def test_a_team_is_judged_against_people_alone_and_the_ai(stages, team, verdict):
    (found,) = analysis.analyze(study((0.5, 0.5), team, stages)).to_dict()["teams"]
    assert (found["variant"], found["verdict"]) == ("advice", verdict)


def test_without_any_unadvised_answers_no_team_is_said_to_beat_both():
    frame = study((0.6, 0.6), (0.99, 0.6), stages=1).query("variant == 'advice'")
    (found,) = analysis.analyze(frame).teams
    assert found.verdict == "better than the AI"


def test_while_recruiting_a_team_has_wider_intervals_and_no_p_values():
    frame = study((0.6, 0.6), (0.99, 0.6))
    final, interim = (
        analysis.analyze(frame, recruiting=recruiting).to_dict()["teams"][0]["effects"][1]
        for recruiting in [False, True]
    )
    assert interim["p"] is None
    assert interim["ci_low"] < final["ci_low"]


def test_running_out_of_time_on_poor_guesses_makes_no_team_better():
    rng = np.random.default_rng(0)
    person, item = np.indices((40, 30)).reshape(2, -1)
    initial = rng.normal(size=len(item)).round(2)
    timed_out = np.abs(initial) > 1.5
    frame = pd.DataFrame({"participant": person, "variant": "a", "item": item, "truth": 0})
    frame = frame.assign(initial=initial, advice=rng.normal(size=30).round(2)[item], tolerance=1)
    frame = frame.assign(answer=np.where(timed_out, np.nan, initial), timed_out=timed_out)
    (team,) = analysis.analyze(frame.assign(correct=np.abs(initial) <= 1)).to_dict()["teams"]
    assert team["effects"][0]["estimate"] == pytest.approx(0)
