"""Walks every route as every kind of visitor."""

import re

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver

from explainers import InputError
from explainers.bundle.reader import open_bundle
from explainers.bundle.writer import assemble
from surveys.domain.accounts import members
from surveys.domain.jobs import training
from surveys.domain.library import bundles, uploads
from surveys.models import Role, StoredBundle, Upload
from tests.explainers.test_own_data import houses
from tests.explainers.test_own_model import zipped
from tests.support import PASSWORD, Visitor, client_for, make_study

# Routes that are not tied to a role, written out so that opening a new one is a decision.
OPEN = {
    "enter",
    "page",
    "withdraw",
    "next_person",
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
OWNERS_ONLY = {"prolific", "api-projects-invite", "api-projects-role", "api-studies-erase"}


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern).strip("^$"), pattern


def rules_of(view):
    if actions := getattr(view, "actions", None):
        return {
            method: view.cls.rules[action] for method, action in actions.items() if method != "head"
        }
    return {"get": view.rule, "post": getattr(view, "write_rule", view.rule)}


@pytest.fixture
def world(project):
    cohorts = {"main": {"recruit": "prolific"}, "guests": {"recruit": "invitation"}}
    study = make_study(project, title="Confidential", cohorts=cohorts)
    participant = Visitor("/s/pilot/?PROLIFIC_PID=privateid").agree().finish()
    upload = uploads.add(
        project, SimpleUploadedFile("confidential.csv", houses().to_csv(index=False).encode())
    )
    job = training.start(project, "explain", upload, {"target": "price"})
    members.create_project(User.objects.create_user("outsider"), "Another lab")
    ids = {
        "project": project.pk,
        "upload": upload.pk,
        "job": job.pk,
        "bundle": project.bundles.get().pk,
    }
    values = ids | {
        "study": study.slug,
        "slug": study.slug,
        "cohort": "main",
        "part": "plan",
        "change": "pause",
        "token": "x",
    }

    def address(route):
        given = values | {
            "pk": ids.get(route.split("/")[1][:-1]) if route.startswith("api/") else None
        }
        given |= {
            "number": 1 if "items" in route else participant.record.pk,
            "name": "uncertainty" if ".svg" in route else "wide.csv",
        }
        return "/" + re.sub(
            r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>", lambda m: str(given[m[1] or m[2]]), route
        )

    return address, participant


def test_every_route_states_a_rule():
    for route, pattern in routes():
        rules = rules_of(pattern.callback)
        assert (rules.get("get") == "anyone") == (pattern.name in OPEN), route
        if not route.startswith("api/"):
            assert (rules["get"] == "logged in") == (pattern.name in OWN_DATA_ONLY), route
        if pattern.name in OWNERS_ONLY:
            assert set(rules.values()) == {Role.OWNER}
        assert all(rule != Role.ANALYST for method, rule in rules.items() if method != "get"), route


@pytest.mark.parametrize(
    "who", ["stranger", "participant", "outsider", "analyst", "editor", "owner"]
)
def test_every_route_as_every_visitor(world, who):
    address, participant = world
    client = {"stranger": Client, "participant": lambda: participant.client}.get(
        who, lambda: client_for(who)
    )()
    role, walked = getattr(Role, who.upper(), 0), 0
    for route, pattern in routes():
        for method, rule in rules_of(pattern.callback).items():
            if rule == "anyone":
                continue
            with transaction.atomic():
                body = (
                    {}
                    if method == "get"
                    else {"data": {}, "content_type": "application/json"}
                    if route.startswith("api/")
                    else {}
                )
                response = getattr(client, method)(address(route), **body)
                transaction.set_rollback(True)
            status, text, walked = (
                response.status_code,
                response.getvalue().decode(errors="ignore"),
                walked + 1,
            )
            if who in ("stranger", "participant"):
                assert status == 401 or response.url.startswith("/login/"), route
            elif isinstance(rule, Role) and role < rule:
                assert status == (403 if role else 404), route
            else:
                assert status in (200, 201, 204, 302, 400, 405, 415), (route, status)
                assert status != 302 or not response.url.startswith("/login/"), route
            assert role or "onfidential" not in text, route
            assert role == Role.OWNER or "privateid" not in text, route
            assert participant.token not in text, route
    assert walked > 90


@pytest.mark.parametrize("who", ["outsider", "analyst"])
def test_nobody_creates_things_in_a_project_that_they_may_not_edit(world, project, lsat, who):
    client, bundle = client_for(who), project.bundles.get()
    file = SimpleUploadedFile("b.zip", bundles.opened(bundle).zipped())
    for route, fields in [("jobs", {"dataset": "lsat"}), ("studies", {"yaml": "slug: x"})]:
        assert client.post(
            f"/api/{route}/", {"project": project.pk} | fields, "application/json"
        ).status_code in (403, 404)
    assert client.post("/api/bundles/", {"project": project.pk, "file": file}).status_code in (
        403,
        404,
    )
    client.post(
        "/models/new/",
        {
            "action": "builtin",
            "builtin-project": project.pk,
            "builtin-dataset": "lsat",
            "builtin-preset": "quick",
            "builtin-seed": 0,
        },
    )
    client.post(
        "/new-study/",
        {"action": "template", "bundle": bundle.pk, "title": "Mine", "template": "uncertainty"},
    )
    assert project.jobs.count() == project.studies.count() == 1


def test_only_owners_get_recruiters_ids(world):
    for address in [
        "/studies/pilot/downloads/long.csv?ids",
        "/api/studies/pilot/downloads/long.csv/?ids=true",
    ]:
        assert client_for("editor").get(address).status_code == 403
        assert b"privateid" in client_for("owner").get(address).getvalue()
    assert (
        "Nobody matches"
        in client_for("editor").get("/studies/pilot/participants/?q=privateid").text
    )
    assert (
        client_for("editor")
        .post(f"/studies/pilot/participants/{world[1].record.pk}/", {"action": "erase"})
        .status_code
        == 403
    )


def test_an_invitation_admits_one_person_with_its_role(project, owner):
    page = owner.post(project.get_absolute_url(), {"action": "invite", "role": Role.EDITOR}).text
    link = re.search(r"/invitations/\w+/", page)[0]
    form = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}
    assert Client().post(link, form).status_code == 302
    assert Client().post(link, form | {"username": "second"}).status_code == 404
    assert project.memberships.get(user__username="newcomer").role == Role.EDITOR
    last = project.memberships.get(role=Role.OWNER)
    assert (
        "needs an owner"
        in owner.post(
            project.get_absolute_url(), {"action": "remove", "member": last.pk}, follow=True
        ).text
    )


def test_logins_are_throttled(project):
    def log_in(name, password):
        return Client().post("/login/", {"username": name, "password": password})

    for _ in range(5):
        assert "correct username" in log_in("owner", "guess").text
    assert (
        "Too many" in log_in("owner", PASSWORD).text
        and log_in("editor", PASSWORD).status_code == 302
    )


def test_bad_uploads_leave_nothing_behind(project, owner, settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path
    files = {"manifest.json": "{}"}
    monkeypatch.setattr("explainers.bundle.reader.MOST_BYTES", 1000)
    for extra, message in [
        ({"../../outside": "x"}, "outside its folder"),
        ({"big": "0" * 2000}, "past the limit"),
    ]:
        for kind in ["bundle", "data"]:
            file = SimpleUploadedFile("b.zip", zipped(files | extra).read())
            assert (
                message
                in owner.post(
                    "/models/new/",
                    {"action": kind, f"{kind}-project": project.pk, f"{kind}-file": file},
                ).text
            )
    assert (
        StoredBundle.objects.count() == 1
        and not Upload.objects.exists()
        and not list(tmp_path.iterdir())
    )


def test_pages_make_a_fixed_number_of_queries(world, project, owner):
    pages = [
        "/",
        "/models/",
        "/api/studies/",
        *(f"/studies/pilot/{tab}" for tab in ["", "participants/", "log/", "recruit/", "design/"]),
    ]
    pages += ["/api/studies/pilot/participants/", "/studies/pilot/recruit/main/prolific/?rate=1"]
    client = client_for("owner")

    def counts():
        found = []
        for page in pages * 2:  # the second round finds every cache warm
            with CaptureQueriesContext(connection) as queries:
                assert client.get(page).status_code == 200
            found.append(len(queries))
        return found[len(pages) :]

    before = counts()
    for i in range(4):
        make_study(project, slug=f"more{i}")
        Visitor(f"/s/pilot/?PROLIFIC_PID=p{i}").agree().finish()
    assert counts() == before


def test_a_request_past_its_limit_is_refused_unread(study, owner):
    for address, size in [("/s/pilot/", 2**25), ("/models/new/", 2**32)]:
        assert owner.post(address, {"file": "x"}, CONTENT_LENGTH=str(size)).status_code == 413


def test_a_bundle_that_cannot_be_shown_is_refused_on_upload(project, lsat):
    bundle = open_bundle(lsat)
    items = bundle.items.reset_index().assign(content=lambda t: [row[:2] for row in t["content"]])
    with pytest.raises(InputError, match="doesn't fit its manifest"):
        bundles.add(project, zipped(assemble(bundle.manifest, items, []).files))


def test_a_nul_is_refused_wherever_it_is_entered(world, project):
    client, upload = client_for("owner"), Upload.objects.get()
    forms = {
        "/studies/pilot/recruit/main/prolific/": {"action": "paid", "batch": "a\0"},
        upload.get_absolute_url(): {"target": "price", "command": "explain", "preset": "quick"}
        | {"seed": 0, "label0": "a\0"},
    }
    responses = [client.post(address, form) for address, form in forms.items()]
    responses += [client.get("/studies/pilot/participants/?q=%00")]
    job = {"project": project.pk, "dataset": "lsat", "recipe": {"about": "a\0"}}
    responses += [client.post("/api/jobs/", job, "application/json")]
    assert [(r.status_code, "NUL" in r.text) for r in responses] == [(400, True)] * 4


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_nul_deep_in_an_upload_is_no_fault(project, owner, suffix):
    table = houses().assign(note="x")
    table.loc[150, "note"] = "a\0b"
    content = table.to_parquet() if suffix == "parquet" else table.to_csv(index=False).encode()
    file = SimpleUploadedFile(f"houses.{suffix}", content)
    form = {"action": "data", "data-project": project.pk, "data-file": file}
    assert "NUL" in owner.post("/models/new/", form, follow=True).text
