"""Blocks that repeat an earlier one."""

from collections import Counter
from random import Random

import pytest

from explainers import InputError
from surveys.domain.design import check, drafts, editing, steering
from surveys.domain.library import bundles
from surveys.domain.taking.survey import Survey
from surveys.studyfile.text import parse
from tests.support import BLOCK, ROOT, Visitor, make_study, spec_of
from tests.surveys.designs.samples import AFTER, BEFORE, CHANGE, pages_of, questions_on, survey_for


def test_the_same_questions_come_without_and_then_with_explanations(project):
    make_study(project, variants={"clue": ["clue"]}, blocks=[BEFORE, AFTER | {"practice": 1}])
    visitor = Visitor().agree()
    assert [CHANGE in page for page in pages_of(visitor)] == [False] * 6 + [True] * 7
    answers = visitor.record.answers
    asked = Counter(answers.filter(role="question").values_list("item", flat=True))
    assert list(asked.values()) == [2] * 4
    assert answers.get(role="practice").block == "after"


def test_matched_items_are_answered_equally_before_and_after(project):
    survey = survey_for(project, blocks=[BEFORE, AFTER | {"matched": True}], question_sets=2)
    seen = Counter()
    for rota in range(survey.rotas):
        asked = questions_on(survey, survey.route("clue", rota, Random(rota)))
        assert [block for block, _, _ in asked] == ["before"] * 4 + ["after"] * 4
        assert len({item for _, _, item in asked}) == 8
        seen.update(asked)
    assert list(seen.values()) == [1] * 32


def test_counterbalancing_moves_a_before_and_its_after_together():
    second = [BEFORE | {"name": "first"}, AFTER | {"name": "second", "repeats": "first"}]
    spec = spec_of(counterbalance=True, blocks=[BEFORE, AFTER, *second, BLOCK])
    assert Survey(spec, []).orders == [[0, 1, 2, 3, 4], [2, 3, 0, 1, 4]]


def test_counterbalancing_leaves_a_planned_baseline_in_its_place():
    plan = {"outcomes": [{"block": "b", "baseline": "a"}]}
    blocks = [BLOCK | {"name": "a"}, BLOCK | {"name": "b"}]
    assert Survey(spec_of(counterbalance=True, plan=plan, blocks=blocks), []).orders == [[0, 1]]


def test_a_repetition_follows_its_original_and_has_no_items_to_steer(project):
    study = make_study(project, opened=False, blocks=[BEFORE, AFTER])
    editing.put(study, ["blocks", "1"], BEFORE | {"questions": 2}, "test")
    assert drafts.draft_of(study).blocks[1].questions == 2
    with pytest.raises(InputError, match="Change the items there"):
        steering.steer(study, 2, "redraw", None, "test")


def test_a_repetition_needs_the_same_bundle(project, compas):
    bundles.add(project, compas)
    with pytest.raises(InputError, match="its `bundle` must be lsat"):
        survey_for(project, blocks=[BEFORE, AFTER | {"bundle": "compas"}])


@pytest.mark.parametrize("name", ["within", "factorial", "before-after"])
def test_the_example_can_be_opened(project, compas, name):
    bundles.add(project, compas)
    assert check.check(project, parse((ROOT / f"examples/{name}.yaml").read_text())).errors == []
