"""The designs: what each shows, and that nothing but understanding predicts an answer."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import explainers
from explainers import InputError
from explainers.bundle.writer import assemble
from surveys.domain.design import drafts, drawing, editing, studies
from surveys.domain.design.preview import in_variants
from surveys.domain.library import bundles, references
from surveys.domain.taking.survey import Survey
from surveys.tasktypes.forecast import all_context
from tests.support import BLOCK, Visitor, ids, make_study, spec_of

PAIRED = BLOCK | {"context_by": "paired"}
MATCHED_DESIGNS = pytest.mark.parametrize("design", ["neighbours", "paired"])


@pytest.fixture
def project(project, compas):
    bundles.add(project, compas)
    return project


def draw(project, block, **fields):
    return drawing.draw(project, spec_of(blocks=[block], **fields))[0]


def points_of(project, name):
    """Worked out here from the values, apart from the code that draws."""
    bundle = bundles.opened(references.find(project, name))
    space = bundle.manifest.space
    rows = space.frame(bundle.values).set_axis(bundle.items.index)
    if space.type == "picture":
        return rows
    numbers = [feature.name for feature in space.features if feature.type == "number"]
    rows[numbers] /= rows[numbers].std(ddof=0)
    return pd.get_dummies(rows, columns=rows.columns.difference(numbers).tolist(), dtype=float)


def distances(points, item, others):
    return np.abs(points.loc[others].to_numpy() - points.loc[item].to_numpy()).sum(1)


def agree(drawn, one, other):
    if "tolerance" in drawn:
        return abs(float(one["truth"]) - float(other["truth"])) <= drawn["tolerance"] + 1e-9
    return one["truth"] == other["truth"]


def questions_over_seeds(project, block, seeds):
    """A row for each question, with what could give it away."""
    points, rows = points_of(project, block["bundle"]), []
    for seed in range(seeds):
        drawn = draw(project, block, seed=seed, variants={"labels": []})
        for position, question in enumerate(drawn["sets"][0]):
            context = drawn["context"] or question["context"]
            gaps = distances(points, question["item"], ids(context))
            beside = ids(context).index(question["near"])
            rows.append(
                {
                    "same answer": agree(drawn, question, context[beside]),
                    "copying is right": agree(drawn, question, context[gaps.argmin()]),
                    "distance to its example": gaps[beside],
                    "distance to the context": gaps.min(),
                    "position": position,
                    "name": int(question["name"].split()[-1]),
                }
            )
    return pd.DataFrame(rows)


@MATCHED_DESIGNS
@pytest.mark.parametrize(
    "block",
    [
        {"bundle": "lsat", "uncertainty": "aleatoric"},
        {"bundle": "lsat", "uncertainty": "epistemic"},
        {"bundle": "compas", "uncertainty": "epistemic"},
        {"bundle": "compas", "task": "prediction"},
        {"bundle": "lsat", "task": "prediction"},
    ],
    ids=lambda block: "-".join(block.values()),
)
def test_nothing_but_understanding_predicts_the_answer(project, block, design):
    table = questions_over_seeds(project, block | {"context_by": design, "questions": 10}, 30)
    assert table["same answer"].mean() == pytest.approx(0.5, abs=0.05)
    assert table["copying is right"].mean() <= 0.7
    for cue in ["distance to its example", "distance to the context", "position", "name"]:
        assert roc_auc_score(table["same answer"], table[cue]) == pytest.approx(0.5, abs=0.11), cue


@MATCHED_DESIGNS
def test_distance_does_not_predict_the_answer_for_pictures(project, mnist, design):
    bundles.add(project, mnist)
    block = {"bundle": "mnist479", "context_by": design, "questions": 20}
    table = questions_over_seeds(project, block, 4)
    auc = roc_auc_score(table["same answer"], table["distance to the context"])
    assert auc == pytest.approx(0.5, abs=0.1)


@MATCHED_DESIGNS
def test_the_length_of_a_page_does_not_predict_its_answer(project, design):
    """`local-sensitivity` has nothing for some items, which makes a paired page shorter."""
    variants = {"labels": [], "clue": ["clue"], "sensitivity": ["local-sensitivity"]}
    block = {"bundle": "compas", "uncertainty": "epistemic", "context_by": design, "questions": 10}
    pages, rejected = [], []
    for seed in range(20):
        spec = spec_of(seed=seed, variants=variants, blocks=[block])
        survey = Survey(spec, drawing.draw(project, spec))
        for i, question in enumerate(survey.design[0]["sets"][0]):
            pages.append(in_variants(survey, survey.steps[f"0/q0.{i}"]))
            rejected.append(question["truth"] == "uncertain")
    lines = pd.DataFrame(pages).map(lambda html: len(re.findall("<(?:tr|li|p|header)[ >]", html)))
    for variant in variants:
        assert roc_auc_score(rejected, lines[variant]) == pytest.approx(0.5, abs=0.08), variant


def test_neighbours_are_far_closer_to_the_context_than_random_questions(project):
    points = points_of(project, "lsat")

    def mean_distance(design):
        draws = [draw(project, BLOCK | {"context_by": design}, seed=seed) for seed in range(8)]
        return np.mean(
            [
                distances(points, question, ids(drawn["context"])).min()
                for drawn in draws
                for question in ids(drawn["sets"][0])
            ]
        )

    assert mean_distance("neighbours") < 0.7 * mean_distance("random")


def test_each_rejected_context_item_gets_a_question_with_either_answer(project):
    drawn = draw(project, BLOCK | {"context": 6, "questions": 6})
    rejected = [entry["item"] for entry in drawn["context"] if entry["truth"] == "uncertain"]
    assert sorted((q["near"], q["truth"]) for q in drawn["sets"][0]) == sorted(
        (item, truth) for item in rejected for truth in ["certain", "uncertain"]
    )


def test_a_paired_question_stands_beside_the_nearest_rejected_item_that_is_not_asked(
    project, made_up
):
    rejected = bundles.opened(made_up()).is_rejected("total")
    points = points_of(project, "made-up")
    drawn = draw(project, {"bundle": "made-up", "context_by": "paired", "margin": 0})
    left = rejected.index[rejected].difference(ids(drawn["sets"][0]))
    for question in drawn["sets"][0]:
        partner, other = question["context"]
        assert (partner["truth"], other["truth"]) == ("uncertain", "certain")
        assert partner["item"] == left[distances(points, question["item"], left).argmin()]


@MATCHED_DESIGNS
def test_what_explanations_say_changes_no_item(project, lsat, design):
    """Two bundles whose CLUEs differ in values, size and uncertainty. No item has those values."""
    bundle = explainers.load(lsat).bundle
    table = bundle.explanations.query("method == 'clue'")
    draws = []
    for seed in range(2):
        scores = np.random.default_rng(seed).uniform(100, 200, len(table))
        contents = [[f"{x:.1f}", *row[1:]] for x, row in zip(scores, table["content"], strict=True)]
        manifest = bundle.manifest.model_copy(update={"name": f"said-{seed}"})
        said = table.assign(content=contents, distance=scores, uncertainty=1 / scores)
        other = assemble(manifest, bundle.items.reset_index(), [said])
        bundles.store(project, other)
        drawn = draw(project, BLOCK | {"bundle": manifest.name, "context_by": design})
        draws.append(ids(drawn["sets"][0] + all_context(drawn)))
    assert draws[0] == draws[1]


@pytest.mark.parametrize("design", ["neighbours", "paired", "random"])
@pytest.mark.parametrize("task", ["uncertainty", "prediction"])
@pytest.mark.parametrize("bundle", ["lsat", "compas", "mnist479"])
def test_every_design_can_be_taken_with_sets_practice_and_an_odd_count(
    project, mnist, bundle, task, design
):
    if bundle == "mnist479":
        bundles.add(project, mnist)
    block = {"bundle": bundle, "task": task, "context_by": design, "questions": 5, "practice": 1}
    study = make_study(project, blocks=[block | {"attention": 1}], question_sets=2)
    drawn = study.current.design[0]
    used = ids(drawn["practice"] + sum(drawn["sets"], []) + all_context(drawn))
    assert len(used) == len(set(used))
    scored = Visitor().agree().finish().record.answers.filter(role="question")
    assert [answer.correct for answer in scored] == [True] * 5


@pytest.mark.parametrize("bundle", ["lsat", "compas"])
def test_a_prediction_block_with_two_examples_always_has_an_explanation(project, bundle):
    for seed in range(25):
        drawn = draw(project, {"task": "prediction", "bundle": bundle, "context": 2}, seed=seed)
        assert sum(bool(entry["explanations"]["clue"]) for entry in drawn["context"]) == 1


def test_drawing_goes_on_until_a_sparse_method_has_something_to_show(project, made_up):
    def explain(rows):
        changed = rows.nlargest(4, "a").assign(a=-9.0)
        return [explainers.Explanations("rare", "total", "change", changed)]

    made_up(explain=explain)
    for seed in range(10):
        drawn = draw(project, {"bundle": "made-up"}, seed=seed, variants={"a": ["rare"]})
        forms = [shown["form"] for e in drawn["context"] for shown in e["explanations"]["rare"]]
        assert "change" in forms


def test_a_paired_variant_shows_either_a_certain_item_or_its_change(project):
    variants = {"labels": [], "clue": ["clue"], "scores": ["global-sensitivity"]}
    study = make_study(project, variants=variants, blocks=[PAIRED])
    names = {entry["name"] for entry in all_context(study.current.design[0])}
    for _ in variants:
        visitor = Visitor().agree().advance(steps=2)
        with_change = visitor.record.variant == "clue"
        assert ("If this were changed" in visitor.html) == with_change
        assert sum(f"<b>{name}</b>" in visitor.html for name in names) == (1 if with_change else 2)


def test_a_paired_block_that_runs_out_of_rejected_items_says_so(project, made_up):
    made_up()
    with pytest.raises(InputError, match="ask (for )?fewer"):
        draw(project, {"bundle": "made-up", "context_by": "paired", "questions": 80})


def test_a_pinned_question_never_gets_a_partner_whose_explanation_shows_it(project, made_up):
    """The most certain row is what every rejected row but one is changed into."""

    def explain(rows):
        explained = rows.nlargest(40, "a").iloc[1:]
        changed = explained.assign(**rows.loc[rows["a"].idxmin()])
        return [explainers.Explanations("same", "total", "change", changed)]

    items = bundles.opened(made_up(explain=explain)).items
    block = {"bundle": "made-up", "context_by": "paired", "margin": 0, "questions": 1}
    block["pin_questions"] = [int(items["total"].idxmin())]
    question = draw(project, block, variants={"a": ["same"]})["sets"][0][0]
    assert question["near"] == items["total"].idxmax()


def test_a_paired_block_ignores_the_settings_of_a_shared_context(project):
    block = {"bundle": "compas", "task": "prediction", "context_by": "paired", "questions": 100}
    assert draw(project, block | {"context": 40, "pin_context": [-1]}) == draw(project, block)


@MATCHED_DESIGNS
def test_no_constant_answers_most_of_a_numeric_forecast(project, design):
    block = {"bundle": "lsat", "task": "prediction", "context_by": design, "questions": 30}
    shares = []
    for seed in range(5):
        drawn = draw(project, block, seed=seed)
        truths = np.array([float(question["truth"]) for question in drawn["sets"][0]])
        shares.append((np.abs(truths - truths[:, None]) <= drawn["tolerance"]).mean(1).max())
    assert np.mean(shares) < 0.55


def after_swap(project, block, choose):
    """The questions before, the swapped item, and the block after."""
    study = make_study(project, False, blocks=[block])
    before = drawing.draw(project, drafts.draft_of(study))[0]["sets"][0]
    swapped = choose(before)
    editing.steer(study, 0, "swap", swapped, "test")
    return before, swapped, drawing.draw(project, drafts.draft_of(study))[0]


@MATCHED_DESIGNS
def test_swapping_a_question_leaves_the_others_with_their_examples(project, design):
    def examples(questions):
        return {(q["item"], q["near"], *ids(q["context"])) for q in questions}

    block = BLOCK | {"context_by": design, "questions": 12}
    before, swapped, after = after_swap(project, block, lambda questions: questions[0]["item"])
    assert swapped not in ids(after["sets"][0])
    assert examples(before[1:]) < examples(after["sets"][0])


def test_swapping_an_example_frees_the_places_of_its_questions(project):
    before, swapped, after = after_swap(project, BLOCK, lambda questions: questions[0]["near"])
    assert swapped not in ids(after["context"])
    kept = {question["item"] for question in before if question["near"] != swapped}
    pins = drafts.draft_of(studies.find("pilot")).blocks[0].pin_questions
    assert set(pins) == {*kept, None}


def test_swapping_an_example_keeps_a_pinned_question(project):
    pinned = draw(project, BLOCK)["sets"][0][0]["item"]

    def its_example(questions):
        return next(question["near"] for question in questions if question["item"] == pinned)

    _, _, after = after_swap(project, BLOCK | {"pin_questions": [pinned]}, its_example)
    assert pinned in ids(after["sets"][0])
