"""The examples that bring their own model, from their scripts to a participant's pages."""

import re
import runpy
import shutil
from datetime import timedelta

import pandas as pd
import pytest
from django.db.models import F

from studyplatform import examples
from surveys.models import Participant
from tests.support import ROOT, Visitor, cli

ADVICE = "The AI suggests"
HIGHLIGHTS = "Words that matter to the AI"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def run(script):
    runpy.run_path(f"examples/{script}", run_name="__main__")


def started(file):
    """By variant, a visitor at the first question."""
    spec = examples.spec_in(file)
    cli("study", "create", f"examples/{file}")
    cli("study", "open", spec.slug)
    visitors = [Visitor(f"/s/{spec.slug}/").agree().advance(steps=2) for _ in spec.variants]
    return {visitor.record.variant: visitor for visitor in visitors}


def test_gradient_boosting_with_shap(db):
    run("compas_shap.py")
    deciding = started("compas.yaml")
    assert "What matters" not in deciding["shap"].html
    assert re.search("Speaks for “(Not a|A)rrested again”", deciding["shap"].advance().html)
    assert "What matters" not in deciding["advice"].advance().html
    forecasting = started("compas-forecast.yaml")
    assert forecasting["shap"].html.count("What matters to the AI") == 6
    assert "What matters" not in forecasting["labels"].html


def test_digits_with_heatmaps(db):
    run("digits_heatmaps.py")
    visitors = started("digits.yaml")
    assert "Areas that matter to the AI" in visitors["heatmap"].html
    assert "Areas that matter" not in visitors["advice"].html
    assert visitors["heatmap"].finish().record.answers.filter(correct=True).count() == 12


def test_the_text_script_makes_the_shipped_table():
    run("reviews_table.py")
    made = pd.read_csv("examples/reviews.csv")
    pd.testing.assert_frame_equal(made, pd.read_csv(ROOT / "examples/reviews.csv"))


def test_a_text_classifier_with_highlights(db):
    pages = {name: visitor.advance().html for name, visitor in started("reviews.yaml").items()}
    assert [name for name in pages if HIGHLIGHTS in pages[name]] == ["highlights"]
    assert [name for name in pages if ADVICE not in pages[name]] == ["alone"]


def test_advice_comes_when_each_variant_says(db):
    visitors = started("timing.yaml")
    assert [name for name in visitors if ADVICE in visitors[name].html] == ["now"]
    assert ADVICE in visitors["update"].advance().html
    assert ADVICE in visitors["click"].send(reveal=1).html
    Participant.objects.update(seen_at=F("seen_at") - timedelta(seconds=5))
    assert ADVICE in visitors["wait"].send(reveal=1).html


def test_the_demo_opens_a_decision_study_without_training(project):
    assert examples.jobs_for(project, "reviews.yaml") == []
    assert "is open" in examples.open_example(project, "reviews.yaml", "")


@pytest.mark.parametrize("file", ["compare.yaml", "rate.yaml"])
def test_replies_are_judged_on_two_criteria_with_two_checks(db, file):
    (visitor,) = started(file).values()
    answers = visitor.finish().record.answers
    assert answers.filter(role="judgement").exclude(measure="reason").count() == 30
    assert answers.filter(role="attention", correct=True).count() == 2
