"""A study that release 0.1.0 opened, with scripted people stopped on every page of it.

It has all four task types, a comprehension check, practice, attention checks and confidence. The
folder holds its backup, and what that release exported once the same script had finished.
"""

import re

import pandas as pd
import pytest
from django.test import Client

from surveys.models import Participant
from tests.support import ROOT, cli, hidden_fields

FOLDER = ROOT / "tests/fixtures/release-0.1.0-halfway"
TIMES = ["seconds", "minutes"]  # they finish years later

pytestmark = pytest.mark.django_db(transaction=True)


def form_for(html):
    """Depends on the page alone, so that both releases get the same entries."""
    form = hidden_fields(html)
    move = int(form["move"])
    is_second_try = "Tries left" in html
    form |= {"answer": move % 2, "confidence": move % 5, "q0": int(is_second_try), "q1": 3}
    checks = re.findall(r'name="check" value="(.*?)"', html)
    if checks:
        form["check"] = checks[move % len(checks)]
    return form


def finish(address):
    client = Client()
    page = client.get(address)
    while 'name="move"' in page.text:
        page = client.post(address, form_for(page.text), follow=True)


def test_people_who_were_halfway_finish_with_the_same_exports(tmp_path):
    cli("restore", FOLDER / "backup.zip")
    unfinished = Participant.objects.filter(state="active")
    assert unfinished.count() > 15
    for person in unfinished:
        finish(person.get_absolute_url())

    for table in ["long", "events", "wide"]:
        cli(
            "study",
            "export",
            "halfway",
            "--table",
            table,
            "--recruiter-ids",
            "--out",
            tmp_path / "now.csv",
        )
        then = pd.read_csv(FOLDER / f"{table}.csv.gz", dtype=str).drop(
            columns=TIMES, errors="ignore"
        )
        now = pd.read_csv(tmp_path / "now.csv", dtype=str)
        pd.testing.assert_frame_equal(now[then.columns], then, obj=table)
