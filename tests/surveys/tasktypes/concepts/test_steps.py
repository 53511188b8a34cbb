import json
import re
from datetime import timedelta

import numpy as np
import pytest
from django.db.models import F

from explainers.concepts.head import Head
from surveys.domain.library import bundles
from surveys.domain.results import reports
from surveys.domain.taking.answering import place_of
from surveys.models import Participant
from tests.support import Visitor, make_study

SECOND_DIGIT = slice(3, 6)  # its three levels in the bottleneck


@pytest.fixture
def start(project, strips):
    """Opens a study with one variant, and brings someone to its first question."""
    bundles.add(project, strips)

    def start(*methods, questions=4):
        block = {
            "task": "concepts",
            "bundle": "digit-strips",
            "questions": questions,
            "budget": 2,
            "balanced": True,
        }
        make_study(
            project, variants={"only": list(methods)}, blocks=[block], plan={"outcome": "error"}
        )
        return Visitor().agree().advance(steps=2)

    return start


def predicted(visitor):
    return re.search(r"predicts: Grade (-?[\d.]+)", visitor.html)[1]


def question_of(visitor):
    return place_of(visitor.token).step.question


def wrong_second_digit(question):
    """A level that is neither the true one nor the one that the model believes."""
    believed = np.argmax(question.chances[SECOND_DIGIT])
    return next(level for level in (2, 0, 1) if level not in (believed, question.levels[1]))


def test_the_prediction_is_the_heads_real_output_before_and_after_a_correction(start, strips):
    head = Head.read((strips / "model.safetensors").read_bytes())
    visitor = start("live-prediction")
    question = question_of(visitor)
    bottleneck = np.array([question.chances])
    assert predicted(visitor) == f"{head.predict(bottleneck).item():z.1f}"

    level = wrong_second_digit(question)
    bottleneck[0, SECOND_DIGIT] = np.eye(3)[level]
    visitor.send(check=f"1:{level}")
    assert predicted(visitor) == f"{head.predict(bottleneck).item():z.1f}"


def test_an_attribute_cannot_be_checked_twice_nor_the_budget_passed(start):
    visitor = start("live-prediction").send(check="1:1")
    assert visitor.send(check="1:0").status == 400
    assert 'name="check"' not in visitor.send(check="4:-1").html
    assert visitor.send(check="0:0").status == 400


def test_checks_and_the_final_prediction_are_stored_in_order(start):
    visitor = start("live-prediction")
    question = question_of(visitor)
    corrected = predicted(visitor.send(check=f"1:{wrong_second_digit(question)}"))
    assert predicted(visitor.send(check="4:-1")) == corrected
    wrong, unknown, final = visitor.send().record.answers.order_by("move")
    assert wrong.item == f"{question.item}: digit2"
    assert wrong.correct is False
    assert unknown.value == "(can't tell)"
    assert final.value == corrected
    assert final.error == pytest.approx(abs(float(corrected) - float(question.truth)))
    detail = json.loads(final.detail)
    assert detail["checks"] == 2
    assert detail["cannot_tell"] == 1
    assert detail["helpful"] == 0


def test_a_plain_variant_shows_no_aid_and_no_update(start):
    visitor = start()
    before = predicted(visitor)
    assert "Worth checking" not in visitor.html
    assert "% sure" not in visitor.html
    visitor.send(check="0:0").send(check="1:0")
    assert predicted(visitor) == before
    assert "Before your checks" in visitor.html


def test_an_aided_variant_shows_suggestions_and_each_attributes_certainty(start):
    page = start("suggest-change", "uncertainty").html
    assert page.count("Worth checking") == 2
    assert page.count("% sure") == 6


def test_someone_who_corrects_like_the_oracle_has_the_oracles_curve(start):
    visitor = start("suggest-change", "uncertainty", questions=16)
    for _ in range(16):
        levels = question_of(visitor).levels
        for attribute in re.findall(r'value="(\d):-1"', visitor.html)[:2]:
            visitor.send(check=f"{attribute}:{levels[int(attribute)]}")
        visitor.send()
    details = reports.report(visitor.record.study).details
    curve = details["curves"]
    assert curve["mean"].tolist() == pytest.approx(curve["oracle"].tolist())
    assert curve["mean"][2] < curve["mean"][0]
    counts = details["corrections"].iloc[0]
    assert counts["checks"] == 32
    assert counts["helpful"] >= 1
    assert counts["harmful"] == 0


def test_a_questions_time_includes_its_checks(start):
    visitor = start(questions=2)
    for fields in [{"check": "0:0"}, {"check": "1:0"}, {}, {}]:
        Participant.objects.update(seen_at=F("seen_at") - timedelta(seconds=100))
        visitor.send(**fields)
    seconds = visitor.record.answers.order_by("move").values_list("seconds", flat=True)
    assert list(seconds) == pytest.approx([100, 100, 300, 100], abs=20)
