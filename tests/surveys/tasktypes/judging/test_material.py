"""From tables and bundles, as people have them, to the pairs and outputs that are judged."""

from collections import Counter

import pytest

from explainers.common.errors import InputError
from surveys.domain.design import templates
from surveys.domain.library import references
from surveys.tasktypes.judging import prompts
from tests.explainers.items.tables import photo
from tests.support import Visitor, make_study, opened_block
from tests.surveys.tasktypes.judging.conftest import SYSTEMS, findings, outputs, rater


def pairs(study):
    block = opened_block(study)
    shown = map(block.shown, range(block.size))
    return [(each.prompt.id, *(output.system for output in each.outputs)) for each in shown]


def wide(table):
    return table.pivot(index=["item", "question"], columns="system", values="output").reset_index()


def written_once(table):
    return table.assign(question=table["question"].where(table["system"] == "Badger", ""))


@pytest.mark.parametrize(
    ("table", "fields"),
    [
        (outputs().sample(frac=1, random_state=0), {}),
        (
            outputs().rename(columns={"system": "Model", "output": "Response", "item": "Item ID"}),
            {},
        ),
        (outputs().rename(columns={"output": "prediction"}), {"output": "prediction"}),
        (written_once(outputs()), {}),
        (wide(outputs()), {"systems": SYSTEMS}),
    ],
    ids=["shuffled", "other names", "called a prediction", "merged cells", "a column each"],
)
def test_a_table_gives_the_same_pages_however_it_is_laid_out(judging, table, fields):
    plain = opened_block(judging())
    other = opened_block(judging(table, {"slug": "other"}, **fields))
    assert (other.prompts, other.units) == (plain.prompts, plain.units)


def test_without_ids_rows_that_show_the_same_are_one_prompt(judging):
    assert Counter(pair[0] for pair in pairs(judging(outputs().drop(columns="item")))) == {
        str(number): 3 for number in range(1, 5)
    }


def test_only_the_pairs_that_have_both_outputs_are_asked(judging):
    table = outputs().drop(index=[0, 1, 3])
    table.loc[11, "output"] = " "
    study = judging(table)
    assert Counter(pair[0] for pair in pairs(study)) == {"p1": 1, "p2": 3, "p3": 1}
    assert "nobody judges it. The table has 1." in findings(study)


def test_any_first_part_of_the_work_is_even_over_pairs_and_sides(judging):
    order = [pair[1:] for pair in pairs(judging(outputs(20)))]
    for count in range(6, 61, 6):
        assert set(Counter(order[:count]).values()) == {count // 6}


def test_a_block_can_keep_to_some_systems_prompts_or_pairs(judging):
    against = pairs(judging(against="badger", prompts=2))
    assert len(against) == 4
    assert all("Badger" in pair for pair in against)
    some = pairs(judging(study={"slug": "some"}, systems=["aardvark", "Cheetah"], pairs=3))
    assert [sorted(pair[1:]) for pair in some] == [["Aardvark", "Cheetah"]] * 3


def changed(row, column, value):
    table = outputs()
    table.loc[row, column] = value
    return table


@pytest.mark.parametrize(
    ("table", "fields", "message"),
    [
        (changed(1, "system", "aardvark"), {}, "row 3.*another output for the same prompt"),
        (changed(4, "question", "Why?"), {}, "row 6.*differs from an earlier row"),
        (changed(2, "system", ""), {}, "row 4.*the system is missing"),
        (changed(0, "best", "Dingo"), {"truth": "best"}, "row 2.*neither tie nor a system"),
        (changed(0, "best", "tie"), {"truth": "best", "tie": False}, "nobody can choose"),
        (changed(0, "best", "good"), {"truth": "best", "task": "rate"}, "row 2.*is no rating"),
        (changed(0, "best", "6-7"), {"truth": "best", "task": "rate"}, "off the scale"),
        (outputs(), {"show": ["question", "system"]}, "names or holds an output"),
        (outputs(), {"show": ["question", "best"], "judge": "Best"}, "tells which is better"),
        (outputs(), {"each_level": True}, "the same work twice"),
        (outputs(), {"criteria": [{"text": {"a": 1}}]}, "criteria.1.name"),
        (outputs(), {"against": "Dingo"}, "there is no 'Dingo'"),
        (outputs(systems=["Aardvark"]), {}, "no prompt.*2 or more"),
        (wide(outputs()), {}, "name the column with the outputs"),
        (outputs(), {"criteria": ["clear", "Clear"]}, "its own name"),
        (outputs(), {"task": "rate", "criteria": [{"name": "a", "type": "text"}]}, "must be of"),
    ],
)
def test_what_cannot_be_judged_is_refused_with_its_cause(judging, table, fields, message):
    with pytest.raises(InputError, match=message):
        judging(table, **fields)


def test_a_table_past_the_limit_is_told_how_many_prompts_fit(judging, monkeypatch):
    monkeypatch.setattr(prompts, "MOST_OUTPUTS", 30)
    with pytest.raises(InputError, match="60 outputs.*`prompts: 10`"):
        judging(outputs(20))
    assert len(pairs(judging(outputs(20), prompts=10))) == 30


@pytest.mark.parametrize(
    ("text", "tells"),
    [
        ("Ask gpt-4o.", True),
        ("As ChatGPT, I can't say.", True),
        ("I am an assistant trained by Acme.", True),
        ("GPT is short for three words.", False),
    ],
)
def test_the_check_warns_of_outputs_that_say_whose_they_are(judging, text, tells):
    study = judging(changed(1, "output", text).replace("Badger", "gpt-4o"), opened=False)
    assert ("1 outputs of 'gpt-4o' seem to name it" in findings(study)) == tells


def test_markdown_takes_no_sign_out_of_a_sum_or_a_name(judging):
    judging(outputs(1).assign(output="**So** 2*3*4 is in __init__, *truly*."), task="rate")
    assert "<strong>So</strong> 2*3*4 is in __init__, <em>truly</em>." in rater().html


def test_the_check_warns_of_systems_that_no_prompt_links(judging):
    table = outputs(2, ["Aardvark", "Badger"])
    table.loc[2:, "system"] = ["Cheetah", "Dingo"]
    assert "no prompt links 'Aardvark', 'Badger' with" in findings(judging(table))


def test_a_prompt_without_one_of_its_texts_shows_nothing_for_it(judging):
    table = outputs(1).assign(input="")
    judging(table, show=["question", "input"])
    assert "Input" not in rater().html


def test_outputs_need_no_prompt(judging):
    judging(show=[], task="rate")
    assert rater().html.count("This is an answer") == 1


def test_pictures_are_loaded_a_page_ahead_and_named_by_nothing(judging, tmp_path):
    table = outputs(2).assign(output=[f"Badger-{row}.jpg" for row in range(6)])
    for seed, name in enumerate(table["output"]):
        photo(seed).resize((300, 300)).save(tmp_path / name)
    judging(table)
    visitor = rater()
    ahead = visitor.html.partition('id="preloads"')[2]
    shown = visitor.advance().html.partition('id="preloads"')[0]
    addresses = [part.partition('"')[0] for part in shown.split('src="/pictures/')[1:]]
    assert len(addresses) == 2
    assert all(address in ahead for address in addresses)
    assert "Badger" not in shown


def test_a_bundles_methods_are_compared_without_their_names(project):
    block = {"task": "compare", "bundle": "lsat", "systems": ["clue", "nearest"], "prompts": 3}
    study = make_study(project, variants={}, blocks=[block | {"uncertainty": "aleatoric"}])
    assert [sorted(pair[1:]) for pair in pairs(study)] == [["clue", "nearest"]] * 3
    page = Visitor().agree().advance(steps=2).html
    assert page.count('class="card output"') == 2
    assert "The AI is less sure" in page
    assert "clue" not in page.lower()


def test_the_template_compares_a_models_explanations(project):
    study = templates.create("compare", references.find(project, "lsat"), "pilot", "Pilot", "test")
    assert "150 pairs on 50 prompts" in findings(study)


def test_one_systems_markdown_gives_every_system_the_same_look(judging):
    table = wide(outputs(1)).assign(Badger="```\ncode\n```")
    (prompt,) = opened_block(judging(table, systems=SYSTEMS)).prompts
    assert {output.shown[0].form for output in prompt.outputs} == {"markdown"}
