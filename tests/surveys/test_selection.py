from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import explainers
from explainers import InputError
from explainers.bundle.writer import assemble
from surveys.domain.design import check, drawing
from surveys.domain.library import bundles
from surveys.domain.taking.survey import Survey
from surveys.studyfile.text import parse
from tests.support import BLOCK, ROOT, ids, make_study, spec_of


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=12)
@given(seed=st.integers(0, 10**6))
def test_the_papers_tabular_study_is_fair_for_any_seed(project, compas, seed):
    bundles.add(project, compas)
    spec = parse((ROOT / "examples/tabular.yaml").read_text()).model_copy(update={"seed": seed})
    checked = check.check(project, spec)
    assert not checked.errors and [len(drawn["sets"][0]) for drawn in checked.design] == [
        6,
        7,
        6,
        5,
    ]
    everything = [
        entry for drawn in checked.design for entry in drawn["context"] + drawn["sets"][0]
    ]
    assert len({e["name"] for e in everything}) == len({str(e["rows"]) for e in everything}) == 44
    assert Counter(q["truth"] for drawn in checked.design for q in drawn["sets"][0]) == {
        "certain": 12,
        "uncertain": 12,
    }
    for block, drawn in zip(spec.blocks, checked.design, strict=True):
        heights = checked.bundle(block.bundle).items[block.uncertainty]
        assert sum(item["truth"] == "certain" for item in drawn["context"]) == block.context / 2
        assert (
            abs(sum(q["truth"] == "certain" for q in drawn["sets"][0]) - block.questions / 2) <= 0.5
        )
        for entry in drawn["context"] + drawn["sets"][0]:
            rank = (heights <= heights[entry["item"]]).mean()
            assert rank > 0.84 if entry["truth"] == "uncertain" else rank < 0.76


def test_what_a_survey_shows_as_certain_is_certain(project, lsat):
    """Reads the page's own text back into a row, and asks the model."""
    run = explainers.load(lsat)
    drawn = drawing.draw(project, spec_of(blocks=[BLOCK | {"context": 40, "alternatives": 2}]))[0]
    features, rows = {f.label: f for f in run.bundle.manifest.space.features}, []
    for item in drawn["context"]:
        assert bool(item["explanations"]["clue"]) == (item["truth"] == "uncertain")
        for shown in item["explanations"]["clue"]:
            assert shown["verdict"]["text"] == "Then the AI is more sure" and shown["changes"]
            rows.append(dict(item["rows"]) | {label: new for label, _, new in shown["changes"]})
    frame = run.items().head(len(rows)).copy()
    for label, f in features.items():
        back = {f.readable(level): level for level in getattr(f, "levels", [])}
        frame[f.name] = [back[row[label]] if back else float(row[label].split()[0]) for row in rows]
    assert (
        len(rows) > 20 and (run.uncertainty(frame)["aleatoric"] <= run.threshold("aleatoric")).all()
    )


def test_items_do_not_depend_on_the_variants_or_their_explanations(project, lsat):
    bundle = explainers.load(lsat).bundle
    bare = assemble(
        bundle.manifest.model_copy(update={"name": "bare"}), bundle.items.reset_index(), []
    )
    bundles.store(project, replace(bare))
    one, other = (
        drawing.draw(project, spec_of(variants=v))[0]
        for v in [{"a": []}, {"b": ["placebo"], "c": ["clue"]}]
    )
    assert ids(one["context"] + one["sets"][0]) == ids(other["context"] + other["sets"][0])
    empty = check.check(project, spec_of(blocks=[BLOCK | {"bundle": "bare"}]))
    assert ids(empty.design[0]["context"]) == ids(one["context"])
    assert "variant 'clue' has nothing to show" in empty.errors[0]


def test_the_mnist_example_shows_both_patterns(project, mnist):
    tags = bundles.opened(bundles.add(project, mnist)).items["tag"]
    drawn = drawing.draw(project, parse((ROOT / "examples/mnist.yaml").read_text()))[0]
    assert Counter(tags[ids(drawn["context"])]) == dict.fromkeys(
        ["dashed seven", "closed four", "plain seven", "open four"], 2
    )
    assert {tags[q["item"]] for q in drawn["sets"][0] if q["truth"] == "uncertain"} == {
        "dashed seven",
        "closed four",
    }


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"blocks": [BLOCK, BLOCK | {"name": "Big", "questions": 100}], "question_sets": 20},
            r"Block 2 \(Big\) can't be filled: it needs more than the \d+ different uncertain",
        ),
        ({"blocks": [BLOCK | {"pin_questions": [-5]}]}, "pinned item '-5'"),
        ({"blocks": [BLOCK | {"uncertain_from": ["cats"]}]}, "no item has the tag 'cats'"),
        ({"blocks": [BLOCK | {"bundle": "/etc"}]}, "blocks.1.bundle: The project has no bundle"),
        ({"variants": {"a": ["clew"]}}, "has no method 'clew'"),
        ({"plan": {"outcome": "error"}}, "no block measures 'error'"),
        ({"blocks": [{"task": "concepts", "bundle": "lsat"}]}, "has no attributes"),
    ],
)
def test_a_design_that_cannot_work_says_why(project, fields, message):
    with pytest.raises(InputError, match=message):
        make_study(project, **fields)


def test_a_leak_or_a_false_label_cannot_be_opened(project, lsat):
    bundle, drawn = explainers.load(lsat).bundle, drawing.draw(project, spec_of())[0]
    context, question = (
        ids(drawn["context"]),
        next(q["item"] for q in drawn["sets"][0] if q["truth"] == "certain"),
    )
    table = bundle.explanations.query("method == 'clue'")
    flawed = {
        "leaky": (
            table.assign(content=[bundle.items["content"][question]] * len(table)),
            f"shows item {question}, which is a question",
        ),
        "false": (
            table.assign(content=bundle.items["content"][table["item"]].tolist()),
            "a label is false",
        ),
    }
    for name, (explanations, message) in flawed.items():
        manifest = bundle.manifest.model_copy(update={"name": name})
        bundles.store(project, assemble(manifest, bundle.items.reset_index(), [explanations]))
        with pytest.raises(InputError, match=message):
            make_study(
                project,
                slug=name,
                blocks=[
                    BLOCK | {"bundle": name, "pin_context": context, "pin_questions": [question]}
                ],
            )
    unpinned = drawing.draw(project, spec_of(blocks=[BLOCK | {"bundle": "leaky"}]))[0]
    assert question not in ids(unpinned["sets"][0]) and ids(unpinned["context"]) == context


@given(st.integers(1, 6))
def test_counterbalancing_evens_out_places_and_neighbours(count):
    intro = {
        "task": "questionnaire",
        "questions": [{"name": "age", "text": "Age?", "type": "number"}],
    }
    orders = Survey(spec_of(counterbalance=True, blocks=[intro] + [BLOCK] * count), []).orders
    assert all(order[0] == 0 and sorted(order) == list(range(count + 1)) for order in orders)
    places = Counter(pair for order in orders for pair in enumerate(order[1:]))
    follows = Counter(pair for order in orders for pair in zip(order[1:], order[2:], strict=False))
    assert len(places) == count**2 and len(set(places.values())) == 1
    assert len(follows) == count * (count - 1) and len(set(follows.values())) <= 1
