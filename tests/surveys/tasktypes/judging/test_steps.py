"""What raters see, and what comes of their forms."""

import json
import re
import zipfile

import pytest

from surveys.domain.design import preregistration, simulation
from tests.support import client_for, download
from tests.surveys.pages import draft, edit
from tests.surveys.tasktypes.judging.conftest import SYSTEMS, exported, outputs, rater

LEFT, TIE, RIGHT = range(3)


def places_on(page):
    """Of the systems whose outputs it has, from left to right."""
    return [len(marks) - 1 for marks in re.findall(r"number \d+(!+)", page)]


def prefer_later_systems(visitor, **more):
    while visitor.is_answering:
        left, right = places_on(visitor.html)
        visitor.send(q0=LEFT if left > right else RIGHT, **more)
    return visitor


def test_nothing_that_is_sent_names_a_system_and_outputs_stay_text(judging):
    table = outputs().assign(score=1.5)
    table["output"] += " <script>alert(1)</script>"
    judging(table, judge="score")
    visitor = rater()
    while visitor.is_answering:
        assert not re.search("|".join([*SYSTEMS, "<script>alert", r"1\.5"]), visitor.html)
        visitor.advance()


def test_the_export_has_who_stood_where_and_who_won_on_each_criterion(judging, owner):
    table = outputs(1).assign(score=[3, 1, 1])
    judging(table, criteria={"clear": "Clearer?", "true": "Truer?"}, reason=True, judge="score")
    prefer_later_systems(rater(), q1=TIE, q2="=because")
    rows = exported(owner)
    assert rows["criterion"].tolist() == ["clear", "true"] * 3
    assert (rows["item"] == "p0").all()
    assert (rows["reason"] == "'=because").all()
    assert (rows["winner"][1::2] == "tie").all()
    for row in rows[::2].to_dict("records"):
        assert row[row["winner"]] == max(row["a"], row["b"])
        assert row["length_a"] == 30 + SYSTEMS.index(row["a"])
        assert row.get(row["judge"], "tie") == ("Aardvark" if "Aardvark" in row.values() else "tie")


def test_preferences_hold_the_texts_of_decided_comparisons_that_count(judging, owner):
    judging(outputs(1, SYSTEMS[:2]))
    prefer_later_systems(rater())
    rater().send(q0=TIE)
    prefer_later_systems(rater()).withdraw()
    (preference,) = map(json.loads, download(owner, "preferences.jsonl"))
    assert preference["prompt"] == "What is the answer to question 0?"
    assert preference["chosen"] == "This is an answer to number 0!!"
    assert preference["rejected"] == "This is an answer to number 0!"


def test_an_incomplete_form_is_sent_back_with_the_same_outputs_and_its_entries(judging):
    judging(reason="required")
    visitor = rater()
    places = places_on(visitor.html)
    visitor.send(q0=RIGHT)
    assert visitor.status == 400
    assert places_on(visitor.html) == places
    assert 'value="2" required checked' in visitor.html
    assert not visitor.record.answers.exists()


def test_a_forced_choice_has_no_tie(judging, owner):
    judging(tie=False, questions=1)
    visitor = rater()
    assert "About the same" not in visitor.html
    visitor.send(q0=1)
    assert exported(owner)["winner"].tolist() == ["b"]


def test_ratings_are_exported_with_their_system_and_level(judging, owner):
    criteria = ["fluency", {"name": "trust", "type": "slider", "required": False}]
    judging(outputs(1), task="rate", criteria=criteria)
    visitor = rater()
    while visitor.is_answering:
        visitor.send(q0=places_on(visitor.html)[0], q1="")
    rows = exported(owner)
    fluency = rows[rows["criterion"] == "fluency"].sort_values("system")
    assert fluency["rating"].astype(float).tolist() == [1, 2, 3]
    assert rows.groupby("level")["answer"].max().to_dict() == {"interval": "", "ordinal": "3"}


def with_a_check(known):
    table = outputs(2)
    table["known"] = ["", "", "", *known]
    return table


@pytest.mark.parametrize("seed", range(3))
def test_a_known_answer_is_a_check_that_stays_out_of_the_ranking(judging, owner, seed):
    judging(with_a_check(["cheetah", "", ""]), {"seed": seed}, truth="known")
    careful = prefer_later_systems(rater()).record
    assert careful.answers.filter(role="attention", correct=True).count() == 2
    careless = rater()
    while careless.is_answering:
        careless.send(q0=TIE)
    assert (careful.exclusion, careless.record.exclusion) == ("", "failed attention checks")
    assert set(exported(owner)["item"]) == {"p0"}


def test_all_that_is_entered_in_a_check_is_among_the_events(judging, owner):
    fields = {"criteria": ["clear", "confidence"], "reason": True, "attention": 1}
    judging(with_a_check(["cheetah", "", ""]), truth="known", **fields)
    prefer_later_systems(rater(), q1=TIE, q2="It just is.")
    known = exported(owner, "events.csv").query("role == 'known'")
    assert known["criterion"].tolist() == ["clear", "confidence"]
    assert known.iloc[1][["winner", "reason"]].tolist() == ["tie", "It just is."]


@pytest.mark.parametrize(("position", "passes"), [(2, False), (3, True), (4, True)])
def test_a_known_rating_may_be_a_range(judging, position, passes):
    judging(with_a_check(["4 to 5", "", ""]), task="rate", truth="known")
    visitor = rater()
    while visitor.is_answering:
        visitor.send(q0=position)
    assert visitor.record.answers.get(role="attention").correct == passes


def test_criteria_are_edited_one_by_one(judging, owner):
    judging(opened=False)
    edit(owner, "part/blocks.1.criteria.~/", name="kind", text="Which is kinder?")
    edit(owner, "part/blocks.1/", raters=5)
    assert draft().blocks[0].meanings() == {"kind": "Which is kinder?"}
    assert draft().blocks[0].raters == 5
    assert draft().blocks[0].uncertainty is None


def test_a_preregistration_speaks_of_systems_and_not_of_accuracy(judging):
    text = preregistration.of_study(judging(raters=3))
    assert "12 pairs of 3 systems on 4 prompts" in text
    assert "Bradley" in text
    assert "accuracy" not in text


@pytest.mark.parametrize("task", ["compare", "rate"])
def test_a_simulated_copy_is_covered_and_packaged(judging, owner, task):
    copy = simulation.simulate(judging(task=task, raters=2, questions=5), 40, "test")
    package = zipfile.ZipFile(download(owner, "package.zip", copy.slug))
    assert package.read("answers.csv").count(b",judgement,") == 24
    assert package.read("outputs.csv").count(b"This is an answer") == 12
    assert b"SIMULATED" in package.read("report.html")
    assert "24 of 24 judgements are in" in owner.get(copy.get_absolute_url()).text


def test_the_check_leads_to_a_plan_of_prompts_and_raters(judging, owner):
    judging(opened=False)
    assert 'href="/power/systems/"' in owner.get("/studies/pilot/check/").text
    assumed = {"judgements": 1, "win_rate": 0.8, "raters": 3}
    assert "raters give about" in owner.get("/power/systems/", assumed).text
    rough = client_for("owner").post("/api/power/systems/?studies=10", assumed, "application/json")
    assert rough.json()["simulated_studies"] == 10
