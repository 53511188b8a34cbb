from surveys.studyfile.text import dump
from tests.support import BLOCK, make_study
from tests.surveys.pages import DESIGN, draft, edit, editor_form
from tests.surveys.samples import QUESTIONNAIRE, QUESTIONS


def test_saving_any_form_untouched_changes_nothing(project, owner):
    make_study(
        project,
        opened=False,
        blocks=[BLOCK | {"pin_context": [None], "intro": "a\n\nb"}, QUESTIONNAIRE],
        plan={"most_failed_checks": None},
        wording={"terms": {"Sex": "Geschlecht"}},
    )
    before = dump(draft())
    parts = ["plan", "wording", "variants.clue", "cohorts.main", "blocks.1", "blocks.2"]
    parts += [f"blocks.2.questions.{question['name']}" for question in QUESTIONS]
    for address in [*(f"part/{part}/" for part in parts), "general/", "file/"]:
        assert edit(owner, address).status_code == 302, address
    assert dump(draft()) == before
    assert owner.get(DESIGN + "study.yaml").getvalue().decode() == before


def test_a_new_variant_comes_last_and_a_renamed_one_keeps_its_place(unopened, owner):
    edit(owner, "part/variants.~/", name="sham", methods=["placebo"])
    edit(owner, "part/variants.labels/", name="plain")
    assert list(draft().variants.items()) == [
        ("plain", []),
        ("clue", ["clue"]),
        ("sham", ["placebo"]),
    ]


def test_a_refused_edit_keeps_the_input_and_the_draft(unopened, owner):
    page = edit(owner, "part/blocks.1/", questions=0, intro="my long text").text
    assert "greater than or equal to 1" in page
    assert "my long text" in page
    assert draft().blocks[0].questions == 4


def test_a_stale_form_overwrites_nothing(unopened, owner):
    stale = editor_form(owner, "general/")
    edit(owner, "general/", title="Newer")
    assert "changed elsewhere" in owner.post(DESIGN + "general/", stale).text
    assert draft().title == "Newer"
