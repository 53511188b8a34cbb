"""Walks every route as every kind of visitor."""

import re
from dataclasses import dataclass

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from surveys.domain.accounts import members
from surveys.domain.library import bundles
from surveys.models import Role
from tests.support import client_for

# Routes that are not tied to a role, written out so that opening a new one is a decision.
OPEN = {
    "enter",
    "page",
    "withdraw",
    "next_person",
    "picture",
    "health",
    "login",
    "logout",
    "invitation",
    "api",
    "openapi",
    "study_file_schema",
    None,
}
OWN_DATA_ONLY = {"home", "account", "projects", "models", "new_model", "new_study", "power"}
OWN_DATA_ONLY |= {"power_ranking"}
OWNERS_ONLY = {"prolific", "api-projects-invite", "api-projects-role", "api-studies-erase"}
QUICK = {"studies": 10}  # for the routes that simulate power
PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


@dataclass(frozen=True)
class Route:
    path: str
    name: str | None
    rules: dict[str, Role | str]  # by method

    @property
    def is_api(self):
        return self.path.startswith("api/")


def routes(patterns=None, prefix=""):
    if patterns is None:
        patterns = get_resolver().url_patterns
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            path = prefix + str(pattern.pattern).strip("^$")
            yield Route(path, pattern.name, rules_of(pattern.callback))


def rules_of(view):
    if actions := getattr(view, "actions", None):
        return {
            method: view.cls.rules[action] for method, action in actions.items() if method != "head"
        }
    return {"get": view.rule, "post": getattr(view, "write_rule", view.rule)}


def test_only_the_listed_routes_are_open_to_anyone():
    for route in routes():
        assert (route.rules.get("get") == "anyone") == (route.name in OPEN), route


def test_only_the_listed_pages_need_no_more_than_a_login():
    for route in routes():
        if not route.is_api:
            assert (route.rules["get"] == "logged in") == (route.name in OWN_DATA_ONLY), route


def test_paying_erasing_and_managing_members_are_for_owners():
    for route in routes():
        if route.name in OWNERS_ONLY:
            assert set(route.rules.values()) == {Role.OWNER}, route


def test_no_route_lets_an_analyst_write():
    for route in routes():
        writing = [rule for method, rule in route.rules.items() if method != "get"]
        assert Role.ANALYST not in writing, route


@pytest.fixture
def outsider(db):
    members.create_project(User.objects.create_user("outsider"), "Another lab")


@pytest.fixture
def address_of(project, finisher, queued_training):
    """Fills in a route's parameters with things that exist."""
    ids = {
        "project": project.pk,
        "upload": queued_training.upload_id,
        "job": queued_training.pk,
        "bundle": project.bundles.get().pk,
    }
    person = finisher.record

    def address_of(route):
        values = ids | {
            "study": "pilot",
            "slug": "pilot",
            "cohort": "main",
            "part": "plan",
            "change": "pause",
            "token": "x",
            "name": "wide.csv",
            "number": 1 if "items" in route.path else person.pk,
        }
        if route.is_api:
            resource = route.path.split("/")[1]
            values["pk"] = ids.get(resource.removesuffix("s"))
        return "/" + PARAMETER.sub(lambda match: str(values[match[1] or match[2]]), route.path)

    return address_of


@dataclass(frozen=True)
class Visit:
    address: str
    rule: Role | str
    status: int
    location: str
    text: str

    @property
    def asks_to_log_in(self):
        return self.status == 401 or self.location.startswith("/login/")


def walk(client, address_of):
    """Calls each guarded route with each of its methods, and undoes the effect."""
    visits = []
    for route in routes():
        for method, rule in route.rules.items():
            if rule == "anyone":
                continue
            address = address_of(route)
            body = {}
            if route.is_api and method != "get":
                body = {"data": {}, "content_type": "application/json", "query_params": QUICK}
            with transaction.atomic():
                response = getattr(client, method)(address, **body)
                transaction.set_rollback(True)
            location = response.get("Location", "")
            text = response.getvalue().decode(errors="ignore")
            visits.append(Visit(address, rule, response.status_code, location, text))
    assert len(visits) > 90
    return visits


def addresses_showing(text, visits):
    return [visit.address for visit in visits if text in visit.text]


def assert_let_in(visit):
    assert visit.status in (200, 201, 204, 302, 400, 405, 415), visit.address
    assert not visit.asks_to_log_in, visit.address


@pytest.mark.parametrize("who", ["stranger", "participant"])
def test_every_route_asks_whoever_has_no_account_to_log_in(address_of, finisher, who):
    client = finisher.client if who == "participant" else Client()
    visits = walk(client, address_of)
    for visit in visits:
        assert visit.asks_to_log_in, visit.address
    for secret in ["onfidential", "privateid", finisher.token]:
        assert not addresses_showing(secret, visits)


def test_every_route_hides_a_project_from_an_outsider(address_of, finisher, outsider):
    visits = walk(client_for("outsider"), address_of)
    for visit in visits:
        if isinstance(visit.rule, Role):
            assert visit.status == 404, visit.address
        else:
            assert_let_in(visit)
    for secret in ["onfidential", "privateid", finisher.token]:
        assert not addresses_showing(secret, visits)


@pytest.mark.parametrize("role", Role, ids=lambda role: role.name.lower())
def test_every_route_gives_a_member_what_their_role_allows(address_of, finisher, outsider, role):
    visits = walk(client_for(role.name.lower()), address_of)
    for visit in visits:
        if isinstance(visit.rule, Role) and role < visit.rule:
            assert visit.status == 403, visit.address
        else:
            assert_let_in(visit)
    assert not addresses_showing(finisher.token, visits)
    if role != Role.OWNER:
        assert not addresses_showing("privateid", visits)


@pytest.mark.parametrize("who", ["outsider", "analyst"])
def test_the_api_creates_nothing_in_a_project_that_one_may_not_edit(project, outsider, who):
    client = client_for(who)
    file = SimpleUploadedFile("b.zip", bundles.opened(project.bundles.get()).zipped())
    responses = [
        client.post("/api/jobs/", {"project": project.pk, "dataset": "lsat"}, "application/json"),
        client.post(
            "/api/studies/", {"project": project.pk, "yaml": "slug: x"}, "application/json"
        ),
        client.post("/api/bundles/", {"project": project.pk, "file": file}),
    ]
    assert {response.status_code for response in responses} <= {403, 404}
    assert not project.jobs.exists()
    assert not project.studies.exists()


@pytest.mark.parametrize("who", ["outsider", "analyst"])
def test_forms_create_nothing_in_a_project_that_one_may_not_edit(project, outsider, who):
    client = client_for(who)
    new_model = {
        "action": "builtin",
        "builtin-project": project.pk,
        "builtin-dataset": "lsat",
        "builtin-preset": "quick",
        "builtin-seed": 0,
    }
    new_study = {
        "action": "template",
        "bundle": project.bundles.get().pk,
        "title": "Mine",
        "template": "uncertainty",
    }
    client.post("/models/new/", new_model)
    client.post("/new-study/", new_study)
    assert not project.jobs.exists()
    assert not project.studies.exists()


def test_only_owners_download_recruiters_ids(finisher):
    editor = client_for("editor")
    owner = client_for("owner")
    for address in [
        "/studies/pilot/downloads/long.csv?ids",
        "/api/studies/pilot/downloads/long.csv/?ids=true",
    ]:
        assert editor.get(address).status_code == 403
        assert b"privateid" in owner.get(address).getvalue()


def test_an_editor_cannot_search_by_a_recruiters_id(finisher):
    page = client_for("editor").get("/studies/pilot/participants/?q=privateid").text
    assert "Nobody matches" in page


def test_an_editor_cannot_erase_a_participant(finisher):
    address = f"/studies/pilot/participants/{finisher.record.pk}/"
    assert client_for("editor").post(address, {"action": "erase"}).status_code == 403
