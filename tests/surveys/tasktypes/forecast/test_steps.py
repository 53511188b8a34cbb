import re
from collections import Counter

import pytest

import explainers
from surveys.display.wording import Wording
from surveys.domain.library import bundles
from surveys.domain.results import reports
from surveys.domain.taking.answering import place_of
from tests.support import BLOCK, Visitor, make_study, opened_block

CHECKED = BLOCK | {"practice": 1, "attention": 1, "confidence": True}
NUMBERS = {"task": "prediction", "bundle": "lsat", "questions": 2, "tolerance": 0.25}


def test_a_paired_variant_shows_either_a_certain_item_or_its_change(project):
    variants = {"labels": [], "clue": ["clue"], "scores": ["global-sensitivity"]}
    study = make_study(project, variants=variants, blocks=[BLOCK | {"context_by": "paired"}])
    names = {example.name for example in opened_block(study).all_context}
    for _ in variants:
        visitor = Visitor().agree().advance(steps=2)
        with_change = visitor.record.variant == "clue"
        assert ("If this were changed" in visitor.html) == with_change
        assert sum(f"<b>{name}</b>" in visitor.html for name in names) == (1 if with_change else 2)


def test_a_practice_question_tells_the_right_answer_afterwards(project):
    make_study(project, blocks=[CHECKED])
    visitor = Visitor().agree().advance(steps=2)
    assert "right answer" not in visitor.html
    assert "Not quite. The right answer: The AI is" in visitor.advance(right=False).html


def test_each_answer_is_stored_with_its_role(project):
    make_study(project, blocks=[CHECKED])
    answers = Visitor().agree().finish().record.answers.filter(measure="answer")
    roles = Counter(answer.role for answer in answers)
    assert roles == {"practice": 1, "attention": 1, "question": 4}


def finish_with_the_first_option_and_full_confidence():
    visitor = Visitor().agree()
    while visitor.is_answering:
        visitor.send(answer=0, confidence=4)
    return visitor.record


def test_each_questions_confidence_is_stored_from_one(project):
    make_study(project, blocks=[CHECKED])
    person = finish_with_the_first_option_and_full_confidence()
    ratings = person.answers.filter(role="question", measure="confidence")
    assert [rating.value for rating in ratings] == ["5"] * 4


def test_only_the_scored_answers_of_attentive_people_are_analysed(project):
    study = make_study(project, blocks=[CHECKED])
    Visitor().agree().finish()
    finish_with_the_first_option_and_full_confidence()
    report = reports.report(study)
    assert report.flow["excluded: failed attention checks"].sum() == 1
    assert report.groups["answers"].sum() == 4


def test_a_change_in_a_prediction_block_comes_with_its_prediction(project):
    make_study(project, variants={"clue": ["clue"]}, blocks=[NUMBERS])
    assert "Then the AI predicts" in Visitor().agree().advance().html


def test_a_number_with_a_thousands_comma_is_asked_for_again(project):
    make_study(project, blocks=[NUMBERS])
    page = Visitor().agree().advance(steps=2).send(answer="1,000").html
    assert Wording().no_separators in page
    assert 'value="1,000"' in page


def test_a_number_with_a_decimal_comma_is_scored_by_its_error(project):
    make_study(project, blocks=[NUMBERS])
    visitor = Visitor().agree().advance(steps=2)
    truth = float(place_of(visitor.token).step.question.truth)
    visitor.send(answer=f" {truth + 0.3:.2f}".replace(".", ",")).finish()
    too_far, exact = visitor.record.answers.order_by("move")
    assert too_far.error == pytest.approx(0.3)
    assert too_far.correct is False
    assert exact.correct is True


def test_a_class_is_scored_with_its_chance(project, compas):
    bundles.add(project, compas)
    make_study(project, blocks=[NUMBERS, NUMBERS | {"bundle": "compas"}])
    classes = Visitor().agree().finish().record.answers.order_by("move")[2:]
    assert sorted(answer.truth for answer in classes) == ["0", "1"]
    assert {answer.correct for answer in classes} == {True}
    assert {answer.chance for answer in classes} == {0.5}


def test_a_numeric_forecast_states_the_range_of_the_predictions(project, lsat):
    make_study(project, blocks=[BLOCK | {"task": "prediction"}])
    stated = re.search(r"run from (\S+) to (\S+) ", Visitor().agree().advance(steps=2).html)
    predictions = explainers.load(lsat).bundle.items["prediction"].astype(float)
    assert float(stated[1]) == predictions.min()
    assert float(stated[2]) == predictions.max()


@pytest.mark.parametrize(("beyond", "right"), [(0, True), (0.001, False)])
def test_a_numeric_forecast_is_scored_by_the_tolerance_that_it_states(project, beyond, right):
    study = make_study(project, blocks=[BLOCK | {"task": "prediction"}])
    visitor = Visitor().agree().advance(steps=2)
    tolerance = float(re.search(r"run from .*? within (\S+) of", visitor.html)[1])
    truths = {question.name: float(question.truth) for question in opened_block(study).questions}
    truth = truths[re.search(r"predict for (.*?)\?", visitor.html)[1]]
    visitor.send(answer=f"{truth + tolerance + beyond:.4f}")
    assert visitor.record.answers.get().correct is right
