"""What the tests share that drive a study in random order, and check it after every step."""

import itertools
from dataclasses import dataclass

from django.db import connection
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from surveys.models import Participant
from tests.support import BLOCK, Visitor, download, files_holding

SERIAL = itertools.count()
ANYONE = st.integers(0, 30)
SHORT = BLOCK | {"questions": 2}


def run(machine, examples, steps):
    options = settings(max_examples=examples, stateful_step_count=steps, phases=[Phase.generate])
    run_state_machine_as_test(machine, settings=options)


@dataclass
class Person:
    """What the test itself knows of someone."""

    visitor: Visitor
    name: str
    record: Participant
    finished: bool = False
    careless: bool = False
    idle: bool = False
    excluded: bool = False
    erased: bool = False
    status: str | None = None  # on Prolific, once their submission is returned or rejected

    @property
    def counts(self):
        return not (self.careless or self.excluded or self.erased)

    @property
    def fills_a_place(self):
        return self.counts and (self.finished or not self.idle)


class Life(RuleBasedStateMachine):
    """A study's people, and what must hold once one is erased."""

    def __init__(self, project, owner, seen):
        super().__init__()
        self.project = project
        self.owner = owner
        self.seen = seen
        self.slug = f"life{next(SERIAL)}"
        self.people = []

    def pick(self, number):
        return self.people[number % len(self.people)]

    def admit(self, parameter):
        name = f"person{next(SERIAL)}x"
        visitor = Visitor(f"/s/{self.slug}/?{parameter}={name}")
        if "I agree" not in visitor.html:
            return None
        visitor.agree().advance().send(q0=f"typed by {name}")
        self.people.append(Person(visitor, name, visitor.record))
        return self.people[-1]

    @precondition(lambda self: self.people)
    @rule(number=ANYONE, own_wish=st.booleans())
    def erase(self, number, own_wish):
        person = self.pick(number)
        if own_wish:
            person.visitor.client.post(f"/p/{person.record.token}/withdraw/")
        else:
            self.owner.post(self.page_of(person), {"action": "erase"})
        person.erased = True
        self.seen["erasures"] += 1
        assert person.name.encode() not in download(self.owner, "wide.csv?ids", self.slug).read()

    def page_of(self, person):
        return f"/studies/{self.slug}/participants/{person.record.pk}/"

    @invariant()
    def nothing_of_an_erased_person_remains(self):
        erased = [person for person in self.people if person.erased]
        traces = [text for person in erased for text in (person.name, person.record.code)]
        if traces and connection.vendor == "sqlite":
            assert not files_holding(*traces)
        assert not [person for person in erased if person.record.answers.exists()]
