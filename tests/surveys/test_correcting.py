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


@pytest.fixture
def start(project, strips):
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


def test_a_correction_gives_the_heads_real_output_and_is_stored_in_order(start, strips):
    visitor = start("live-prediction")
    question = place_of(visitor.token).step.question
    bottleneck = np.array([question["chances"]])
    head, believed = (
        Head.read((strips / "model.safetensors").read_bytes()),
        bottleneck[0, 3:6].argmax(),
    )
    assert predicted(visitor) == f"{head.predict(bottleneck).item():z.1f}"
    wrong = next(level for level in (2, 0, 1) if level not in (believed, question["levels"][1]))
    bottleneck[0, 3:6] = np.eye(3)[wrong]
    assert predicted(visitor.send(check=f"1:{wrong}")) == (
        after := f"{head.predict(bottleneck).item():z.1f}"
    )
    assert visitor.send(check="1:0").status == 400  # the same attribute again
    assert predicted(visitor.send(check="4:-1")) == after and 'name="check"' not in visitor.html
    assert visitor.send(check="0:0").status == 400  # past the budget
    visitor.send()
    first, second, final = visitor.record.answers.order_by("move")
    assert (first.item, first.correct, second.answer) == (
        f"{question['item']}: digit2",
        False,
        "(can't tell)",
    )
    assert final.answer == after and final.error == pytest.approx(
        abs(float(after) - float(question["truth"]))
    )
    assert '"checks": 2, "cannot_tell": 1, "helpful": 0' in final.detail


def test_a_plain_variant_shows_no_aid_and_no_update(start):
    visitor = start()
    before = predicted(visitor)
    assert "Worth checking" not in visitor.html and "% sure" not in visitor.html
    assert (
        predicted(visitor.send(check="0:0").send(check="1:0")) == before
        and "Before your checks" in visitor.html
    )


def test_someone_who_corrects_like_the_oracle_has_the_oracles_curve(start):
    visitor = start("suggest-change", "uncertainty", questions=16)
    assert visitor.html.count("Worth checking") == 2 and visitor.html.count("% sure") == 6
    for _ in range(16):
        levels = place_of(visitor.token).step.question["levels"]
        for attribute in re.findall(r'value="(\d):-1"', visitor.html)[:2]:
            visitor.send(check=f"{attribute}:{levels[int(attribute)]}")
        visitor.send()
    details = reports.report(visitor.record.study).details
    curve, counts = details["curves"], details["corrections"].iloc[0]
    assert (
        curve["mean"].tolist() == pytest.approx(curve["oracle"].tolist())
        and curve["mean"][2] < curve["mean"][0]
    )
    assert counts["helpful"] >= 1 and (counts["harmful"], counts["checks"]) == (0, 32)


def test_a_questions_time_includes_its_checks(start):
    visitor = start(questions=2)
    for fields in [{"check": "0:0"}, {"check": "1:0"}, {}, {}]:
        Participant.objects.update(seen_at=F("seen_at") - timedelta(seconds=100))
        visitor.send(**fields)
    seconds = visitor.record.answers.order_by("move").values_list("seconds", flat=True)
    assert list(seconds) == pytest.approx([100, 100, 300, 100], abs=20)
