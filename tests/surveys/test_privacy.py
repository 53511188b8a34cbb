import hashlib
import re
import threading
import zipfile
from contextlib import contextmanager

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.test import Client

from surveys import models
from surveys.domain import backup
from surveys.domain.accounts import members
from surveys.domain.taking import identities, participants, scrubbing
from surveys.models import Answer, Participant, Role
from tests.support import (
    BLOCK,
    PASSWORD,
    Visitor,
    cli,
    client_for,
    download,
    files_holding,
    make_study,
)

NOTES = {"task": "questionnaire", "questions": [{"name": "notes", "text": "?", "type": "text"}]}
PANEL = {"main": {"recruit": "panel"}}
committing = pytest.mark.django_db(transaction=True)


@pytest.fixture
def sqlite():
    if connection.vendor != "sqlite":
        pytest.skip("a database server keeps its own files")


@pytest.fixture
def writer(project, request):
    """Someone from a panel who typed a text. Both are unique to the test."""
    make_study(project, cohorts=PANEL, blocks=[NOTES, BLOCK])
    mark = hashlib.sha1(request.node.name.encode()).hexdigest()[:8]
    visitor = Visitor(f"/s/pilot/?id=id-{mark}").agree().advance().send(q0=f"text-{mark}").finish()
    visitor.secrets = [f"id-{mark}", f"text-{mark}", visitor.record.code]
    return visitor


def withdraw(visitor):
    return visitor.open(f"/p/{visitor.token}/withdraw/").send()


@contextmanager
def meanwhile(holding):
    """Another connection stays inside `holding` for as long as the block runs."""
    inside, done = threading.Event(), threading.Event()

    def hold():
        with holding():
            Participant.objects.count()
            inside.set()
            done.wait()
        connection.close()

    thread = threading.Thread(target=hold)
    thread.start()
    inside.wait()
    try:
        yield
    finally:
        done.set()
        thread.join()


def all_that_is_shown(client, number):
    pages = ["", "design/study.yaml", "log/", "participants/", f"participants/{number}/"]
    routes = ["", "audit/", "participants/", f"participants/{number}/"]
    addresses = [f"/studies/pilot/{page}" for page in pages]
    addresses += ["/api/studies/", *(f"/api/studies/pilot/{route}" for route in routes)]
    texts = [client.get(address).getvalue() for address in addresses]
    texts += [download(client, f"{name}.csv").read() for name in ["long", "wide", "events"]]
    package = zipfile.ZipFile(download(client, "package.zip"))
    texts += map(package.read, package.namelist())
    return b"".join(texts).decode(errors="ignore")


@committing
def test_a_withdrawal_leaves_nothing_in_any_file_or_export(writer, sqlite):
    owner, number = client_for("owner"), writer.record.pk
    assert writer.secrets[1] in all_that_is_shown(owner, number)
    assert files_holding(*writer.secrets)
    withdraw(writer)
    assert not files_holding(*writer.secrets)
    shown = all_that_is_shown(owner, number)
    assert not [secret for secret in writer.secrets if secret in shown]


@committing
def test_bytes_that_sqlite_left_behind_in_moving_a_row_go_too(writer, sqlite):
    """In use that befalls about one row in a thousand. Here a stray copy is made on purpose."""
    notes = Answer.objects.filter(item="notes")
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA secure_delete = OFF")
        notes.update(answer=writer.secrets[1] * 10_000)
        notes.update(answer=writer.secrets[1])
        cursor.execute("PRAGMA secure_delete = ON")
    withdraw(writer)
    assert not files_holding(*writer.secrets)


@committing
def test_a_withdrawal_during_a_backup_is_scrubbed_after_it(writer, sqlite):
    with meanwhile(backup.snapshot):
        assert "have been deleted" in withdraw(writer).html
        assert files_holding(*writer.secrets)
    scrubbing.scrub()
    assert not files_holding(*writer.secrets)


@committing
def test_a_large_file_is_rewritten_only_when_nobody_is_answering(writer, sqlite, monkeypatch):
    monkeypatch.setattr(scrubbing, "SMALL", 0)
    withdraw(writer)
    assert models.Scrub.objects.exists()
    Participant.objects.update(seen_at="2020-01-01T00:00Z")
    scrubbing.scrub()
    assert not models.Scrub.objects.exists()


@committing
def test_withdrawing_while_the_database_is_locked_can_be_tried_again(writer, sqlite):
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout = 50")
    with meanwhile(transaction.atomic):
        assert withdraw(writer).status == 503
    assert '<form method="post">' in writer.html
    assert "have been deleted" in writer.send().html


def test_an_erased_id_cannot_be_confirmed_from_the_database(writer):
    withdraw(writer)
    stored = str(Participant.objects.values().get())
    for text in [writer.secrets[0], f"panel {writer.secrets[0]}"]:
        assert hashlib.sha256(text.encode()).hexdigest() not in stored
    assert Visitor(writer.link).status == 403


def test_analysts_get_neither_reasons_nor_completion_codes(project):
    panel = {"recruit": "panel", "codes": {"screened_out": "OURCODE"}}
    study = make_study(
        project, cohorts={"main": panel | {"return_url": "https://p.example/SECRET"}}
    )
    person = Visitor("/s/pilot/?id=7").agree().finish().record
    participants.set_exclusion(person, True, "a named friend", "editor")
    private = [person.code, "OURCODE", "SECRET", "a named friend"]
    for_editors = all_that_is_shown(client_for("editor"), person.pk)
    assert all(text in for_editors for text in private)
    analyst = client_for("analyst")
    assert not [text for text in private if text in all_that_is_shown(analyst, person.pk)]
    assert "Nobody matches" in analyst.get(f"/studies/pilot/participants/?q={person.code}").text
    frozen = zipfile.ZipFile(download(analyst, "package.zip")).read("version-1/frozen.json")
    assert hashlib.sha256(frozen).hexdigest() == study.current.digest
    assert person.code.encode() in download(client_for("owner"), "wide.csv?ids").read()


def test_erasure_takes_the_reasons_and_other_mentions_with_it(writer):
    owner, person = client_for("owner"), writer.record
    other = Visitor("/s/pilot/?id=other").agree().record
    participants.set_exclusion(person, True, "wrote to us by name", "editor")
    participants.set_exclusion(other, True, f"lives with {writer.secrets[0]}", "editor")
    owner.post(f"/studies/pilot/participants/{person.pk}/", {"action": "erase"})
    shown = all_that_is_shown(owner, other.pk)
    assert "wrote to us" not in shown
    assert writer.secrets[0] not in shown
    assert "lives with" in shown
    again = {"action": "exclude", "reason": "a name"}
    page = owner.post(f"/studies/pilot/participants/{person.pk}/", again, follow=True)
    assert "left out already" in page.text


@pytest.mark.parametrize("change", ["removed", "demoted", "deactivated"])
def test_an_invitation_ends_with_its_makers_ownership(project, owner, change):
    page = owner.post(project.get_absolute_url(), {"action": "invite", "role": Role.OWNER}).text
    link = re.search(r"/invitations/\w+/", page)[0]
    project.memberships.filter(user__username="editor").update(role=Role.OWNER)
    membership = project.memberships.get(user__username="owner")
    if change == "deactivated":
        User.objects.filter(username="owner").update(is_active=False)
    else:
        members.set_role(membership, None if change == "removed" else Role.ANALYST)
    newcomer = {"username": "alias", "password1": PASSWORD, "password2": PASSWORD}
    assert owner.post(link).status_code == 404
    assert Client().post(link, newcomer).status_code == 404


def test_two_panels_that_give_the_same_id_are_two_people(project):
    make_study(project, cohorts={"north": {"recruit": "panel"}, "south": {"recruit": "panel"}})
    first = Visitor("/s/pilot/north/?id=17").agree().finish()
    second = Visitor("/s/pilot/south/?id=17", first.client).agree()
    assert second.record.cohort == "south"
    assert Visitor("/s/pilot/north/?id=17", first.client).token == first.token


def test_cohorts_that_name_one_panel_share_its_ids(project):
    panel = {"recruit": "panel", "panel": "campus"}
    make_study(project, cohorts={"young": panel, "old": panel})
    Visitor("/s/pilot/young/?id=17").agree()
    assert "already started" in Visitor("/s/pilot/old/?id=17").html


def test_a_pilots_id_from_another_named_panel_keeps_nobody_out(project):
    north, south = ({"recruit": "panel", "panel": name} for name in ["north", "south"])
    make_study(project, cohorts={"main": north})
    cohorts = {"same": north, "other": south, "unnamed": {"recruit": "panel"}}
    make_study(project, slug="next", cohorts=cohorts, exclude_studies=["pilot"])
    Visitor("/s/pilot/?id=17").agree()
    assert [Visitor(f"/s/next/{name}/?id=17").status for name in cohorts] == [403, 200, 403]


def test_a_short_id_is_not_struck_from_other_text(project):
    study = make_study(project, cohorts=PANEL)
    leaves, stays = (Visitor(f"/s/pilot/?id={number}").agree().record for number in (2, 3))
    participants.set_exclusion(stays, True, "failed 2 checks", "editor")
    participants.erase(leaves)
    assert study.audit.get(participant=stays).reason == "failed 2 checks"


@committing
def test_a_lost_key_shuts_the_door_until_it_is_given_up(writer):
    assert "in order" in cli("forget-ids", fails=True).stderr
    default_storage.delete(models.IdentityKey.objects.get().file)
    identities.kept_key.cache_clear()  # as after a restart
    assert Visitor(writer.link).status == 503
    assert Client().get("/health/").json()["identity_key"] == "missing"
    cli("forget-ids")
    assert Visitor("/s/pilot/?id=new").agree().status == Client().get("/health/").status_code == 200
