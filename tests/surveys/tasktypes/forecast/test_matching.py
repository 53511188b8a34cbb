"""The matched designs: nothing but understanding predicts an answer."""

import re

import numpy as np
import pandas as pd
import pytest
from django.template.loader import render_to_string
from sklearn.metrics import roc_auc_score

from explainers import Explanations, InputError
from surveys.domain.design import drawing
from surveys.domain.library import bundles, references
from surveys.domain.taking.routes import Trial
from tests.support import BLOCK, drawn_block, item_ids, spec_of
from tests.surveys.samples import LABELS_ONLY

MATCHED_DESIGNS = pytest.mark.parametrize("design", ["neighbours", "paired"])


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


def agree(block, one, other):
    if block.tolerance is None:
        return one.truth == other.truth
    return abs(float(one.truth) - float(other.truth)) <= block.tolerance + 1e-9


def questions_over_seeds(project, block, seeds):
    """A row for each question, with what could give it away."""
    points = points_of(project, block["bundle"])
    rows = []
    for seed in range(seeds):
        drawn = drawn_block(project, block, seed=seed, variants=LABELS_ONLY)
        for position, question in enumerate(drawn.questions):
            context = drawn.context or question.context
            gaps = distances(points, question.item, item_ids(context))
            beside = item_ids(context).index(question.near)
            rows.append(
                {
                    "same answer": agree(drawn, question, context[beside]),
                    "copying is right": agree(drawn, question, context[gaps.argmin()]),
                    "distance to its example": gaps[beside],
                    "distance to the context": gaps.min(),
                    "position": position,
                    "name": int(question.name.split()[-1]),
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
def test_nothing_but_understanding_predicts_the_answer(project, compas, block, design):
    if block["bundle"] == "compas":
        bundles.add(project, compas)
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


def html_of(page):
    content = page.step.show(page.methods, "") | {"words": page.step.words}
    return render_to_string(page.step.template, content)


def count_lines(html):
    return len(re.findall("<(?:tr|li|p|header)[ >]", html))


@MATCHED_DESIGNS
def test_the_length_of_a_page_does_not_predict_its_answer(project, compas, design):
    """`local-sensitivity` has nothing for some items, which makes a paired page shorter."""
    bundles.add(project, compas)
    variants = {"labels": [], "clue": ["clue"], "sensitivity": ["local-sensitivity"]}
    block = {"bundle": "compas", "uncertainty": "epistemic", "context_by": design, "questions": 10}
    pages = []
    rejected = []
    for seed in range(20):
        spec = spec_of(seed=seed, variants=variants, blocks=[block])
        survey = drawing.draw(project, spec).survey()
        for position, question in enumerate(survey.blocks[0].questions):
            trials = [Trial(f"0/q0.{position}", variant) for variant in variants]
            pages.append({trial.variant: html_of(survey.page(trial)) for trial in trials})
            rejected.append(question.truth == "uncertain")
    lines = pd.DataFrame(pages).map(count_lines)
    for variant in variants:
        assert roc_auc_score(rejected, lines[variant]) == pytest.approx(0.5, abs=0.08), variant


def mean_distance_to_the_context(project, design):
    points = points_of(project, "lsat")
    nearest = []
    for seed in range(8):
        drawn = drawn_block(project, BLOCK | {"context_by": design}, seed=seed)
        for question in drawn.questions:
            nearest.append(distances(points, question.item, item_ids(drawn.context)).min())
    return np.mean(nearest)


def test_neighbours_are_far_closer_to_the_context_than_random_questions(project):
    neighbours = mean_distance_to_the_context(project, "neighbours")
    assert neighbours < 0.7 * mean_distance_to_the_context(project, "random")


def test_each_rejected_context_item_gets_a_question_with_either_answer(project):
    drawn = drawn_block(project, BLOCK | {"context": 6, "questions": 6})
    rejected = [example.item for example in drawn.context if example.truth == "uncertain"]
    expected = [(item, truth) for item in rejected for truth in ["certain", "uncertain"]]
    asked = [(question.near, question.truth) for question in drawn.questions]
    assert sorted(asked) == sorted(expected)


def test_a_paired_question_stands_beside_the_nearest_rejected_item_that_is_not_asked(
    project, made_up
):
    rejected = bundles.opened(made_up()).is_rejected("total")
    points = points_of(project, "made-up")
    drawn = drawn_block(project, {"bundle": "made-up", "context_by": "paired", "margin": 0})
    not_asked = rejected.index[rejected].difference(item_ids(drawn.questions))
    for question in drawn.questions:
        partner, other = question.context
        assert partner.truth == "uncertain"
        assert other.truth == "certain"
        assert partner.item == not_asked[distances(points, question.item, not_asked).argmin()]


def test_a_paired_block_that_runs_out_of_rejected_items_says_so(project, made_up):
    made_up()
    with pytest.raises(InputError, match="ask (for )?fewer"):
        drawn_block(project, {"bundle": "made-up", "context_by": "paired", "questions": 80})


def test_a_pinned_question_never_gets_a_partner_whose_explanation_shows_it(project, made_up):
    """The most certain row is what every rejected row but one is changed into."""

    def explain(rows):
        explained = rows.nlargest(40, "a").iloc[1:]
        changed = explained.assign(**rows.loc[rows["a"].idxmin()])
        return [Explanations("same", "total", "change", changed)]

    uncertainty = bundles.opened(made_up(explain=explain)).items["total"]
    block = {
        "bundle": "made-up",
        "context_by": "paired",
        "margin": 0,
        "questions": 1,
        "pin_questions": [int(uncertainty.idxmin())],
    }
    (question,) = drawn_block(project, block, variants={"a": ["same"]}).questions
    assert question.near == uncertainty.idxmax()


def test_a_paired_block_ignores_the_settings_of_a_shared_context(project, compas):
    bundles.add(project, compas)
    block = {"bundle": "compas", "task": "prediction", "context_by": "paired", "questions": 100}
    with_settings = drawn_block(project, block | {"context": 40, "pin_context": [-1]})
    assert with_settings.stored() == drawn_block(project, block).stored()


@MATCHED_DESIGNS
def test_no_constant_answers_most_of_a_numeric_forecast(project, design):
    block = {"bundle": "lsat", "task": "prediction", "context_by": design, "questions": 30}
    shares = []
    for seed in range(5):
        drawn = drawn_block(project, block, seed=seed)
        truths = np.array([float(question.truth) for question in drawn.questions])
        right = np.abs(truths - truths[:, None]) <= drawn.tolerance
        shares.append(right.mean(1).max())
    assert np.mean(shares) < 0.55
