"""The design check as a whole. Each task type's own findings are tested with it."""

import html
import json
import re

import pytest

from explainers import InputError
from tests.support import BLOCK, cli, make_study
from tests.surveys.findings import checked, said


def test_it_reports_the_time_and_the_answer_key(project):
    found = checked(project, blocks=[BLOCK | {"questions": 24}]).to_dict()
    assert found["can_open"]
    assert found["minutes"] == 8
    assert found["rules"][0]["key"] == [("certain", 12), ("uncertain", 12)]
    assert found["rules"][0]["constant_accuracy"] == 0.5


@pytest.mark.parametrize(
    "variants",
    [{"labels": [], "clue": ["clue"]}, {"labels": [], "clue": ["clue"], "sham": ["placebo"]}],
    ids=len,
)
def test_its_power_is_the_planning_pages_and_the_commands(project, owner, variants):
    cohorts = {"main": {"places": 43 * len(variants)}}
    blocks = [BLOCK | {"questions": 9}]
    make_study(project, opened=False, variants=variants, cohorts=cohorts, blocks=blocks)
    page = owner.get("/studies/pilot/check/").text
    stated = re.search(r"With 43 participants a variant.* is about (\d+%)", page)[1]

    link = html.unescape(re.search(r'href="(/power/[^"]+)">plan it', page)[1])
    assert f"43 participants a variant with 9 questions give {stated} power" in owner.get(link).text

    options = ["--participants", 43, "--questions", 9, "--variants", len(variants), "--json"]
    curves = json.loads(cli("power", *options).stdout)["curves"]
    assert [f"{row['power']:.0%}" for row in curves if row["questions"] == 9] == [stated]


def test_a_small_study_is_warned_of_its_power(project):
    found = checked(project, cohorts={"main": {"places": 16}}, blocks=[BLOCK | {"questions": 24}])
    assert "With 8 participants a variant" in said(found, "warning")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"blocks": [BLOCK, BLOCK | {"name": "Big", "questions": 100}], "question_sets": 20},
            r"Block 2 \(Big\) can't be filled: it needs more than the \d+ different uncertain",
        ),
        ({"blocks": [BLOCK | {"pin_questions": [-5]}]}, "pinned item '-5'"),
        ({"blocks": [BLOCK | {"uncertain_from": ["cats"]}]}, "no item has the tag 'cats'"),
        ({"blocks": [BLOCK | {"bundle": "/etc"}]}, "blocks.1.bundle: The project has no bundle"),
        ({"variants": {"a": ["clew"]}}, "has no method 'clew'"),
        ({"plan": {"outcome": "error"}}, "no block measures 'error'"),
        ({"blocks": [{"task": "concepts", "bundle": "lsat"}]}, "has no attributes"),
    ],
)
def test_a_design_that_cannot_work_says_why(project, fields, message):
    with pytest.raises(InputError, match=message):
        make_study(project, **fields)
