import pytest

from surveys.domain.design import drawing, steering
from tests.support import BLOCK, drawn_block, item_ids, make_study
from tests.surveys.pages import draft


def drafted_block(project):
    return drawing.draw(project, draft()).survey().blocks[0]


def steer(client, action):
    client.post("/studies/pilot/items/1/", {"steer": action})


def test_an_empty_action_changes_no_item(project, unopened, owner):
    before = drafted_block(project)
    steer(owner, "")
    assert drafted_block(project).stored() == before.stored()


def test_a_redraw_keeps_a_pinned_example_and_changes_the_questions(project, unopened, owner):
    before = drafted_block(project)
    pinned = min(item_ids(before.context))
    steer(owner, f"pin_context {pinned}")
    steer(owner, "redraw")
    after = drafted_block(project)
    assert pinned in item_ids(after.context)
    assert set(item_ids(after.questions)).isdisjoint(item_ids(before.questions))


def test_a_swap_replaces_one_question_and_nothing_else(project, unopened, owner):
    before = drafted_block(project)
    swapped = min(item_ids(before.questions))
    steer(owner, f"swap {swapped}")
    after = drafted_block(project)
    assert set(item_ids(after.context)) == set(item_ids(before.context))
    assert set(item_ids(before.questions)) - set(item_ids(after.questions)) == {swapped}
    assert len(set(item_ids(after.questions))) == 4


def test_unpinning_clears_all_pins(project, unopened, owner):
    steer(owner, f"swap {drafted_block(project).questions[0].item}")
    assert draft().blocks[0].pins
    steer(owner, "unpin")
    assert draft().blocks[0].pin_context == []
    assert draft().blocks[0].pin_questions == []


def with_their_examples(questions):
    return {(question.item, question.near, *item_ids(question.context)) for question in questions}


@pytest.mark.parametrize("design", ["neighbours", "paired"])
def test_swapping_a_question_leaves_the_others_with_their_examples(project, design):
    block = BLOCK | {"context_by": design, "questions": 12}
    study = make_study(project, opened=False, blocks=[block])
    swapped, *others = drafted_block(project).questions
    steering.steer(study, 1, "swap", swapped.item, "test")
    after = drafted_block(project).questions
    assert swapped.item not in item_ids(after)
    assert with_their_examples(others) < with_their_examples(after)


def test_swapping_an_example_frees_the_places_of_its_questions(project, unopened):
    questions = drafted_block(project).questions
    swapped = questions[0].near
    steering.steer(unopened, 1, "swap", swapped, "test")
    assert swapped not in item_ids(drafted_block(project).context)
    kept = {question.item for question in questions if question.near != swapped}
    assert set(draft().blocks[0].pin_questions) == {*kept, None}


def test_swapping_an_example_keeps_a_pinned_question(project):
    pinned = drawn_block(project).questions[0].item
    study = make_study(project, opened=False, blocks=[BLOCK | {"pin_questions": [pinned]}])
    examples = {question.item: question.near for question in drafted_block(project).questions}
    steering.steer(study, 1, "swap", examples[pinned], "test")
    assert pinned in item_ids(drafted_block(project).questions)
