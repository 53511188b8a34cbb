"""Restores a backup that release 0.1.0 made of five studies, which scripts took.

concepts: two people took 10 s and 1 s a tap, with two checks a question. The plan asks for 20 s.
people: id-kept and id-erased came from a panel and were excluded; one more used a shared device.
changed: it filled its two places, lost the variant `clue`, and got it back with another method,
and with two more places.
short: two finished, but one was excluded first. Then its two places were raised.
screened: someone was screened out on the last page, withdrew, and was excluded after that.

Restoring takes seconds, so each test checks several of the upgrade's effects.
"""

import json
import zipfile

import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from surveys.domain.taking import scrubbing
from surveys.models import Answer, AuditEntry, Invitation, Participant, Project, Role, Study
from tests.support import ROOT, Visitor, cli, client_for, download, files_holding

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def analyst():
    cli("restore", ROOT / "tests/fixtures/release-0.1.0-backup.zip")
    user = User.objects.create_user("analyst")
    Project.objects.get().memberships.create(user=user, role=Role.ANALYST)
    return client_for("analyst")


def test_results_are_put_right(analyst):
    concepts = Answer.objects.filter(participant__study__slug="concepts", role="question")
    seconds = concepts.order_by("pk").values_list("seconds", flat=True)
    assert list(seconds) == pytest.approx([30, 30, 3, 3], abs=0.1)
    people = Participant.objects.filter(study__slug="concepts")
    assert [person.plan_exclusion for person in people] == ["", "too fast"]

    report = json.load(download(analyst, "report.json", "changed"))
    variants = ["labels", "clue", "clue (from version 3)"]
    assert [row["variant"] for row in report["flow"]] == variants
    assert report["stopping"] == "extended"
    assert not Study.objects.get(slug="short").extended
    stimuli = pd.read_csv(download(analyst, "stimuli.csv", "changed"))
    assert list(stimuli["variant"].unique()) == variants


def test_people_are_protected_and_still_recognised(analyst):
    assert Visitor("/s/people/?id=id-erased").status == 403
    assert Visitor("/s/people/?id=new").status == 200
    assert set(AuditEntry.objects.values_list("reason", flat=True)) == {"", "reason about id-kept"}
    assert "reason about" not in analyst.get("/studies/people/log/").text
    assert Participant.objects.get(cohort="lab").seat == "shared"
    screened = Participant.objects.get(study__slug="screened")
    assert screened.ended_as == ""
    assert screened.excluded == ""
    assert Invitation.objects.get().expires_at < timezone.now()

    package = zipfile.ZipFile(download(analyst, "package.zip", "people"))
    assert not [name for name in package.namelist() if b"OURCODE" in package.read(name)]
    assert b"hashed together with its completion codes" in package.read("README.md")
    if connection.vendor == "sqlite":
        scrubbing.scrub()
        assert not files_holding("reason about id-erased")
