"""The design check: what it reports, and what it refuses."""

import html
import json
import re

import pytest
from sklearn.datasets import load_iris

import explainers
from explainers import InputError
from surveys import domain
from tests.support import BLOCK, TINY, Visitor, cli, make_study, spec_of

LABELS_ONLY = {"labels": []}


def check(project, **fields):
    return domain.check.check(project, spec_of(**fields)).to_dict()


def texts(found, level):
    return " ".join(f["text"] for f in found["findings"] if f["level"] == level)


def test_it_reports_the_key_and_the_time(project):
    found = check(project, blocks=[BLOCK | {"questions": 24}])
    assert found["can_open"]
    assert found["minutes"] == 8
    assert found["rules"][0]["key"] == [("certain", 12), ("uncertain", 12)]
    assert found["rules"][0]["constant_accuracy"] == 0.5


def test_the_default_design_leaves_room_that_a_clue_can_use(project):
    labels, clue = check(project, blocks=[BLOCK | {"context": 6, "questions": 6}])[
        "simulated_learners"
    ]
    assert 0.45 <= labels["nearest_example_redrawn"] <= 0.6
    assert clue["nearest_example_redrawn"] > labels["nearest_example_redrawn"] + 0.05
    low, high = clue["nearest_example_range"]
    assert low < clue["nearest_example_redrawn"] < high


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
            material = domain.material.Material.of(
                spec.blocks[0], domain.bundles.opened(project.bundles.get()), 1
            )
            picked = domain.fairness.as_picked(material, domain.design.draw(project, spec)[0])
            scores += domain.learners.accuracies(material, picked, []).values()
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
    return domain.bundles.store(project, run.bundle)


def test_the_card_and_the_check_say_that_a_model_is_hardly_ever_unsure(project, owner, easy):
    found = check(project, blocks=[{"bundle": easy.reference, "context": 2, "questions": 2}])
    assert "hardly ever unsure" in texts(found, "warning")
    assert "hardly ever unsure" in owner.get(f"/bundles/{easy.pk}/").text


def test_a_model_that_is_often_unsure_is_not_said_to_be_sure(project, owner, compas):
    for stored in [project.bundles.get(), domain.bundles.add(project, compas)]:
        assert "hardly ever" not in owner.get(f"/bundles/{stored.pk}/").text


def test_participants_are_told_only_that_the_model_is_less_sure(project, easy):
    block = {"bundle": easy.reference, "context": 2, "questions": 2, "allow_ceiling": True}
    make_study(project, blocks=[block])
    page = Visitor().agree().advance(steps=2).html
    assert "it is <strong>less sure</strong> about the cases" in page
    assert not re.search(r"unsure|is sure\b", page)
