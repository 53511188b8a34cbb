import copy
import re
from collections import Counter

import pytest
from django.test import Client

from surveys.domain.taking import routes
from surveys.models import Participant
from tests.support import BLOCK, Visitor, hidden_fields, make_study, revise, together
from tests.surveys.samples import THREE_VARIANTS


def test_looking_and_declining_are_counted_but_store_nobody(study):
    Visitor()
    assert "chose not to take part" in Visitor().send(decline=1).html
    study.refresh_from_db()
    assert study.visits == 2
    assert study.declined == 1
    assert not Participant.objects.exists()


def steps_of(person):
    positions = range(routes.length(person.route))
    return tuple(routes.trial_at(person.route, position).step for position in positions)


def cell_of(person):
    """Their variant, their first block and their question set."""
    steps = steps_of(person)
    question_set = re.search(r"/q(\d)", " ".join(steps))[1]
    return f"{person.variant} {steps[1]} {question_set}"


def test_assignment_fills_variants_sets_and_orders_evenly_and_at_random(project):
    make_study(project, question_sets=2, counterbalance=True, blocks=[BLOCK, BLOCK])
    people = [Visitor().agree().record for _ in range(32)]
    for first, second in zip(people[::2], people[1::2], strict=True):
        assert first.variant != second.variant
    assert len({first.variant for first in people[::2]}) == 2
    assert list(Counter(map(cell_of, people)).values()) == [4] * 8
    assert len(set(map(steps_of, people))) > 20


def test_a_new_variant_gets_its_share_and_no_more(study):
    for _ in range(8):
        Visitor().agree()
    revise(study, variants=THREE_VARIANTS)
    later = Counter(Visitor().agree().record.variant for _ in range(6))
    assert later == {"labels": 2, "clue": 2, "near": 2}


def test_agreeing_in_two_tabs_is_one_person(study):
    visitor = Visitor()
    tab = copy.copy(visitor)
    assert visitor.agree().token == tab.agree().token
    assert Participant.objects.count() == 1


def test_a_double_click_is_one_person_even_without_cookies(study):
    form = hidden_fields(Visitor().html) | {"agree": 1}
    first = Client().post("/s/pilot/", form)
    second = Client().post("/s/pilot/", form)
    assert first.url == second.url


@pytest.mark.django_db(transaction=True)
def test_a_crowd_gets_no_more_than_the_last_places(project):
    make_study(project, cohorts={"main": {"places": 4}})
    crowd = together(*(Visitor().agree for _ in range(12)))
    variants = Counter(Participant.objects.values_list("variant", flat=True))
    assert variants == {"labels": 2, "clue": 2}
    assert sum("All places" in visitor.html for visitor in crowd) == 8
