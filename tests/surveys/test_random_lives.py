"""Studies and Prolific cohorts, driven in random order and checked after every step."""

import io
import itertools
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

import pandas as pd
import pytest
from django.db import connection
from django.db.models import F
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from surveys.domain.design import studies
from surveys.domain.results import downloads, monitor
from surveys.domain.taking import survey
from surveys.models import Bonus, Participant
from tests.support import BLOCK, Visitor, download, files_holding, make_study, revise
from tests.surveys.prolific_stand_in import STUDY, TOKEN
from tests.surveys.test_payments import DRAFT, form_with, go_back
from tests.surveys.test_privacy import NOTES

pytestmark = pytest.mark.django_db(transaction=True)
SERIAL = itertools.count()
ANYONE = st.integers(0, 30)
SHORT = BLOCK | {"questions": 2}
EXTRA_VARIANTS = [{"near": ["nearest"]}, {}]
ARRIVALS = st.lists(st.sampled_from(["finishes", "careless", "stays"]), min_size=2, max_size=4)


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

    @property
    def counts(self):
        return not (self.careless or self.excluded or self.erased)

    @property
    def fills_a_place(self):
        return self.counts and (self.finished or not self.idle)


class Life(RuleBasedStateMachine):
    """What both machines share: people, and what must hold once one is erased."""

    def __init__(self, project, owner, seen):
        super().__init__()
        self.project, self.owner, self.seen = project, owner, seen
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


class StudyLife(Life):
    @initialize(places=st.sampled_from([4, 3, 2]), finishers=st.sampled_from([4, 2, 0]))
    def open(self, places, finishers):
        self.places, self.status, self.declined = places, "open", 0
        self.was_full = self.extended = self.replacing = False
        blocks = [NOTES, SHORT | {"attention": 1}]
        self.study = make_study(self.project, slug=self.slug, cohorts=self.cohorts, blocks=blocks)
        self.arrive(["finishes"] * finishers)

    @property
    def cohorts(self):
        return {"main": {"recruit": "panel", "places": self.places}}

    @rule(ways=ARRIVALS)
    def arrive(self, ways):
        for way in ways:
            filling = [person for person in self.people if person.fills_a_place]
            person = self.admit("id")
            assert bool(person) == (self.status == "open" and len(filling) < self.places)
            self.seen["admitted" if person else "turned away"] += 1
            if person:
                self.replacing |= self.was_full
                record = person.record
                peers = [p.record for p in filling if p.record.version_id == record.version_id]
                sizes = Counter(peer.variant for peer in peers)
                variants = survey.survey_of(record.version_id).spec.variants
                assert sizes[record.variant] == min(sizes[name] for name in variants)
                self.go_on(person, way)

    def go_on(self, person, way):
        if way != "stays" and not (person.finished or person.erased):
            (person.visitor.finish if way == "finishes" else person.visitor.finish_carelessly)()
            person.finished, person.careless = True, way == "careless"

    @precondition(lambda self: self.people)
    @rule(number=ANYONE)
    def finish(self, number):
        self.go_on(self.pick(number), "finishes")

    @rule(clicks=st.integers(1, 2))
    def decline(self, clicks):
        visitor = Visitor(f"/s/{self.slug}/?id=no")
        if "I agree" in visitor.html:
            for _ in range(clicks):
                visitor.open(visitor.link).send(decline=1)
            self.declined += 1

    @rule()
    def hours_pass(self):
        self.study.participants.update(seen_at=F("seen_at") - timedelta(hours=2))
        for person in self.people:
            person.idle = True

    @precondition(lambda self: self.people)
    @rule(number=ANYONE, about=ANYONE)
    def exclude_or_restore(self, number, about):
        person, named = self.pick(number), self.pick(about)
        reason = "no name" if named.erased else f"knows {named.name}"
        action = "restore" if person.excluded else "exclude"
        page = self.owner.post(
            self.page_of(person), {"action": action, "reason": reason}, follow=True
        )
        if "second final test" in page.text:
            assert self.replacing
        else:
            person.excluded = not person.excluded

    @precondition(lambda self: self.status != "closed")
    @rule(more=st.sampled_from([4, 1, -1]), extra=st.sampled_from(EXTRA_VARIANTS), ways=ARRIVALS)
    def open_a_new_version(self, more, extra, ways):
        if self.places + more > 0:
            self.extended |= self.was_full and more > 0
            self.places += more
            variants = {"labels": [], "clue": ["clue"]} | extra
            revise(self.study, cohorts=self.cohorts, variants=variants)
            self.arrive(ways)

    @rule(action=st.sampled_from(["pause", "resume", "resume", "resume", "resume", "close"]))
    def change_status(self, action):
        self.owner.post(f"/studies/{self.slug}/act/", {"action": action})
        if self.status != "closed":
            self.status = {"pause": "paused", "resume": "open", "close": "closed"}[action]

    @invariant()
    def places_add_up(self):
        live = monitor.overview(studies.find(self.slug))
        filled = sum(person.fills_a_place for person in self.people)
        assert sum(group["filled"] for group in live["groups"]) == filled
        assert sum(group["places"] for group in live["groups"]) == max(filled, self.places)
        assert all(sum(g["standings"].values()) == g["consented"] for g in live["groups"])
        assert (live["consented"], live["declined"]) == (len(self.people), self.declined)

    @invariant()
    def the_export_agrees(self):
        complete = sum(person.counts and person.finished for person in self.people)
        self.was_full |= complete >= self.places
        file = io.BytesIO()
        downloads.write(self.study, "wide.csv", file, "test")
        table = pd.read_csv(io.BytesIO(file.getvalue()), keep_default_na=False)
        assert (table["excluded"] == "").sum() == complete
        short = self.status != "closed" and complete < self.places
        test_stands = self.was_full and not (self.replacing or self.extended)
        assert (table["recruiting"] == (short and not test_stands)).all()
        assert ((table["stopping"] == "extended") == self.extended).all()
        closed_early = self.status == "closed" and not self.was_full
        assert ((table["stopping"] == "early") == closed_early).all()


def test_a_studys_life(project, owner):
    seen = Counter()
    run(lambda: StudyLife(project, owner, seen), examples=12, steps=25)
    assert all(seen[event] for event in ["admitted", "turned away", "erasures"]), seen


FAULTS = st.sampled_from(["lost", None, "dropped", "refused"])
CALLS = {
    "approve": ["bulk-approve", "bulk-approve", "submissions/"],
    "pay": ["/pay/", "/pay/", "/pay/", "bonus-payments/"],
    "unpaid": ["submissions/"],
}


class Cohort(Life):
    """An owner presses any button, on any page seen so far, while Prolific lags and fails."""

    def __init__(self, project, owner, seen, prolific):
        super().__init__(project, owner, seen)
        self.prolific, self.pages = prolific, []
        self.address = f"/studies/{self.slug}/recruit/main/prolific/?rate=0.25"

    @initialize()
    def publish(self):
        self.prolific.reset()
        self.prolific.lagging = True
        cohorts = {"main": {"recruit": "prolific", "places": 4}}
        make_study(self.project, slug=self.slug, cohorts=cohorts, blocks=[NOTES, SHORT])
        self.owner.post(self.address, DRAFT)
        self.arrive("finishes")

    @rule(way=st.sampled_from(["finishes"] * 4 + ["stays", "declines", "forged"]))
    def arrive(self, way):
        """A forged link has an id that Prolific never sent."""
        if way == "declines":
            visitor = Visitor(f"/s/{self.slug}/?PROLIFIC_PID=declines").send(decline=1)
            visitor.submission = self.prolific.begin("declines")
            go_back(self.prolific, visitor)
            return
        holding = [
            p for p in self.people if not p.erased and p.status not in ("RETURNED", "REJECTED")
        ]
        person = self.admit("PROLIFIC_PID")
        assert bool(person) == (len(holding) < 4)
        if person:
            person.status = None
            person.finished = way != "stays"
            visitor = person.visitor.finish() if person.finished else person.visitor
            visitor.submission = {} if way == "forged" else self.prolific.begin(person.name)
            if way == "finishes":
                go_back(self.prolific, visitor)

    @rule(number=ANYONE, status=st.sampled_from(["RETURNED", "REJECTED"]))
    def give_up(self, number, status):
        person = self.pick(number)
        if person.visitor.submission.get("status") in ("ACTIVE", "AWAITING REVIEW"):
            person.visitor.submission["status"] = person.status = status

    @rule(detour=st.sampled_from([{"action": "unlink"}, {"action": "link", "remote": "other"}]))
    def link_wrongly_and_back(self, detour):
        self.prolific.studies["other"] = {"reward": 900}
        self.owner.post(self.address, detour)
        self.press("pay")
        self.owner.post(self.address, {"action": "link", "remote": STUDY})

    @rule()
    def a_stranger_enters_the_code(self):
        self.prolific.begin(f"stranger{next(SERIAL)}", "AWAITING REVIEW")

    @rule(reward=st.sampled_from([115, 300]))
    def change_the_reward(self, reward):
        self.prolific.studies[STUDY]["reward"] = reward

    @rule()
    def an_hour_passes(self):
        self.prolific.catch_up()
        Bonus.objects.update(created_at=F("created_at") - timedelta(hours=1))
        Participant.objects.update(approved_at=F("approved_at") - timedelta(hours=1))

    @rule(fault=FAULTS, call=ANYONE, age=st.sampled_from([1, 1, 1, 2, 3]))
    def approve(self, fault, call, age):
        self.press("approve", fault, call, age)
        self.press("approve")

    @rule(fault=FAULTS, call=ANYONE, age=st.sampled_from([1, 1, 1, 2, 3]))
    def pay_and_doubt_it(self, fault, call, age):
        self.arrive("finishes")
        self.press("pay", fault, call, age)
        for wait in [lambda: None, self.an_hour_passes]:
            wait()
            self.claim_that_nothing_was_paid(None)
            self.press("pay")

    @rule(fault=FAULTS)
    def claim_that_nothing_was_paid(self, fault):
        self.prolific.faults = {"submissions/": fault}
        for batch in range(len(self.prolific.batches)):
            self.owner.post(self.address, {"action": "unpaid", "batch": f"batch{batch}"})
        self.prolific.faults = {}

    def press(self, action, fault=None, call=0, age=1):
        self.pages.append(self.owner.get(self.address).text)
        page = self.pages[-min(age, len(self.pages))]
        approvals, batches = len(self.prolific.approvals), len(self.prolific.batches)
        self.prolific.faults = {CALLS[action][call % len(CALLS[action])]: fault}
        self.owner.post(self.address, form_with(page, action))
        self.prolific.faults = {}
        self.seen["failing calls"] += bool(fault)

        due = {p.name: p.visitor.submission for p in self.people if p.finished and not p.status}
        ordered = self.prolific.approvals[approvals:]
        assert set(ordered) <= {submission.get("id") for submission in due.values()}
        if ordered:
            total = len(ordered) * self.prolific.studies[STUDY]["reward"] / 100
            assert f"Approve and pay {total:.2f}" in page
        for line in itertools.chain(*self.prolific.batches[batches:]):
            name, amount = line.split(",")
            assert (bool(due[name]), amount) == (True, "0.50")

    @invariant()
    def nobody_is_paid_twice(self):
        assert len(set(self.prolific.approvals)) == len(self.prolific.approvals)
        assert len(set(self.prolific.ordered)) == len(self.prolific.ordered)

    @rule()
    def settle_up(self):
        """Once Prolific behaves, all that is due can be paid."""
        self.an_hour_passes()
        self.claim_that_nothing_was_paid(None)
        self.press("approve")
        self.press("pay")
        self.prolific.catch_up()
        due = [p for p in self.people if p.finished and p.visitor.submission and not p.status]
        assert {name for name, _ in self.prolific.rewards} == {person.name for person in due}
        assert {f"{p.name},0.50" for p in due if not p.erased} <= set(self.prolific.paid)
        awaiting = [s for s in self.prolific.submissions if s["status"] == "AWAITING REVIEW"]
        page = self.owner.get(self.address).text
        for submission in awaiting:  # Prolific would pay these by itself
            assert submission["participant_id"].startswith("stranger")
            assert submission["participant_id"] in page


def test_a_prolific_cohort_with_failing_calls(project, owner, prolific):
    prolific.set_token(project, TOKEN)
    seen = Counter()
    run(lambda: Cohort(project, owner, seen, prolific), examples=12, steps=20)
    assert all(seen[event] for event in ["failing calls", "erasures"]), seen
