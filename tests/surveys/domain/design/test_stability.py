"""An edit to one block leaves the others' items as they are."""

from collections import Counter
from random import Random

import pytest

from surveys.domain.design import drafts, drawing
from surveys.studyfile.text import dump, parse
from tests.support import BLOCK, cli, client_for, make_study, spec_of

# Large enough that blocks which are drawn apart would often share items.
CROWDED = BLOCK | {"context": 12, "questions": 21, "context_by": "random", "allow_ceiling": True}
STUDY = "/api/studies/pilot/"


def named(*names):
    return [CROWDED | {"name": name} for name in names]


class Editor:
    """Edits through the API, with study files that hold nothing but what a person would write."""

    def __init__(self, project, blocks):
        self.study = make_study(project, opened=False, blocks=blocks)
        self.client = client_for("editor")

    def put(self, blocks):
        spec = spec_of(blocks=blocks).model_dump(mode="json", exclude_unset=True)
        reply = self.client.put(STUDY, {"spec": spec}, "application/json")
        assert reply.status_code == 200, reply.text

    def steer(self, block, action, **item):
        sent = {"block": block, "action": action} | item
        return self.client.post(f"{STUDY}steer/", sent, "application/json")

    def design(self):
        """Each block as shown, by its name."""
        return {
            block["name"]: block for block in self.client.get(f"{STUDY}design/").json()["blocks"]
        }


@pytest.fixture
def editor(project):
    return Editor(project, named("a", "b", "c"))


def items(block):
    return block["context"] + block["sets"][0]


def assert_unchanged(before, after, names):
    for name in names:
        assert after[name] == before[name], name


def test_inserting_a_block_redraws_no_other(editor):
    before = editor.design()
    editor.put(named("new", "a", "b", "c"))
    assert_unchanged(before, editor.design(), "abc")


def test_moving_a_block_redraws_none(editor):
    before = editor.design()
    editor.put(named("c", "a", "b"))
    assert_unchanged(before, editor.design(), "abc")


def test_removing_a_block_redraws_no_other(editor):
    before = editor.design()
    editor.put(named("b", "c"))
    assert_unchanged(before, editor.design(), "bc")


def test_new_words_redraw_nothing(editor):
    before = editor.design()
    editor.put([CROWDED | {"name": "a", "intro": "Read on."}, *named("b", "c")])
    assert_unchanged(before, editor.design(), "abc")


def test_redrawing_the_first_block_redraws_no_other(editor):
    before = editor.design()
    editor.steer(1, "redraw")
    after = editor.design()
    assert items(after["a"]) != items(before["a"])
    assert_unchanged(before, after, "bc")


def test_a_later_blocks_pins_never_make_an_earlier_redraw_fail(editor):
    editor.steer(3, "swap", item=editor.design()["c"]["sets"][0][0]["item"])  # it pins the rest
    assert [editor.steer(1, "redraw").status_code for _ in range(5)] == [200] * 5


def test_in_a_new_file_earlier_blocks_make_way_for_later_pins(project):
    first = drawing.draw(project, spec_of(blocks=named("a"))).survey().blocks[0]
    wanted = first.sets[0][0].item
    blocks = [*named("a"), CROWDED | {"pin_questions": [wanted]}]
    second = drawing.draw(project, spec_of(blocks=blocks)).survey().blocks[1]
    assert wanted in [question.item for question in second.sets[0]]


def test_pinning_another_blocks_item_is_refused_by_name(editor):
    before = editor.design()
    taken = before["b"]["sets"][0][0]["item"]
    reply = editor.steer(1, "pin_questions", item=taken)
    assert f"block 2 uses the pinned item {taken}" in reply.json()["detail"]
    assert editor.design() == before


def test_such_a_pin_is_refused_before_anyone_has_looked_at_the_items(editor, project):
    later = drawing.draw(project, drafts.draft_of(editor.study)).survey().blocks[1]
    assert editor.steer(1, "pin_questions", item=later.sets[0][0].item).status_code == 400


def test_a_block_that_cannot_be_filled_jams_no_other(editor):
    editor.put([*named("a", "b"), CROWDED | {"name": "c", "pin_questions": [-5]}])
    assert editor.steer(1, "redraw").status_code == 200
    assert "<h2>Questions</h2>" in editor.client.get("/studies/pilot/items/1/").text


def test_the_command_line_keeps_the_items_too(editor, tmp_path):
    before = editor.design()
    (tmp_path / "study.yaml").write_text(dump(spec_of(blocks=named("new", "c", "b", "a"))))
    cli("study", "create", "--update", tmp_path / "study.yaml")
    assert_unchanged(before, editor.design(), "abc")


def test_odd_questions_even_out_the_key(project):
    design = Editor(project, named("a", "b")).design()
    truths = Counter(
        question["truth"] for block in design.values() for question in block["sets"][0]
    )
    assert truths == {"certain": 21, "uncertain": 21}


def test_drawing_is_no_edit(editor):
    editor.design()
    editor.study.refresh_from_db()
    assert editor.study.revision == 1


def test_a_removed_blocks_id_is_not_given_again(editor):
    editor.put(named("a", "b"))
    editor.put([*named("a", "b"), BLOCK])
    editor.study.refresh_from_db()
    assert [block.id for block in drafts.draft_of(editor.study).blocks] == [1, 2, 4]


def test_a_block_does_not_inherit_a_removed_blocks_name(project):
    editor = Editor(project, [BLOCK, BLOCK | {"seed": 1}])
    assert list(editor.design()) == ["lsat aleatoric", "lsat aleatoric 2"]
    editor.put([BLOCK | {"seed": 1}])
    assert list(editor.design()) == ["lsat aleatoric 2"]


def test_a_block_that_comes_to_be_like_another_does_not_take_its_items(project):
    editor = Editor(project, [BLOCK, BLOCK | {"questions": 8}])
    before = editor.design()
    editor.put([BLOCK | {"questions": 8}] * 2)
    after = editor.design()
    assert list(after) == list(before)
    assert_unchanged(before, after, ["lsat aleatoric 2"])


def random_edit(blocks, rng, new_name):
    """Changes the list in place, and returns the name of the block that it touched."""
    position = rng.randrange(len(blocks))
    name = blocks[position]["name"]
    match rng.choice(["insert", "move", "resize", "reseed", "remove"]):
        case "insert" if len(blocks) < 4:
            blocks.insert(position, CROWDED | {"name": new_name, "seed": rng.randrange(10**6)})
            return new_name
        case "remove" if len(blocks) > 2:
            del blocks[position]
        case "move":
            blocks.append(blocks.pop(position))
            return ""
        case "resize":
            blocks[position] = blocks[position] | {"questions": rng.randrange(10, 25)}
        case _:
            blocks[position] = blocks[position] | {"seed": rng.randrange(10**6)}
    return name


@pytest.mark.parametrize("seed", range(2))
def test_any_edits_keep_the_others_the_items_distinct_and_the_file_complete(project, seed):
    rng = Random(seed)
    blocks = [block | {"seed": number} for number, block in enumerate(named("a", "b", "c"))]
    editor = Editor(project, blocks)
    design = editor.design()
    for number in range(8):
        touched = random_edit(blocks, rng, f"new {number}")
        editor.put(blocks)
        before = design
        design = editor.design()
        assert_unchanged(before, design, design.keys() - {touched})
        shown = [item for block in design.values() for item in items(block)]
        assert len({str(item["rows"]) for item in shown}) == len(shown)
        assert len({item["name"] for item in shown}) == len(shown)

    downloaded = editor.client.get("/studies/pilot/design/study.yaml").getvalue().decode()
    assert "items:" in downloaded  # some block had to make way
    from_file = drawing.draw(project, parse(downloaded)).survey().stored()
    assert from_file == list(design.values())
