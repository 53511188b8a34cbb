"""Whatever is sent about an older revision of a draft changes nothing, and loses nothing."""

import html

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from explainers import InputError
from surveys.domain.design import check, drafts, opening, studies
from surveys.studyfile.text import dump
from tests.support import BLOCK, client_for, hidden_fields, make_study, spec_of, together
from tests.surveys.pages import FormValues

DESIGN = "/studies/pilot/design/"
QUESTIONNAIRE = {
    "task": "questionnaire",
    "questions": [{"name": "age", "text": "Age?", "type": "number"}],
}


@pytest.fixture
def study(project):
    blocks = [BLOCK | {"name": "first"}, BLOCK | {"name": "second"}, QUESTIONNAIRE]
    return make_study(project, opened=False, blocks=blocks)


def draft():
    return drafts.draft_of(studies.find("pilot"))


def form_at(client, address):
    return FormValues(client.get(DESIGN + address).text).values


def edit(client, address, **changes):
    return client.post(DESIGN + address, form_at(client, address) | changes)


def rearrange(client, change):
    client.post(DESIGN, hidden_fields(client.get(DESIGN).text) | {"change": change})


def send_again(client, address, reply):
    return client.post(DESIGN + address, FormValues(reply.text).values)


def test_a_stale_form_saves_nothing_and_keeps_its_entries(study, owner):
    stale = form_at(owner, "part/blocks.1/")
    edit(owner, "general/", title="Newer")
    reply = owner.post(f"{DESIGN}part/blocks.1/", stale | {"intro": "My long text"})
    assert reply.status_code == 409
    assert "changed elsewhere" in reply.text
    assert FormValues(reply.text).values["intro"] == "My long text"
    assert draft().blocks[0].intro == ""


def test_a_stale_form_edits_its_own_block_wherever_that_has_moved(study, owner):
    stale = form_at(owner, "part/blocks.1/")
    rearrange(owner, "up blocks.2")
    reply = owner.post(f"{DESIGN}part/blocks.1/", stale | {"intro": "Mine"})
    send_again(owner, "part/blocks.1/", reply)
    assert [(block.name, block.intro) for block in draft().blocks[:2]] == [
        ("second", ""),
        ("first", "Mine"),
    ]


def test_two_editors_of_one_block_keep_both_their_changes(study, owner):
    stale = form_at(owner, "part/blocks.1/")
    edit(client_for("editor"), "part/blocks.1/", questions=8)
    reply = owner.post(f"{DESIGN}part/blocks.1/", stale | {"intro": "Mine"})
    assert "questions is now 8" in reply.text
    send_again(owner, "part/blocks.1/", reply)
    block = draft().blocks[0]
    assert (block.questions, block.intro) == (8, "Mine")


def test_a_second_conflict_keeps_the_entries_too(study, owner):
    stale = form_at(owner, "part/blocks.1/")
    edit(owner, "part/blocks.1/", questions=8)
    first = owner.post(f"{DESIGN}part/blocks.1/", stale | {"intro": "Mine"})
    edit(owner, "part/blocks.1/", title="Theirs")
    send_again(owner, "part/blocks.1/", send_again(owner, "part/blocks.1/", first))
    block = draft().blocks[0]
    assert (block.questions, block.title, block.intro) == (8, "Theirs", "Mine")


def test_mending_a_field_does_not_hide_the_conflict(study, owner):
    stale = form_at(owner, "part/blocks.1/")
    edit(owner, "part/blocks.1/", questions=8)
    refused = owner.post(f"{DESIGN}part/blocks.1/", stale | {"seed": "not a number"})
    mended = FormValues(refused.text).values | {"seed": 1}
    assert owner.post(f"{DESIGN}part/blocks.1/", mended).status_code == 409
    assert draft().blocks[0].questions == 8


def test_the_form_of_a_removed_block_can_add_it_again(study, owner):
    stale = form_at(owner, "part/blocks.1/")
    rearrange(owner, "remove blocks.1")
    reply = owner.post(f"{DESIGN}part/blocks.1/", stale | {"intro": "Mine"})
    assert "was removed" in reply.text
    send_again(owner, "part/blocks.1/", reply)
    assert [block.intro for block in draft().blocks] == ["", "", "Mine"]


def test_a_question_of_a_removed_block_is_shown_as_entered(study, owner):
    address = "part/blocks.3.questions.age/"
    stale = form_at(owner, address)
    rearrange(owner, "remove blocks.3")
    reply = owner.post(DESIGN + address, stale | {"text": "How old are you?"})
    assert reply.status_code == 409
    assert "How old are you?" in reply.text


def test_a_stale_upload_is_kept_as_text(study, owner):
    stale = form_at(owner, "file/")
    edit(owner, "general/", title="Newer")
    uploaded = SimpleUploadedFile("mine.yaml", dump(spec_of(title="Uploaded")).encode())
    reply = owner.post(f"{DESIGN}file/", stale | {"file": uploaded})
    assert "changed elsewhere" in reply.text
    assert "title: Uploaded" in FormValues(reply.text).values["text"]
    assert draft().title == "Newer"


@pytest.mark.parametrize(
    ("page", "action", "fields"),
    [
        ("design/", "design/", {"change": "remove blocks.1"}),
        ("items/1/", "items/1/", {"steer": "redraw"}),
        ("check/", "act/", {"action": "open"}),
    ],
)
def test_a_button_on_a_stale_page_does_nothing(study, owner, page, action, fields):
    stale = hidden_fields(owner.get(f"/studies/pilot/{page}").text)
    edit(owner, "general/", title="Newer")
    reply = owner.post(f"/studies/pilot/{action}", stale | fields, follow=True)
    assert "changed elsewhere" in html.unescape(reply.text)
    study.refresh_from_db()
    assert (study.revision, study.status) == (2, "draft")


def test_an_edit_during_the_check_keeps_the_study_from_opening(study, monkeypatch):
    of_draft = check.of_draft

    def edited_meanwhile(study):
        checked = of_draft(study)
        drafts.save_draft(studies.find("pilot"), spec_of(title="Newer"), "someone")
        return checked

    monkeypatch.setattr(check, "of_draft", edited_meanwhile)
    with pytest.raises(drafts.ConflictError):
        opening.open_study(study, "test")


@pytest.mark.parametrize(
    ("method", "route", "fields"),
    [
        ("put", "", {"yaml": dump(spec_of())}),
        ("post", "open/", {}),
        ("post", "steer/", {"block": 1, "action": "redraw"}),
    ],
)
def test_the_api_refuses_an_older_revision_and_takes_the_newest(study, method, route, fields):
    api = client_for("editor")
    checked = api.get("/api/studies/pilot/check/").json()["revision"]
    drafts.save_draft(study, spec_of(title="Newer"), "someone")

    def send(revision):
        sent = fields | {"revision": revision}
        return getattr(api, method)(f"/api/studies/pilot/{route}", sent, "application/json")

    assert send(checked).status_code == 409
    assert send(api.get("/api/studies/pilot/").json()["revision"]).status_code == 200


@pytest.mark.django_db(transaction=True)
def test_of_editors_at_the_same_moment_one_is_saved(study):
    def save(title):
        try:
            drafts.save_draft(studies.find("pilot"), spec_of(title=title), "test", revision=1)
        except InputError:
            return None
        return title

    saved = together(*(lambda title=title: save(title) for title in "abcd"))
    assert list(filter(None, saved)) == [draft().title]
