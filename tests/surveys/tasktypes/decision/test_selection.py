import json
from collections import Counter
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explainers.common.errors import InputError
from surveys.domain.design import check, preregistration
from surveys.tasktypes.base import ordering
from tests.support import Visitor, item_ids, opened_block
from tests.surveys.tasktypes.decision.conftest import BLOCKS, letters


def errors(cases):
    return [case for case in cases if case.advice["prediction"].answer != case.truth]


def findings(study):
    return " ".join(finding.text for finding in check.of_draft(study).findings)


def items_answered():
    answers = Visitor().agree().finish().record.answers.order_by("move")
    return [int(answer.item) for answer in answers]


@pytest.mark.parametrize(("stated", "wrong"), [(None, 4), (0.7, 6), (1, 0)])
def test_every_set_has_the_stated_accuracy_or_the_ais_own(deciding, stated, wrong):
    study = deciding(questions=20, ai_accuracy=stated, study={"question_sets": 2})
    for cases in opened_block(study).sets:
        assert len(errors(cases)) == wrong
        assert Counter(case.truth for case in cases) == {"spam": 10, "ham": 10}
        assert sum(case.truth == "spam" for case in errors(cases)) == wrong / 2


def test_classes_keep_their_own_shares_if_not_balanced(deciding):
    (cases,) = opened_block(deciding(questions=50, balanced=False)).sets
    assert len(errors(cases)) == 10
    assert sum(case.truth == "spam" for case in cases) > 28


def test_a_numbers_errors_are_too_high_as_often_as_too_low(deciding):
    (cases,) = opened_block(deciding("flats", questions=12)).sets
    offs = Counter(float(case.advice["prediction"].answer) - float(case.truth) for case in cases)
    assert offs == {100: 2, -100: 2, 1: 4, -1: 4}


def test_the_parts_of_a_within_subject_block_have_the_accuracy_between_them(deciding):
    variants = {"alone": [], "advice": ["prediction"], "sure": ["prediction", "confidence"]}
    study = deciding(questions=30, ai_accuracy=0.75, study={"variants": variants, "within": True})
    counts = [len(errors(draw.sets[0])) for draw in opened_block(study).draws]
    assert sorted(counts) == [2, 3, 3]


def test_too_few_errors_for_a_stated_accuracy_are_refused(deciding):
    with pytest.raises(
        InputError, match="more than the 20 different-looking items on which the AI is wrong"
    ):
        deciding(questions=50, ai_accuracy=0.5)


def test_the_check_says_when_an_accuracy_cannot_be_met(deciding):
    study = deciding(questions=10, ai_accuracy=0.75, opened=False)
    assert "right on 7 of 10 questions (70%)" in findings(study)


def test_the_check_says_when_nobody_sees_the_advice(deciding):
    study = deciding(study={"variants": {"alone": [], "sure": ["confidence"]}}, opened=False)
    assert "nobody sees the AI's answer" in findings(study)


def test_a_misspelled_column_is_refused_with_those_that_there_are(deciding):
    with pytest.raises(InputError, match="'hilights', only .*'highlights'"):
        deciding(study={"variants": {"explained": ["hilights"]}})


def test_the_items_do_not_depend_on_what_variants_show(deciding):
    plain = opened_block(deciding())
    other = {"slug": "other", "variants": {"why": ["reason", "highlights"]}}
    assert item_ids(opened_block(deciding(study=other)).sets[0]) == item_ids(plain.sets[0])


def test_each_participant_has_their_own_order_with_an_error_in_each_stretch(deciding):
    deciding(questions=10)
    orders = [items_answered() for _ in range(3)]
    assert len(set(map(tuple, orders))) > 1
    for order in orders:
        assert [sum(item % 5 == 0 for item in half) for half in (order[:5], order[5:])] == [1, 1]


def test_a_fixed_order_is_the_same_for_all_and_keeps_pins_in_their_places(deciding):
    deciding(order="fixed", pin_questions=[7, None, 3])
    order = items_answered()
    assert order == items_answered()
    assert (order[0], order[2]) == (7, 3)


def test_the_order_can_be_the_tables(deciding):
    deciding(order="table", questions=6)
    order = items_answered()
    assert order == sorted(order)


@given(st.integers(1, 30), st.integers(0, 60), st.integers())
def test_spreading_loses_nothing_and_leaves_no_long_run_without_an_error(few, rest, seed):
    merged = ordering.spread(list(range(-few, 0)), list(range(rest)), Random(seed))
    places = [place for place, entry in enumerate(merged) if entry < 0]
    assert sorted(merged) == list(range(-few, rest))
    assert all(b - a <= 2 * (few + rest) / few + 1 for a, b in pairwise([0, *places, len(merged)]))


def with_examples(folder):
    """Each letter's examples are the next two, with their right answers."""
    table = letters()
    records = table[["letter", "kind"]].to_dict("records")
    table["similar"] = [
        json.dumps(records[row + 1 : row + 3] or records[:1]) for row in table.index
    ]
    table.to_csv(folder / "letters.csv", index=False)
    return {"variants": {"examples": ["prediction", "similar"]}}


def test_no_example_tells_the_answer_to_a_question(deciding, tmp_path):
    block = opened_block(deciding(questions=16, practice=2, study=with_examples(tmp_path)))
    items = sorted(item_ids([*block.practice, *block.sets[0]]))
    assert min(later - earlier for earlier, later in pairwise(items)) > 2


@pytest.mark.parametrize("seed", range(4))
def test_no_example_tells_an_answer_in_another_block_or_period(deciding, tmp_path, seed):
    block = {"task": "decision", "questions": 8} | BLOCKS["letters"]
    variants = {"plain": ["prediction"]} | with_examples(tmp_path)["variants"]
    deciding(study={"variants": variants, "within": True, "blocks": [block] * 2, "seed": seed})
    items = sorted(items_answered())
    assert len(items) == 16
    assert min(later - earlier for earlier, later in pairwise(items)) > 2


def test_the_check_says_when_pins_tell_each_others_answers(deciding, tmp_path):
    study = deciding(pin_questions=[6, 7], study=with_examples(tmp_path), opened=False)
    assert "tells the right answer of the pinned item '7'" in findings(study)


def test_the_check_says_when_a_plain_column_alone_passes_for_advice(deciding):
    variants = {"fact": ["reason"], "both": ["prediction", "reason"]}
    found = findings(deciding(study={"variants": variants}, opened=False))
    assert "'fact' sees only 'reason', as an AI's advice" in found
    assert "'both' sees only" not in found


@pytest.mark.parametrize(("questions", "is_said"), [(15, True), (20, False)])
def test_the_check_says_when_too_few_errors_widen_the_intervals(deciding, questions, is_said):
    assert ("twice as wide" in findings(deciding(questions=questions, opened=False))) == is_said


def test_the_check_and_the_plan_say_how_close_a_number_must_be(deciding):
    study = deciding("flats", tolerance=None, opened=False)
    assert "counts as right within 87 of the true value" in findings(study)
    assert "counts as right within 87 of" in preregistration.of_study(study)


def test_the_check_warns_of_a_key_that_one_answer_mostly_fits(deciding, tmp_path):
    table = letters()
    table.loc[table["kind"] == "ham", "letter"] = "Always the same."
    table.to_csv(tmp_path / "letters.csv", index=False)
    found = findings(deciding(questions=10, opened=False))
    assert "always answering “spam” gets 9 of 10" in found
    assert "29 rows look like another" in found
