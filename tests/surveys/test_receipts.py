"""Every researcher's form is safe to send twice."""

import re
import threading
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from surveys.domain.accounts import members
from surveys.domain.jobs import training
from surveys.models import Job, Receipt, Role, Study
from tests.support import PASSWORD, ROOT, Visitor, hidden_fields, make_study, together
from tests.surveys.samples import houses_file

NEW_PASSWORD = "another long password"
# The page that has the form, where it goes, and what is entered.
FORMS = {
    "project": ("/projects/", "", {"name": "Another"}),
    "invite": ("/projects/{project}/", "", {"action": "invite", "role": 1}),
    "token": ("/account/", "", {"action": "token"}),
    "password": (
        "/account/",
        "",
        {"action": "password", "old_password": PASSWORD}
        | {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD},
    ),
    "upload": ("/models/new/", "", {"action": "data", "data-project": "{project}"}),
    "train": (
        "/models/new/",
        "",
        {"action": "builtin", "builtin-project": "{project}", "builtin-dataset": "lsat"}
        | {"builtin-preset": "quick", "builtin-seed": 0},
    ),
    "new study": (
        "/new-study/",
        "",
        {"action": "template", "bundle": "{bundle}", "title": "Mine", "template": "uncertainty"},
    ),
    "copy": ("/studies/pilot/", "act/", {"action": "copy"}),
    "pause": ("/studies/pilot/", "act/", {"action": "pause"}),
    "simulate": ("/studies/pilot/", "act/", {"action": "simulate"}),
    "test run": ("/studies/pilot/", "act/", {"action": "test", "variant": "clue"}),
    "redraw": ("/studies/pilot/items/", "", {"steer": "redraw"}),
    "remove": ("/studies/pilot/design/", "", {"change": "remove variants.clue"}),
    "links": ("/studies/pilot/recruit/", "", {"cohort": "guests", "count": 3}),
    "exclude": ("/studies/pilot/participants/{person}/", "", {"action": "exclude", "reason": "x"}),
}


@pytest.fixture
def researcher(project):
    client = Client(enforce_csrf_checks=True)
    client.force_login(User.objects.get(username="owner"))
    return client


def everything_stored():
    models = [User, *apps.get_app_config("surveys").get_models()]
    models.remove(Receipt)
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def apart_from_jobs_on_the_cpu(stored):
    """A job is no effect in itself: it may have failed."""
    return stored | {Job: [job for job in stored[Job] if job["queue"] != Job.Queue.CPU]}


def same_browser(client):
    """As it is before a reply's cookies arrive."""
    twin = Client(enforce_csrf_checks=True)
    twin.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    return twin


@pytest.mark.parametrize("name", FORMS)
def test_a_form_sent_twice_is_carried_out_once_and_answered_alike(project, researcher, name):
    make_study(project, cohorts={"main": {}, "guests": {"recruit": "invitation"}})
    person = Visitor().agree().record
    ids = {"project": project.pk, "bundle": project.bundles.get().pk, "person": person.pk}
    page, action, entered = FORMS[name]
    page = page.format(**ids)
    form = hidden_fields(researcher.get(page).text)
    form |= {field: str(value).format(**ids) for field, value in entered.items()}

    def send():
        file = houses_file("houses.csv")
        return same_browser(researcher).post(page + action, form | {"data-file": file})

    before = everything_stored()
    first = send()
    after = everything_stored()
    second = send()
    assert apart_from_jobs_on_the_cpu(after) != apart_from_jobs_on_the_cpu(before)
    assert everything_stored() == after
    assert second.content == first.content
    assert second.get("Location") == first.get("Location")


def test_every_researchers_form_has_the_token_that_receipts_go_by():
    templates = [p for p in (ROOT / "templates").rglob("*.html") if p.parent.name != "participant"]
    forms = [form for path in templates for form in path.read_text().split("<form")[1:]]
    posting = [form for form in forms if 'method="post"' in form.split(">")[0]]
    assert len(posting) > 25
    assert all("{% csrf_token %}" in form for form in posting)


def test_the_same_button_on_a_fresh_page_works_again(study, researcher):
    for action in ["pause", "resume", "pause"]:
        form = hidden_fields(researcher.get("/studies/pilot/").text)
        researcher.post("/studies/pilot/act/", form | {"action": action})
    assert Study.objects.get().status == "paused"


def test_a_form_sent_to_a_download_is_no_fault(study, researcher):
    form = hidden_fields(researcher.get("/studies/pilot/").text)
    assert researcher.post("/studies/pilot/design/study.yaml", form).status_code == 200


def test_a_newcomer_who_clicks_twice_is_logged_in(project):
    token = members.invite(project, Role.EDITOR, User.objects.get(username="owner"))
    client = Client(enforce_csrf_checks=True)
    link = f"/invitations/{token}/"
    form = hidden_fields(client.get(link).text)
    form |= {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}
    same_browser(client).post(link, form)
    assert "Log out" in client.post(link, form, follow=True).text


def test_a_secret_in_a_reply_is_for_that_session_alone(researcher):
    form = hidden_fields(researcher.get("/account/").text) | {"action": "token"}
    token = re.search(r'id="token">(\w+)', researcher.post("/account/", form).text)[1]
    assert token not in Receipt.objects.get().reply
    del researcher.cookies["sessionid"]
    assert token not in researcher.post("/account/", form).text


@pytest.mark.django_db(transaction=True)
def test_a_repeat_waits_in_the_browser_for_the_first(project, researcher, monkeypatch):
    page, _, entered = FORMS["train"]
    form = hidden_fields(researcher.get(page).text) | entered | {"builtin-project": project.pk}
    at_work = threading.Event()
    repeated = threading.Event()
    start = training.start

    def start_slowly(*arguments):
        job = start(*arguments)
        at_work.set()
        repeated.wait(10)
        return job

    monkeypatch.setattr(training, "start", start_slowly)

    def repeat():
        at_work.wait(10)
        response = researcher.post(page, form)
        repeated.set()
        return response

    first, waiting = together(lambda: same_browser(researcher).post(page, form), repeat)
    assert "Working on it" in waiting.text
    assert researcher.get(page + waiting["Refresh"].split("url=")[1]).url == first.url
    assert Job.objects.count() == 1


def test_a_form_whose_server_died_is_not_carried_out_again(study, researcher):
    form = hidden_fields(researcher.get("/studies/pilot/").text) | {"action": "copy"}
    researcher.post("/studies/pilot/act/", form)
    Receipt.objects.update(reply="", received_at=timezone.now() - timedelta(hours=1))
    assert "How that ended" in researcher.post("/studies/pilot/act/", form).text
    assert Study.objects.count() == 2
