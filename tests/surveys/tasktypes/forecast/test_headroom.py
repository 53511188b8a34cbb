"""Whether a block leaves an explanation anything to add."""

import re

import pytest

from explainers import Explanations, InputError
from surveys.domain.library import bundles
from tests.support import BLOCK, drawn_block, item_ids, make_study
from tests.surveys.findings import checked, said
from tests.surveys.samples import LABELS_ONLY


def test_the_default_design_leaves_room_over_many_redraws(project):
    found = checked(project, blocks=[BLOCK | {"context": 6, "questions": 6}])
    labels, _ = found.tables["simulated_learners"]
    assert 0.45 <= labels["nearest_example_redrawn"] <= 0.6


def test_a_learner_uses_the_changed_items_of_its_variant(project, made_up):
    """Each rejected row is moved to the other side of the threshold, as far as it was from it."""

    def explain(rows):
        threshold = rows["a"].quantile(0.8)
        rejected = rows[rows["a"] > threshold]
        mirrored = rejected.assign(a=2 * threshold - rejected["a"])
        return [Explanations("mirror", "total", "change", mirrored)]

    made_up(explain=explain)
    block = {"bundle": "made-up", "context_by": "paired"}
    found = checked(project, variants={"labels": [], "mirror": ["mirror"]}, blocks=[block])
    labels, mirror = found.tables["simulated_learners"]
    assert labels["nearest_example_redrawn"] < 0.7
    assert mirror["nearest_example_range"] == [1, 1]


def test_pinning_a_small_blocks_own_draw_does_not_make_it_a_ceiling(project):
    for seed in range(4):
        block = BLOCK | {"context_by": "random", "questions": 2, "seed": seed}
        drawn = drawn_block(project, block)
        pins = {"pin_context": item_ids(drawn.context), "pin_questions": item_ids(drawn.questions)}
        assert not checked(project, blocks=[block | pins]).errors


def test_pins_that_give_the_answers_away_are_refused(project, made_up):
    by_uncertainty = bundles.opened(made_up()).items["total"].sort_values().index.tolist()
    block = {
        "bundle": "made-up",
        "context": 20,
        "pin_context": by_uncertainty[3:13] + by_uncertainty[-13:-3],
        "pin_questions": by_uncertainty[:3] + by_uncertainty[-3:],
    }
    found = checked(project, variants=LABELS_ONLY, blocks=[block])
    assert re.search("100% right in this draw.*Unpin some items", said(found, "error"))


def test_pinned_questions_are_said_to_be_unmatched(project):
    pinned = drawn_block(project).questions[0].item
    found = checked(project, blocks=[BLOCK | {"pin_questions": [None, pinned]}])
    assert "1 of its questions are pinned" in said(found, "warning")


def test_a_constant_answer_that_does_well_is_warned_of(project):
    block = {"bundle": "lsat", "task": "prediction", "tolerance": 5}
    assert "gets 100% right." in said(checked(project, blocks=[block]), "warning")


@pytest.mark.parametrize("design", ["neighbours", "random"])
def test_a_block_at_ceiling_cannot_be_opened(project, made_up, design):
    made_up(apart=50)
    block = {"bundle": "made-up", "context_by": design, "context": 20}
    message = r"with labels only.* over 30 redraws.*allow_ceiling: true"
    with pytest.raises(InputError, match=message):
        make_study(project, variants=LABELS_ONLY, blocks=[block])


def test_a_ceiling_that_is_meant_opens_with_a_note(project, made_up):
    made_up(apart=50)
    block = {"bundle": "made-up", "context_by": "random", "context": 20, "allow_ceiling": True}
    assert make_study(project, variants=LABELS_ONLY, blocks=[block]).status == "open"
    found = checked(project, variants=LABELS_ONLY, blocks=[block])
    assert "next to nothing to add" in said(found, "note")
