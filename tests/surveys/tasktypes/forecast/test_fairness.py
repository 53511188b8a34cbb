"""Whether all that a block shows is true, and gives no answer away."""

import re

import pytest
from sklearn.datasets import load_iris

import explainers
from explainers import InputError
from surveys.domain.library import bundles
from tests.support import BLOCK, TINY, Visitor, drawn_block, item_ids, make_study
from tests.surveys.findings import checked, said
from tests.surveys.tasktypes.forecast.variations import clues_of, store_variation


def test_a_class_that_no_example_has_is_named(project, mnist):
    bundles.add(project, mnist)
    found = checked(project, blocks=[{"bundle": "mnist479", "task": "prediction", "context": 2}])
    assert re.search(r"no context item has the answer '\d'", said(found, "warning"))


def test_a_variant_with_nothing_to_show_is_an_error(project):
    store_variation(project, "bare", [])
    found = checked(project, blocks=[BLOCK | {"bundle": "bare"}])
    assert "variant 'clue' has nothing to show" in found.errors[0]


@pytest.fixture
def pins(project):
    """The usual draw's context, and one of its certain questions."""
    drawn = drawn_block(project)
    certain = next(question for question in drawn.questions if question.truth == "certain")
    return {"pin_context": item_ids(drawn.context), "pin_questions": [certain.item]}


@pytest.fixture
def leaked(project, pins):
    """The question that every CLUE of the bundle `leaky` shows."""
    (question,) = pins["pin_questions"]
    bundle = bundles.opened(project.bundles.get())
    clues = clues_of(bundle)
    contents = [bundle.items["content"][question]] * len(clues)
    store_variation(project, "leaky", [clues.assign(content=contents)])
    return question


def test_a_pinned_question_that_an_explanation_shows_cannot_be_opened(project, pins, leaked):
    with pytest.raises(InputError, match=f"shows item {leaked}, which is a question"):
        make_study(project, blocks=[BLOCK | {"bundle": "leaky"} | pins])


def test_an_item_that_an_explanation_shows_is_not_drawn_as_a_question(project, pins, leaked):
    drawn = drawn_block(project, BLOCK | {"bundle": "leaky"})
    assert leaked not in item_ids(drawn.questions)
    assert item_ids(drawn.context) == pins["pin_context"]


def test_a_false_label_cannot_be_opened(project, pins):
    bundle = bundles.opened(project.bundles.get())
    clues = clues_of(bundle)
    unchanged = bundle.items["content"][clues["item"]].tolist()
    store_variation(project, "false", [clues.assign(content=unchanged)])
    with pytest.raises(InputError, match="a label is false"):
        make_study(project, blocks=[BLOCK | {"bundle": "false"} | pins])


@pytest.fixture(scope="module")
def iris(tmp_path_factory):
    """Two species, which any model tells apart."""
    flowers = load_iris(as_frame=True).frame.query("target < 2")
    folder = tmp_path_factory.mktemp("iris") / "bundle"
    return explainers.explain(flowers, folder, target="target", test_share=0.5, **TINY).bundle


@pytest.fixture
def easy(project, iris):
    return bundles.store(project, iris)


def test_the_check_says_that_a_model_is_hardly_ever_unsure(project, easy):
    found = checked(project, blocks=[{"bundle": easy.reference, "context": 2, "questions": 2}])
    assert "hardly ever unsure" in said(found, "warning")


def test_the_card_says_that_a_model_is_hardly_ever_unsure(owner, easy):
    assert "hardly ever unsure" in owner.get(f"/bundles/{easy.pk}/").getvalue().decode()


def test_a_model_that_is_often_unsure_is_not_said_to_be_sure(project, owner, compas):
    for stored in [project.bundles.get(), bundles.add(project, compas)]:
        response = owner.get(f"/bundles/{stored.pk}/")
        assert response.status_code == 200
        assert b"hardly ever" not in response.getvalue()


def test_participants_are_told_only_that_the_model_is_less_sure(project, easy):
    block = {"bundle": easy.reference, "context": 2, "questions": 2, "allow_ceiling": True}
    make_study(project, blocks=[block])
    page = Visitor().agree().advance(steps=2).html
    assert "it is <strong>less sure</strong> about the cases" in page
    assert not re.search(r"unsure|is sure\b", page)
