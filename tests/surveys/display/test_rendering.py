"""Scores, as participants read them."""

import re

import numpy as np
import pandas as pd
import pytest

import explainers
from explainers import Explanations, InputError
from explainers.bundle.manifest import UNCHOSEN_CAPTION
from surveys.domain.library import bundles
from tests.support import Visitor, make_study
from tests.surveys.findings import checked, said

SCORED = {"variants": {"scores": ["shap"]}, "blocks": [{"bundle": "made-up", "context": 2}]}


def scores(**meaning):
    def explain(rows):
        frame = pd.DataFrame({"a": 0.0421, "b": -0.168}, rows.index)
        return [Explanations("shap", "total", "attribution", frame, **meaning)]

    return explain


def context_page(project, **fields):
    make_study(project, **fields)
    return Visitor().agree().advance().html


def test_scores_are_shown_as_given_and_bars_go_the_way_of_their_sign(project, made_up):
    made_up(explain=scores(of="uncertainty"))
    page = context_page(project, **SCORED)
    assert re.findall("<bdi[^>]*>(.*?)<", page)[:2] == ["+0.0421", "\N{MINUS SIGN}0.168"]
    bars = re.findall(r'<rect class="(\w+)" x="(.*?)" y=".*?" width="(.*?)"', page)
    assert bars[:2] == [("positive", "50.0", "12.5"), ("negative", "0.0", "50.0")]


@pytest.mark.parametrize(
    ("meaning", "caption"),
    [
        ({"of": "uncertainty"}, "above zero makes the AI less sure"),
        ({"of": "prediction", "towards": "good"}, "above zero speaks for “Outcome: good”"),
        ({"of": "predicted class"}, "above zero speaks for the answer that the AI gives"),
        ({"caption": "In log-odds."}, "In log-odds."),
    ],
)
def test_the_caption_says_what_scores_attribute(project, made_up, meaning, caption):
    made_up(explain=scores(**meaning))
    assert caption.lower() in context_page(project, **SCORED).lower()


@pytest.mark.parametrize("meaning", [{}, {"caption": UNCHOSEN_CAPTION}])
def test_scores_of_unknown_meaning_get_no_caption_and_a_warning(project, made_up, meaning):
    made_up(explain=scores(**meaning))
    assert "zero" not in context_page(project, **SCORED)
    assert "what the scores of 'shap' attribute" in said(checked(project, **SCORED), "warning")


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ({"of": "prediction"}, "set `towards`.*'bad', 'good'"),
        ({"of": "output"}, "`of` is one of"),
        ({"of": "uncertainty", "towards": "good"}, "`towards` goes with"),
    ],
)
def test_an_unclear_meaning_is_refused(made_up, meaning, message):
    with pytest.raises(InputError, match=message):
        made_up(explain=scores(**meaning))


def ticks(page):
    return re.findall("<span>(.*?)</span>", re.search('class="ticks">(.*?)</small>', page)[1])


def test_a_map_of_global_sensitivity_has_a_legend_from_zero_to_its_largest(project, mnist):
    bundles.add(project, mnist)
    variants = {"map": ["global-sensitivity"]}
    page = context_page(project, variants=variants, blocks=[{"bundle": "mnist479"}])
    largest = explainers.load(mnist).shown("global-sensitivity", "total").max(axis=None)
    assert list(map(float, ticks(page))) == pytest.approx([0, largest], rel=0.01)
    assert "below zero" not in page


def test_a_signed_map_of_a_colour_picture_sums_its_channels(project, tmp_path):
    pixels = [f"pixel{i}" for i in range(3 * 2 * 2)]
    rows = pd.DataFrame(np.random.default_rng(0).integers(0, 256, (100, 12)), columns=pixels)
    given = pd.DataFrame([[-0.5, 0.25, 0, 0] * 3] * 100, columns=pixels)
    explainers.write_bundle(
        tmp_path / "made-up",
        rows.assign(kind=["cat", "dog"] * 50),
        target="kind",
        about="It is made up.",
        picture=(3, 2, 2),
        uncertainty=lambda rows: pd.DataFrame({"total": rows["pixel0"]}),
        explanations=[Explanations("shap", "total", "attribution", given, of="uncertainty")],
    )
    bundles.add(project, tmp_path / "made-up")
    assert ticks(context_page(project, **SCORED)) == ["\N{MINUS SIGN}1.50", "0", "+1.50"]
