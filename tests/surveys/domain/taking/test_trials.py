"""The trial is the unit: nothing asks a participant for "their" variant."""

import pandas as pd
import pytest

from surveys.domain.taking import routes
from surveys.models import Participant
from tests.support import BLOCK, Visitor, client_for, download, make_study

CHANGE = "If this were changed"
ALTERNATING = ["labels", "clue", "labels", "clue"]


@pytest.fixture
def visitor(project):
    """At the first of four questions, whose variants alternate."""
    make_study(project, blocks=[BLOCK | {"confidence": True}])
    visitor = Visitor().agree().advance(steps=2)
    steps = [routes.trial_at(visitor.record.route, position).step for position in range(6)]
    route = list(map(routes.Trial, steps, ["labels", "labels", *ALTERNATING]))
    Participant.objects.update(route=routes.written(route))
    return visitor.open(visitor.address)


def test_allocation_gives_every_step_the_assigned_variant(study):
    person = Visitor().agree().record
    trials = [routes.trial_at(person.route, i) for i in range(routes.length(person.route))]
    assert [trial.variant for trial in trials] == [person.variant] * 6


def test_each_page_shows_its_own_trials_variant(visitor):
    explained = []
    for _ in ALTERNATING:
        explained.append(CHANGE in visitor.html)
        visitor.advance()
    assert explained == [False, True, False, True]


def test_an_answer_stores_its_variant_measure_and_value(visitor):
    visitor.send(answer=0, confidence=4).send(answer=1, confidence=0)
    stored = visitor.record.answers.order_by("pk").values_list("variant", "measure", "value")
    assert list(stored) == [
        ("labels", "answer", "certain"),
        ("labels", "confidence", "5"),
        ("clue", "answer", "uncertain"),
        ("clue", "confidence", "1"),
    ]


def test_the_export_has_a_row_for_each_trial_in_its_own_variant(visitor, owner):
    for rating in range(4):
        visitor.send(answer=0, confidence=rating)
    table = pd.read_csv(download(owner, "long.csv"))
    assert table["variant"].tolist() == ALTERNATING
    assert table["variant_order"].tolist() == [1, 2, 1, 2]
    assert table["confidence"].tolist() == [1, 2, 3, 4]


def test_the_api_gives_a_trials_measures_together(visitor):
    visitor.send(answer=0, confidence=2)
    person = client_for("analyst").get(f"/api/studies/pilot/participants/{visitor.record.pk}/")
    (trial,) = person.json()["answers"]
    assert (trial["variant"], trial["answer"], trial["confidence"]) == ("labels", "certain", 3)
