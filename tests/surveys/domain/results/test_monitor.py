from surveys.domain.design import studies
from surveys.domain.results import monitor
from tests.support import Visitor, make_study, revise
from tests.surveys.samples import THREE_VARIANTS, add_finishers


def overview():
    return monitor.overview(studies.find("pilot"))


def test_it_counts_what_happened(study):
    Visitor().agree()
    Visitor().agree().advance(steps=3)
    Visitor().agree().finish()
    live = overview()
    assert live["visits"] == 3
    assert live["consented"] == 3
    assert live["finished"] == 1
    assert live["unfinished"] == [
        {"page": 1, "block": "instructions", "participants": 1},
        {"page": 4, "block": "lsat aleatoric", "participants": 1},
    ]


def places_of_the_groups():
    return sorted(group["places"] for group in overview()["groups"])


def test_the_groups_places_add_up_to_the_cohorts(project):
    study = make_study(project, cohorts={"main": {"places": 7}})
    assert places_of_the_groups() == [3, 4]
    add_finishers(4)
    revise(study, variants=THREE_VARIANTS)
    assert places_of_the_groups() == [1, 3, 3]


def test_declining_counts_people_and_not_clicks(study):
    twice = Visitor()
    changes_mind = Visitor()
    for visitor in [twice, twice, changes_mind]:
        visitor.open("/s/pilot/").send(decline=1)
    changes_mind.open("/s/pilot/").agree()
    assert overview()["declined"] == 1
