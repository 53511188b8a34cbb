"""The design check: what it reports, and what it refuses."""

import html
import json
import re

import pytest
from sklearn.datasets import load_iris

import explainers
from explainers import InputError
from surveys.domain.design import check, drawing
from surveys.domain.library import bundles
from surveys.tasktypes.forecast import fairness, learners, pool
from tests.support import BLOCK, TINY, Visitor, cli, ids, make_study, spec_of

LABELS_ONLY = {"labels": []}


def check(project, **fields):
    return check.check(project, spec_of(**fields)).to_dict()


def texts(found, level):
    return " ".join(f["text"] for f in found["findings"] if f["level"] == level)


def test_it_reports_the_key_and_the_time(project):
    found = check(project, blocks=[BLOCK | {"questions": 24}])
    assert found["can_open"]
    assert found["minutes"] == 8
    assert found["rules"][0]["key"] == [("certain", 12), ("uncertain", 12)]
    assert found["rules"][0]["constant_accuracy"] == 0.5


def test_the_default_design_leaves_room_over_many_redraws(project):
    labels = check(project, blocks=[BLOCK | {"context": 6, "questions": 6}])["simulated_learners"][
        0
    ]
    assert 0.45 <= labels["nearest_example_redrawn"] <= 0.6


def test_a_learner_uses_the_changed_items_of_its_variant(project, made_up):
    """Each rejected row is moved to the other side of the threshold, as far as it was from it."""

    def explain(rows):
        cut = rows["a"].quantile(0.8)
        mirrored = rows[rows["a"] > cut].assign(a=lambda rows: 2 * cut - rows["a"])
        return [explainers.Explanations("mirror", "total", "change", mirrored)]

    made_up(explain=explain)
    block = {"bundle": "made-up", "context_by": "paired"}
    found = check(project, variants={"labels": [], "mirror": ["mirror"]}, blocks=[block])
    labels, mirror = found["simulated_learners"]
    assert labels["nearest_example_redrawn"] < 0.7
    assert mirror["nearest_example_range"] == [1, 1]


def test_pinning_a_small_blocks_own_draw_does_not_make_it_a_ceiling(project):
    for seed in range(4):
        block = BLOCK | {"context_by": "random", "questions": 2, "seed": seed}
        drawn = drawing.draw(project, spec_of(blocks=[block]))[0]
        block |= {"pin_context": ids(drawn["context"]), "pin_questions": ids(drawn["sets"][0])}
        assert check(project, blocks=[block])["can_open"]


def test_pins_that_give_the_answers_away_are_refused(project, made_up):
    order = bundles.opened(made_up()).items["total"].sort_values().index.tolist()
    block = {"bundle": "made-up", "context": 20, "pin_context": order[3:13] + order[-13:-3]}
    block["pin_questions"] = order[:3] + order[-3:]
    found = check(project, variants=LABELS_ONLY, blocks=[block])
    assert re.search("100% right in this draw.*Unpin some items", texts(found, "error"))


def test_pinned_questions_are_said_to_be_unmatched(project):
    pinned = drawing.draw(project, spec_of())[0]["sets"][0][0]["item"]
    found = check(project, blocks=[BLOCK | {"pin_questions": [None, pinned]}])
    assert "1 of its questions are pinned" in texts(found, "warning")


def test_a_constant_answer_that_does_well_is_warned_of(project):
    block = {"bundle": "lsat", "task": "prediction", "tolerance": 5}
    assert "gets 100% right." in texts(check(project, blocks=[block]), "warning")


def test_a_class_that_no_example_has_is_named(project, mnist):
    bundles.add(project, mnist)
    found = check(project, blocks=[{"bundle": "mnist479", "task": "prediction", "context": 2}])
    assert re.search(r"no context item has the answer '\d'", texts(found, "warning"))


def test_changes_are_counted_over_rejected_items_only(project, made_up):
    def explain(rows):
        rejected = rows["a"].rank() > 160
        changed = rows.assign(a=rows["a"].mask(rejected, -9), b=rows["b"].where(rejected, 9))
        return [explainers.Explanations("mine", "total", "change", changed)]

    made_up(explain=explain)
    found = check(project, variants={"mine": ["mine"]}, blocks=[{"bundle": "made-up"}])
    assert found["changed_features"][0]["all_items"].lower() == "a 100%"


@pytest.mark.parametrize("design", ["neighbours", "random"])
def test_a_block_at_ceiling_cannot_be_opened(project, made_up, design):
    made_up(apart=50)
    block = {"bundle": "made-up", "context_by": design, "context": 20}
    with pytest.raises(
        InputError, match=r"with labels only.* over 30 redraws.*allow_ceiling: true"
    ):
        make_study(project, variants=LABELS_ONLY, blocks=[block])


def test_a_ceiling_that_is_meant_opens_with_a_note(project, made_up):
    made_up(apart=50)
    block = {"bundle": "made-up", "context_by": "random", "context": 20, "allow_ceiling": True}
    assert make_study(project, variants=LABELS_ONLY, blocks=[block]).status == "open"
    assert "next to nothing to add" in texts(
        check(project, variants=LABELS_ONLY, blocks=[block]), "note"
    )


def test_a_draw_that_is_at_ceiling_by_luck_is_passed_over(project):
    def best_scores(**block):
        blocks = [BLOCK | {"context_by": "random", "questions": 6} | block]
        scores = []
        for seed in range(25):
            spec = spec_of(seed=seed, blocks=blocks)
            pool = pool.ForecastPool.of(spec.blocks[0], bundles.opened(project.bundles.get()), 1)
            picked = fairness.as_picked(pool, drawing.draw(project, spec)[0])
            scores += learners.accuracies(pool, picked, []).values()
        return max(scores)

    assert best_scores(allow_ceiling=True) == 1
    assert best_scores() < 0.9


@pytest.mark.parametrize("variants", [2, 3])
def test_its_power_is_the_planning_pages_and_the_commands(project, owner, variants):
    names = dict(list({"labels": [], "clue": ["clue"], "sham": ["placebo"]}.items())[:variants])
    cohorts = {"main": {"places": 43 * variants}}
    make_study(project, False, variants=names, cohorts=cohorts, blocks=[BLOCK | {"questions": 9}])
    page = owner.get("/studies/pilot/check/").text
    stated = re.search(r"With 43 participants a variant.* is about (\d+%)", page)[1]
    link = html.unescape(re.search(r'href="(/power/[^"]+)">plan it', page)[1])
    assert f"43 participants a variant with 9 questions give {stated} power" in owner.get(link).text
    options = ["--participants", 43, "--questions", 9, "--variants", variants, "--json"]
    curves = json.loads(cli("power", *options).stdout)["curves"]
    assert [f"{row['power']:.0%}" for row in curves if row["questions"] == 9] == [stated]


def test_a_small_study_is_warned_of_its_power(project):
    found = check(project, cohorts={"main": {"places": 16}}, blocks=[BLOCK | {"questions": 24}])
    assert "With 8 participants a variant" in texts(found, "warning")


def test_the_features_that_a_method_changes_are_shown_everywhere(project, owner, lsat):
    run = explainers.load(lsat)
    clues = run.shown("clue", "epistemic").dropna()
    share = (clues["race"] != run.items()["race"][clues.index]).mean()
    make_study(project, False, blocks=[BLOCK | {"uncertainty": "epistemic"}])
    card = f"/bundles/{project.bundles.get().pk}/"
    for address in [card, "/studies/pilot/items/", "/studies/pilot/check/"]:
        assert f"Race {share:.0%}" in owner.get(address).text, address
    assert f"Race {share:.0%}" in cli("study", "check", "pilot").stdout


@pytest.fixture
def easy(project, tmp_path):
    """Two species of iris, which any model tells apart."""
    flowers = load_iris(as_frame=True).frame.query("target < 2")
    run = explainers.explain(flowers, tmp_path / "b", target="target", test_share=0.5, **TINY)
    return bundles.store(project, run.bundle)


def test_the_card_and_the_check_say_that_a_model_is_hardly_ever_unsure(project, owner, easy):
    found = check(project, blocks=[{"bundle": easy.reference, "context": 2, "questions": 2}])
    assert "hardly ever unsure" in texts(found, "warning")
    assert "hardly ever unsure" in owner.get(f"/bundles/{easy.pk}/").text


def test_a_model_that_is_often_unsure_is_not_said_to_be_sure(project, owner, compas):
    for stored in [project.bundles.get(), bundles.add(project, compas)]:
        assert "hardly ever" not in owner.get(f"/bundles/{stored.pk}/").text


def test_participants_are_told_only_that_the_model_is_less_sure(project, easy):
    block = {"bundle": easy.reference, "context": 2, "questions": 2, "allow_ceiling": True}
    make_study(project, blocks=[block])
    page = Visitor().agree().advance(steps=2).html
    assert "it is <strong>less sure</strong> about the cases" in page
    assert not re.search(r"unsure|is sure\b", page)
