"""Which items a block gets, and that its explanations have no say in it."""

import numpy as np
import pytest

import explainers
from explainers import Explanations
from surveys.domain.design import drawing
from surveys.domain.library import bundles
from surveys.tasktypes.designers import designer_of
from surveys.tasktypes.forecast import learners, selection
from tests.support import BLOCK, Visitor, drawn_block, item_ids, make_study, opened_block, spec_of
from tests.surveys.tasktypes.forecast.variations import clues_of, store_variation


def test_items_do_not_depend_on_the_variants(project):
    plain = drawn_block(project, variants={"a": []})
    explained = drawn_block(project, variants={"b": ["placebo"], "c": ["clue"]})
    assert item_ids(plain.context) == item_ids(explained.context)
    assert item_ids(plain.questions) == item_ids(explained.questions)


def test_a_bundle_without_explanations_gives_the_same_context(project):
    store_variation(project, "bare", [])
    bare = drawn_block(project, BLOCK | {"bundle": "bare"})
    usual = drawn_block(project, variants={"a": []})
    assert item_ids(bare.context) == item_ids(usual.context)


def arbitrary_clues(bundle, seed):
    """With arbitrary values, sizes and uncertainties. No item has those values."""
    clues = clues_of(bundle)
    scores = np.random.default_rng(seed).uniform(100, 200, len(clues))
    contents = [
        [f"{score:.1f}", *row[1:]] for score, row in zip(scores, clues["content"], strict=True)
    ]
    return clues.assign(content=contents, distance=scores, uncertainty=1 / scores)


@pytest.mark.parametrize("design", ["neighbours", "paired"])
def test_what_explanations_say_changes_no_item(project, design):
    bundle = bundles.opened(project.bundles.get())
    store_variation(project, "one", [arbitrary_clues(bundle, seed=0)])
    store_variation(project, "other", [arbitrary_clues(bundle, seed=1)])
    one = drawn_block(project, BLOCK | {"bundle": "one", "context_by": design})
    other = drawn_block(project, BLOCK | {"bundle": "other", "context_by": design})
    assert item_ids(one.questions) == item_ids(other.questions)
    assert item_ids(one.all_context) == item_ids(other.all_context)


def best_accuracy_over_seeds(project, block):
    """Of any learner that has labels only."""
    spec = spec_of(blocks=[block])
    pool = designer_of(spec.blocks[0]).pool(drawing.setting_of(project, spec))
    accuracies = []
    for seed in range(25):
        picked = selection.as_picked(pool, drawn_block(project, block, seed=seed))
        accuracies += learners.accuracies(pool, picked, []).values()
    return max(accuracies)


def test_a_draw_that_is_at_ceiling_by_luck_is_passed_over(project):
    block = BLOCK | {"context_by": "random", "questions": 6}
    assert best_accuracy_over_seeds(project, block | {"allow_ceiling": True}) == 1
    assert best_accuracy_over_seeds(project, block) < 0.9


@pytest.mark.parametrize("bundle", ["lsat", "compas"])
def test_a_prediction_block_with_two_examples_always_has_an_explanation(project, compas, bundle):
    if bundle == "compas":
        bundles.add(project, compas)
    block = {"task": "prediction", "bundle": bundle, "context": 2}
    for seed in range(25):
        context = drawn_block(project, block, seed=seed).context
        assert sum(bool(example.explanations["clue"]) for example in context) == 1


def test_drawing_goes_on_until_a_sparse_method_has_something_to_show(project, made_up):
    def explain(rows):
        changed = rows.nlargest(4, "a").assign(a=-9.0)
        return [Explanations("rare", "total", "change", changed)]

    made_up(explain=explain)
    for seed in range(10):
        drawn = drawn_block(project, {"bundle": "made-up"}, seed=seed, variants={"a": ["rare"]})
        forms = [shown.form for example in drawn.context for shown in example.explanations["rare"]]
        assert "change" in forms


@pytest.mark.parametrize("design", ["neighbours", "paired", "random"])
@pytest.mark.parametrize("task", ["uncertainty", "prediction"])
@pytest.mark.parametrize("bundle", ["lsat", "compas", "mnist479"])
def test_every_design_can_be_taken_with_sets_practice_and_an_odd_count(
    project, compas, mnist, bundle, task, design
):
    if bundle != "lsat":
        bundles.add(project, compas if bundle == "compas" else mnist)
    block = {
        "bundle": bundle,
        "task": task,
        "context_by": design,
        "questions": 5,
        "practice": 1,
        "attention": 1,
    }
    frozen = opened_block(make_study(project, blocks=[block], question_sets=2))
    used = item_ids(frozen.practice + frozen.questions + frozen.all_context)
    assert len(used) == len(set(used))
    scored = Visitor().agree().finish().record.answers.filter(role="question")
    assert [answer.correct for answer in scored] == [True] * 5


def value_of(feature, text):
    """Reads a cell back from the text that participants see."""
    if feature.type == "number":
        return float(text.split()[0])
    levels = {feature.readable(level): level for level in feature.levels}
    return levels[text]


def test_only_rejected_examples_have_clues_and_each_is_called_more_sure(project):
    context = drawn_block(project, BLOCK | {"context": 40, "alternatives": 2}).context
    for example in context:
        assert bool(example.explanations["clue"]) == (example.truth == "uncertain")
        for clue in example.explanations["clue"]:
            assert clue.verdict.text == "Then the AI is more sure"
            assert clue.changes


def test_the_model_is_certain_of_each_clue_as_its_page_words_it(project, lsat):
    context = drawn_block(project, BLOCK | {"context": 40, "alternatives": 2}).context
    rows = [
        dict(example.rows) | {change.label: change.new for change in clue.changes}
        for example in context
        for clue in example.explanations["clue"]
    ]
    assert len(rows) > 20
    run = explainers.load(lsat)
    frame = run.items().head(len(rows)).copy()
    for feature in run.bundle.manifest.space.features:
        frame[feature.name] = [value_of(feature, row[feature.label]) for row in rows]
    assert (run.uncertainty(frame)["aleatoric"] <= run.threshold("aleatoric")).all()
