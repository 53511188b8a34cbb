from html.parser import HTMLParser

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from explainers import InputError
from surveys.domain.design import drafts, drawing, studies
from surveys.domain.results import monitor
from surveys.studyfile.schema import StudyFile
from surveys.studyfile.text import dump, parse
from tests.support import BLOCK, Visitor, hidden_fields, make_study, spec_of
from tests.surveys.test_taking import QUESTIONS

DESIGN = "/studies/pilot/design/"
MINIMAL = "slug: a\ntitle: T\nvariants:\n  labels:\nblocks:\n  - {bundle: lsat}\n"


class FormValues(HTMLParser):
    """What a browser would send for a page's fields, untouched."""

    def __init__(self, html):
        super().__init__()
        self.values, self.open = {}, None
        self.feed(html)

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        self.open = attributes.get("name") if tag == "textarea" else None
        if tag in ("select", "textarea"):
            self.name = attributes["name"]
        elif tag == "option" and ("selected" in attributes or self.name not in self.values):
            self.values[self.name] = attributes["value"]
        elif tag == "input" and attributes["type"] == "checkbox":
            if "checked" in attributes:
                self.values.setdefault(attributes["name"], []).append(attributes.get("value", "on"))
        elif tag == "input" and attributes["type"] != "file":
            self.values[attributes["name"]] = attributes.get("value", "")

    def handle_data(self, data):
        if self.open:
            self.values[self.open], self.open = data.removeprefix("\n").replace("\n", "\r\n"), None


def edit(client, address, **changes):
    return client.post(
        DESIGN + address, FormValues(client.get(DESIGN + address).text).values | changes
    )


def draft():
    return drafts.draft_of(studies.find("pilot"))


@given(
    st.text(
        st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), min_size=1, max_size=60
    )
    | st.sampled_from(["no", "null", "1.10", "~", "a: b", " x\n"])
)
def test_a_study_file_survives_download_and_upload(text):
    questionnaire = {
        "task": "questionnaire",
        "questions": [{"name": "q", "text": text, "options": [text, text + "2"]}],
    }
    spec = spec_of(
        title=text,
        consent=text,
        variants={"z": [], "1": ["clue"]},
        blocks=[questionnaire, BLOCK | {"pin_context": [None, 3]}],
    )
    for defaults in (False, True):
        assert (
            parse(dump(spec, defaults)).written(True)
            == StudyFile.stored(spec.written(defaults)).written(True)
            == spec.written(True)
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MINIMAL.replace("lsat}", "lsat, question: 3}"), "blocks.1.*question: no such field"),
        (
            MINIMAL.replace("lsat}", "lsat, uncertainty: noise}"),
            "'total', 'aleatoric' or 'epistemic'",
        ),
        (MINIMAL.replace("lsat}", "lsat, task: guess}"), "task must be one of"),
        (MINIMAL.replace("slug: a", "slug: A b"), "slug: use only lower-case"),
        (MINIMAL + "title: U\n", "Line 7: 'title' is given twice"),
        (MINIMAL + "consent: &a x\ndebrief: *a\n", "aliases"),
        (MINIMAL + "\tseed: 1", "Line 7 is not valid YAML"),
        ("[" * 5000, "not valid YAML"),
        ("just text", "holds fields"),
    ],
    ids=range(9),
)
def test_errors_name_the_field_and_the_fix(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_saving_any_form_untouched_changes_nothing(project, owner):
    blocks = [
        BLOCK | {"pin_context": [None], "intro": "a\n\nb"},
        {"task": "questionnaire", "questions": QUESTIONS},
    ]
    make_study(
        project,
        False,
        blocks=blocks,
        plan={"most_failed_checks": None},
        wording={"terms": {"Sex": "Geschlecht"}},
    )
    before = dump(draft())
    for part in [
        "plan",
        "wording",
        "variants.clue",
        "cohorts.main",
        "blocks.0",
        "blocks.1",
        *(f"blocks.1.questions.{i}" for i in range(5)),
    ]:
        assert edit(owner, f"part/{part}/").status_code == 302
    assert edit(owner, "general/").status_code == edit(owner, "file/").status_code == 302
    assert dump(draft()) == before == owner.get(DESIGN + "study.yaml").getvalue().decode()


def test_parts_are_added_renamed_moved_and_removed(project, owner):
    make_study(project, False)
    edit(owner, "part/variants.~/", name="sham", methods=["placebo"])
    edit(owner, "part/variants.labels/", name="plain")
    edit(owner, "part/cohorts.~/", name="crowd", recruit="prolific", places=30)
    edit(owner, "part/blocks.~/?task=questionnaire")
    edit(owner, "part/blocks.1.questions.~/", name="ml", text="Know ML?", options="yes\r\nno")
    for change in ["up blocks.1", "remove blocks.0.questions.0", "remove cohorts.main"]:
        owner.post(DESIGN, hidden_fields(owner.get(DESIGN).text) | {"change": change})
    assert list(draft().variants.items()) == [
        ("plain", []),
        ("clue", ["clue"]),
        ("sham", ["placebo"]),
    ]
    assert [(name, cohort.places) for name, cohort in draft().cohorts.items()] == [("crowd", 30)]
    assert [query.options for query in draft().blocks[0].questions] == [["yes", "no"]]


def test_a_refused_edit_keeps_the_input_and_the_draft(project, owner):
    make_study(project, False)
    stale = FormValues(owner.get(DESIGN + "general/").text).values
    page = edit(owner, "part/blocks.0/", questions=0, intro="my long text").text
    assert (
        "greater than or equal to 1" in page
        and "my long text" in page
        and draft().blocks[0].questions == 4
    )
    edit(owner, "general/", title="Newer")
    assert (
        "changed elsewhere" in owner.post(DESIGN + "general/", stale).text
        and draft().title == "Newer"
    )
    big = SimpleUploadedFile("big.yaml", b"#" * (2**20 + 1))
    assert "limit of 1 MiB" in edit(owner, "file/", file=big).text


def test_pin_swap_and_redraw(project, owner):
    make_study(project, False)

    def steer(action):
        owner.post("/studies/pilot/items/1/", {"steer": action})
        drawn = drawing.draw(project, draft())[0]
        return {e["item"] for e in drawn["context"]}, {e["item"] for e in drawn["sets"][0]}

    context, questions = steer("")
    kept = min(context)
    steer(f"pin_context {kept}")
    new_context, new_questions = steer("redraw")
    assert kept in new_context and not questions & new_questions
    swapped = steer(f"swap {min(new_questions)}")
    assert (
        swapped[0] == new_context
        and new_questions - swapped[1] == {min(new_questions)}
        and len(swapped[1]) == 4
    )
    steer("unpin")
    assert draft().blocks[0].pin_context == draft().blocks[0].pin_questions == []


def test_a_change_after_opening_is_a_new_version(study, owner):
    early, reading = Visitor().agree().advance(steps=3), Visitor()
    edit(owner, "general/", consent="New terms", seed=5)
    assert "New terms" not in Visitor().html
    owner.post("/studies/pilot/act/", {"action": "open"})
    assert (
        "New terms" in reading.agree().html
    )  # they are asked again, about the text that now holds
    late = reading.agree().finish()
    for visitor, number in [(early.finish(), 1), (late, 2)]:
        version = visitor.record.version
        assert version.number == number
        assert {int(a.item) for a in visitor.record.answers.all()} == {
            q["item"] for q in version.design[0]["sets"][0]
        }
    assert "frozen when the study opened" in edit(owner, "part/plan/", fewest_seconds=3).text
    assert "people have seen it" in edit(owner, "part/variants.clue/", methods=["placebo"]).text
    assert "Edited the next version: consent, seed" in owner.get("/studies/pilot/log/").text


def test_a_test_run_never_counts(study, owner):
    link = owner.post("/studies/pilot/act/", {"action": "test", "variant": "clue"}).url
    assert "never count" in Visitor(link).finish().html
    assert monitor.overview(study)["consented"] == 0
    assert owner.get("/studies/pilot/downloads/events.csv").getvalue().count(b"\n") == 1


def test_a_study_with_people_cannot_be_deleted(study, owner):
    Visitor().agree()
    assert (
        "can&#x27;t be deleted"
        in owner.post("/studies/pilot/act/", {"action": "delete"}, follow=True).text
    )
    owner.post("/studies/pilot/act/", {"action": "copy"})
    owner.post("/studies/pilot-copy/act/", {"action": "test", "variant": "clue"})
    owner.post("/studies/pilot-copy/act/", {"action": "delete"})
    assert [s.slug for s in study.project.studies.all()] == ["pilot"]
