"""Each design is built with the editor's own links, buttons and forms."""

import re

from surveys.studyfile.text import dump
from tests.support import BLOCK, hidden_fields, make_study
from tests.surveys.pages import DESIGN, draft, edit, editor_form
from tests.surveys.samples import EVERY_TYPE, MATRIX, SLIDER, TRUST

FACTORS = {"aid": {"none": [], "clue": ["clue"]}, "frame": {"plain": [], "warned": []}}
RICH = {
    "variants": {},
    "factors": FACTORS,
    "within": ["aid"],
    "blocks": [
        BLOCK | {"name": "main", "ask": [SLIDER], "for": {"clue/warned": {"intro": "Careful"}}},
        {"task": "questionnaire", "questions": EVERY_TYPE, "scales": TRUST, "each_level": True},
        {"task": "questionnaire", "intro": "Bye", "only": ["warned"], "wording": {"next": "End"}},
    ],
    "plan": {
        "outcomes": [{"measure": "trust"}, {"block": "main", "smallest_effect": 0.05}],
        "contrasts": [["none", "clue"]],
        "moderators": ["role", "cohort"],
    },
}


def save(client, part, **changes):
    response = edit(client, f"part/{part}/", **changes)
    assert response.status_code == 302, re.findall(r'(?:errorlist|alert)".*', response.text)


def press(client, label):
    page = client.get(DESIGN).text
    change = re.search(rf'value="([^"]*)" aria-label="{label}', page)[1]
    client.post(DESIGN, hidden_fields(page) | {"change": change})


def test_every_link_to_a_part_opens_a_form_that_changes_nothing_untouched(project, owner):
    make_study(project, opened=False, **RICH)
    before = dump(draft())
    for part in re.findall(r'href="[^"]*/part/([^"/]*)/"', owner.get(DESIGN).text):
        if part.endswith("~") or ".for." in part and ".ask." in part:
            assert owner.get(f"{DESIGN}part/{part}/").status_code == 200, part
        else:
            save(owner, part)
    assert dump(draft()) == before


def test_a_mixed_design_grows_from_variants(unopened, owner):
    save(owner, "factors.~", name="frame", levels="plain\r\nwarned")
    save(owner, "factors.explanation", within="True")
    save(owner, "factors.explanation.~", name="sham", methods=["placebo"])
    assert draft().layout.within == ["explanation"]
    assert draft().shown["sham/warned"] == ["placebo"]
    page = owner.get(DESIGN).text
    assert "one level of frame and every level of explanation. That is 3 of the 6" in page
    press(owner, "Remove factor explanation")
    assert list(draft().shown) == ["plain", "warned"]


def test_variants_become_within_subjects(unopened, owner):
    save(owner, "factors.variant", within="True")
    assert draft().within is True
    assert "Each participant gets every variant" in owner.get(DESIGN).text


def test_what_names_a_level_follows_its_new_name(project, owner):
    make_study(project, opened=False, **RICH)
    save(owner, "factors.frame.warned", name="clue")
    assert list(draft().blocks[0].for_) == ["clue/clue"]
    assert draft().blocks[2].only == ["frame=clue"]
    assert draft().plan.contrasts == [("none", "aid=clue")]


def test_a_variant_gets_its_own_settings_wording_and_questions(unopened, owner):
    save(owner, "blocks.1.for.~", name="clue", intro="Look closely")
    save(owner, "blocks.1.for.clue.wording", next="Onwards")
    save(owner, "blocks.1.for.clue.ask.~", name="useful", text="It helped.", type="likert")
    assert draft().blocks[0].for_["clue"] == {
        "intro": "Look closely",
        "wording": {"next": "Onwards"},
        "ask": [{"name": "useful", "text": "It helped.", "type": "likert"}],
    }
    assert draft().blocks[0].ask == []


def test_before_and_after_with_a_baseline(unopened, owner):
    save(owner, "blocks.1", name="before", explained=[])
    edit(owner, "part/blocks.~/?task=uncertainty", name="after", repeats="before")
    save(owner, "plan.outcomes.~", measure="seconds", block="after")
    press(owner, "Move up outcome seconds in after")
    save(owner, "plan.contrasts.~", first=["labels"], second=["clue"])
    assert draft().blocks[1].questions == 4
    assert [outcome.baseline for outcome in draft().plan.outcomes] == [None, "before"]
    assert draft().plan.contrasts == [("labels", "clue")]


def test_a_matrix_gets_a_scale_and_a_question_that_depends_on_it(unopened, owner):
    edit(owner, "part/blocks.~/?task=questionnaire", only=["clue"])
    rows = "t1 = I trust it.\r\nt2 = I doubt it."
    save(owner, "blocks.2.questions.comments", name="t", type="matrix", rows=rows, min=3)
    save(owner, "blocks.2.scales.~", name="trust", questions=["t1", "t2"], reverse=["t2"])
    why = {"name": "why", "text": "Why?", "type": "text", "if_question": "t2", "if_above": 3}
    save(owner, "blocks.2.questions.~", **why)
    block = draft().blocks[1]
    assert block.only == ["clue"]
    assert block.scales[0].reverse == ["t2"]
    assert block.questions[1].condition.above == 3


def test_a_stale_outcome_form_overwrites_no_other_outcome(project, owner):
    questionnaire = {"task": "questionnaire", "questions": [MATRIX]}
    plan = {"outcomes": [{"measure": "wary"}, {"measure": "safe"}]}
    make_study(project, opened=False, blocks=[BLOCK, questionnaire], plan=plan)
    address = re.search(r"part/plan\.outcomes\.\w+/", owner.get(DESIGN).text)[0]
    stale = editor_form(owner, address)
    press(owner, "Remove outcome wary")
    assert owner.post(DESIGN + address, stale | {"measure": "reliable"}).status_code == 409
    assert [outcome.measure for outcome in draft().plan.outcomes] == ["safe"]
