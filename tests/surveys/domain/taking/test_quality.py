"""What browsers report, the flags, and a participant's timeline."""

import json
import re
from datetime import timedelta

import pandas as pd
import pytest
from django.db import IntegrityError, transaction
from django.db.models import F

from explainers.common.errors import InputError
from surveys.domain.design import simulation
from surveys.domain.taking.flags import flags_of
from surveys.models import Participant, Trace
from tests.support import BLOCK, Visitor, client_for, download, make_study, spec_of

REPORT = {"page_seconds": 4.5, "times_left": 2, "seconds_away": 3, "pastes": 1}
REPORT |= {"pasted_characters": 90, "screen_width": 360, "screen_height": 700}
ESSAY = "The assistant was helpful, and its reasons were clear throughout."
RATINGS = [{"name": f"r{i}", "text": "Agree?", "type": "likert"} for i in range(8)]
COMMENT = {"name": "comment", "text": "Anything else?", "type": "text"}
ASKING = {"task": "questionnaire", "name": "after", "questions": [COMMENT, *RATINGS]}


def asking(project, **fields):
    return make_study(project, instructions="", variants={"all": []}, blocks=[ASKING], **fields)


def after(seconds):
    Participant.objects.update(seen_at=F("seen_at") - timedelta(seconds=seconds))


def answered(text="Fine", step=1, seconds=60, report=None):
    visitor = Visitor().agree()
    after(seconds)
    ratings = {f"q{i + 1}": i * step % 5 for i in range(8)}
    return visitor.send(q0=text, trace=json.dumps(report or {}), **ratings)


def flags(visitor):
    person = visitor.record
    return dict(flags_of(person.study, [person.pk])[person.pk])


def test_by_default_nothing_is_recorded_even_if_a_browser_sends_it(project):
    asking(project)
    assert "also reports" not in Visitor().html
    assert "trace.js" not in Visitor().agree().html
    assert not answered(report=REPORT).record.traces.exists()


def test_only_what_the_consent_page_lists_is_stored(project, owner):
    asking(project, record=["paste", "screen"], consent="Our own text.")
    consent = Visitor().html
    assert "how much text you paste" in consent
    assert "leave the page" not in consent
    person = answered(report=REPORT).record
    (row,) = pd.read_csv(download(owner, "pages.csv")).to_dict("records")
    stored = {name for name in REPORT if pd.notna(row[name])}
    assert stored == {"pastes", "pasted_characters", "screen_width", "screen_height"}
    assert "how much text you paste" in owner.get(f"/studies/pilot/participants/{person.pk}/").text


@pytest.mark.parametrize(
    "report", [[1], {"pastes": -1}, {"page_seconds": 1e400}, {"pastes": 2**70}]
)
def test_a_faulty_report_costs_no_answer(project, report):
    asking(project, record="all")
    person = answered(report=report).record
    assert person.answers.count() == 9
    assert not person.traces.exists()


def test_a_trace_is_never_changed_and_goes_with_an_erasure(project):
    asking(project, record="all")
    visitor = answered(report=REPORT)
    with pytest.raises(IntegrityError, match="never changed"), transaction.atomic():
        Trace.objects.update(pastes=0)
    visitor.withdraw()
    assert not Trace.objects.exists()


def test_an_ordinary_participant_has_no_flag(project):
    asking(project, record="all")
    answered("Fine")
    assert flags(answered("Fine", report={"pastes": 1, "pasted_characters": 9})) == {}
    assert flags(answered(ESSAY, report={"pastes": 0})) == {}


def test_each_flag_comes_with_its_evidence_and_excludes_nobody(project, owner):
    asking(project, record="all")
    first = answered(ESSAY, report={"pastes": 0})
    copier = answered(f" {ESSAY.upper()}", step=0, seconds=2, report=REPORT)
    found = flags(copier)
    assert found["straight_lining"] == "8 of 8 answers in a row are “1” (after)."
    assert found["impossible_speed"].startswith("A text of 66 characters came within 2.")
    assert found["repeated_text"].startswith(f"P{first.record.pk} wrote “the assistant")
    assert found["pasted"] == "90 characters were pasted, on 1 of 1 pages."
    assert flags(first) == {}
    assert list(flags(answered())) == ["no_script"]

    wide = pd.read_csv(download(owner, "wide.csv"), keep_default_na=False)
    assert wide["flags"].tolist() == ["", " ".join(found), "no_script"]
    assert set(wide["excluded"]) == {""}
    assert pd.read_csv(download(owner, "flags.csv"))["evidence"][:4].tolist() == [*found.values()]
    assert "repeated_text" in owner.get("/studies/pilot/participants/").text
    served = (
        client_for("owner")
        .get(f"/api/studies/pilot/participants/{copier.record.pk}/")
        .json()["flags"]
    )
    assert {flag["name"]: flag["evidence"] for flag in served} == found


@pytest.mark.parametrize(
    ("seconds", "left", "expected"),
    [(0, 0, {"impossible_speed"}), (5, 0, set()), (5, 1, {"left_tab"})],
)
def test_pace_and_leaving_the_tab_are_judged_over_all_pages(project, seconds, left, expected):
    make_study(project, record=["tab"], blocks=[BLOCK | {"questions": 6}])
    visitor = Visitor().agree()
    while visitor.is_answering:
        after(seconds)
        visitor.send(answer=0, trace=json.dumps({"times_left": left, "seconds_away": left}))
    assert set(flags(visitor)) == expected


def test_a_flag_that_the_plan_names_excludes_and_frees_the_place(project, owner):
    plan = {"exclude_flagged": ["straight_lining"]}
    asking(project, plan=plan, cohorts={"main": {"places": 1}})
    assert answered(step=0).record.exclusion == "flagged for straight_lining"
    answered(ESSAY, seconds=1)
    wide = pd.read_csv(download(owner, "wide.csv"), keep_default_na=False)
    assert wide["excluded"].tolist() == ["flagged for straight_lining", ""]


def test_a_copy_stays_flagged_when_its_first_author_withdraws(project):
    asking(project)
    first = answered(ESSAY)
    copier = answered(ESSAY)
    first.withdraw()
    assert flags(copier)["repeated_text"].startswith("Someone wrote")
    assert not first.record.said.exists()


def test_simulated_people_are_not_flagged_for_having_no_browser(project, owner):
    copy = simulation.simulate(asking(project, record="all"), 3, "test")
    assert b"no_script" not in download(owner, "flags.csv", copy.slug).read()


def test_a_plan_cannot_exclude_for_what_is_not_recorded():
    with pytest.raises(InputError, match="excludes for pasted, which needs paste"):
        spec_of(record=["time"], plan={"exclude_flagged": ["pasted"]})


def words_in(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def test_a_timeline_has_every_page_and_stage_as_it_was_shown(project, owner):
    decision = {"task": "decision", "items": "lsat", "questions": 2, "stages": ["alone", "advised"]}
    decision |= {"show": ["prediction"], "reveal": "click", "feedback": True}
    make_study(project, blocks=[decision, BLOCK, ASKING], record="all")
    visitor = Visitor().agree()
    seen = []
    while visitor.is_answering:
        seen.append(words_in(visitor.html.partition("<form")[2].partition("</form>")[0]))
        visitor.advance()
    address = f"/studies/pilot/participants/{visitor.record.pk}/timeline/"
    shown = owner.get(address).text.split('<fieldset class="card variant" disabled>')[1:]
    assert len(shown) == len(seen) > 12
    for page, then in zip(shown, seen, strict=True):
        assert then.partition("> ")[2] in words_in(page)

    Trace.objects.all().delete()
    assert "An earlier release stored this record" in owner.get(address).text
