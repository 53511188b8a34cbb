"""A Prolific cohort, driven in random order and checked after every step."""

import itertools
from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F
from hypothesis import strategies as st
from hypothesis.stateful import (
    initialize,
    invariant,
    rule,
)

from surveys.domain.recruiting.prolific import set_token
from surveys.models import Bonus, Participant
from tests.support import Visitor, make_study
from tests.surveys.domain.lives import ANYONE, SERIAL, SHORT, Life, run
from tests.surveys.domain.recruiting.paying import DRAFT, form_with, go_back
from tests.surveys.prolific_stand_in import STUDY, TOKEN
from tests.surveys.samples import NOTES

pytestmark = pytest.mark.django_db(transaction=True)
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
        self.prolific = prolific
        self.pages = []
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
        holding = [known for known in self.people if not (known.erased or known.status)]
        person = self.admit("PROLIFIC_PID")
        assert bool(person) == (len(holding) < 4)
        if person:
            person.finished = way != "stays"
            visitor = person.visitor.finish() if person.finished else person.visitor
            visitor.submission = {} if way == "forged" else self.prolific.begin(person.name)
            if way == "finishes":
                go_back(self.prolific, visitor)

    @rule(number=ANYONE, status=st.sampled_from(["RETURNED", "REJECTED"]))
    def give_up(self, number, status):
        person = self.pick(number)
        if person.visitor.submission.get("status") in ("ACTIVE", "AWAITING REVIEW"):
            person.visitor.submission["status"] = status
            person.status = status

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
        self.claim_that_nothing_was_paid(None)
        self.press("pay")
        self.an_hour_passes()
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
        approvals = len(self.prolific.approvals)
        batches = len(self.prolific.batches)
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
            assert due[name]
            assert amount == "0.50"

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


def test_all_who_are_due_are_paid_once_however_calls_fail(project, owner, prolific):
    set_token(project, TOKEN)
    seen = Counter()
    run(lambda: Cohort(project, owner, seen, prolific), examples=12, steps=20)
    assert all(seen[event] for event in ["failing calls", "erasures"]), seen
