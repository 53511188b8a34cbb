"""A study, driven in random order and checked after every step."""

import io
from collections import Counter
from datetime import timedelta

import pandas as pd
import pytest
from django.db.models import F
from hypothesis import strategies as st
from hypothesis.stateful import (
    initialize,
    invariant,
    precondition,
    rule,
)

from surveys.domain.design import studies
from surveys.domain.results import downloads, monitor
from surveys.domain.taking import survey
from tests.support import Visitor, make_study, revise
from tests.surveys.domain.lives import ANYONE, SHORT, Life, run
from tests.surveys.samples import NOTES

pytestmark = pytest.mark.django_db(transaction=True)
EXTRA_VARIANTS = [{"near": ["nearest"]}, {}]
ARRIVALS = st.lists(st.sampled_from(["finishes", "careless", "stays"]), min_size=2, max_size=4)


class StudyLife(Life):
    @initialize(places=st.sampled_from([4, 3, 2]), finishers=st.sampled_from([4, 2, 0]))
    def open(self, places, finishers):
        self.places = places
        self.status = "open"
        self.declined = 0
        self.was_full = False
        self.extended = False
        self.replacing = False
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
        if way == "stays" or person.finished or person.erased:
            return
        if way == "careless":
            person.visitor.finish_carelessly()
            person.careless = True
        else:
            person.visitor.finish()
        person.finished = True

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
        person = self.pick(number)
        named = self.pick(about)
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
        for group in live["groups"]:
            assert sum(group["standings"].values()) == group["consented"]
        assert live["consented"] == len(self.people)
        assert live["declined"] == self.declined

    @invariant()
    def the_export_agrees(self):
        complete = sum(person.counts and person.finished for person in self.people)
        self.was_full |= complete >= self.places
        file = io.BytesIO()
        downloads.write(self.study, "wide.csv", file)
        table = pd.read_csv(io.BytesIO(file.getvalue()), keep_default_na=False)
        assert (table["excluded"] == "").sum() == complete
        short = self.status != "closed" and complete < self.places
        test_stands = self.was_full and not (self.replacing or self.extended)
        assert (table["recruiting"] == (short and not test_stands)).all()
        assert ((table["stopping"] == "extended") == self.extended).all()
        closed_early = self.status == "closed" and not self.was_full
        assert ((table["stopping"] == "early") == closed_early).all()


def test_places_and_exports_stay_right_whatever_happens_to_a_study(project, owner):
    seen = Counter()
    run(lambda: StudyLife(project, owner, seen), examples=12, steps=25)
    assert all(seen[event] for event in ["admitted", "turned away", "erasures"]), seen
