"""Within-subject and mixed designs."""

from collections import Counter
from itertools import groupby, pairwise
from random import Random

import pandas as pd
import pytest

from explainers import InputError
from surveys.domain.design import check, drafts, drawing, simulation, steering
from surveys.domain.library import bundles
from surveys.domain.taking import joining, participants
from surveys.domain.taking.survey import survey_of
from surveys.models import Answer, State
from tests.support import BLOCK, Visitor, download, item_ids, make_study, spec_of
from tests.surveys.designs.samples import (
    CHANGE,
    EASE,
    MIXED,
    RATING,
    THREE,
    pages_of,
    questions_on,
    survey_for,
)

FOUR = THREE | {"placebo": ["placebo"]}


@pytest.mark.parametrize(
    "variants, context_by, questions, sets",
    [(THREE, "neighbours", 7, 2), (FOUR, "random", 8, 1), (THREE, "paired", 6, 1)],
)
def test_items_rotate_through_the_levels(project, variants, context_by, questions, sets):
    block = BLOCK | {"context_by": context_by, "questions": questions, "practice": 1}
    survey = survey_for(project, variants=variants, within=True, blocks=[block], question_sets=sets)
    seen = Counter()
    for rota in range(survey.rotas):
        asked = questions_on(survey, survey.route("all", rota, Random(rota)))
        assert len({item for _, _, item in asked}) == len(asked) == questions
        met = [variant for variant, _ in groupby(variant for _, variant, _ in asked)]
        assert met == survey.order_of("all", rota)
        seen.update(asked)
    assert len(seen) == len(variants) * questions * sets
    assert len(set(seen.values())) == 1

    parts = survey.blocks[0].draws
    shown = [set(item_ids(part.all_context + part.practice + part.questions)) for part in parts]
    assert len(set.union(*shown)) == sum(map(len, shown))
    for whole in [survey.blocks[0], *parts]:
        truths = Counter(question.truth for question in whole.sets[0])
        assert abs(truths["certain"] - truths["uncertain"]) <= 1


def test_orders_stay_balanced_when_people_drop_out(project):
    study = make_study(project, variants=THREE, within=True)
    survey = survey_of(study.current_id)
    rng = Random(0)
    staying = []
    while len(staying) < 2 * survey.rotas:
        arm, rota = joining.assign(study, survey, "main")
        fields = {"identity": rng.random(), "cohort": "main", "variant": arm, "rota": rota}
        person = study.participants.create(version=study.current, state=State.FINISHED, **fields)
        staying.append(person)
        if rng.random() < 0.3:
            participants.erase(staying.pop(rng.randrange(len(staying))))
    orders = [survey.order_of(person.variant, person.rota) for person in staying]
    assert set(Counter(pair for order in orders for pair in enumerate(order)).values()) == {4}
    assert set(Counter(pair for order in orders for pair in pairwise(order)).values()) == {4}


def test_counterbalancing_keeps_the_run_together_and_crosses_every_order(project):
    blocks = [BLOCK | {"explained": False}, BLOCK, BLOCK, RATING | {"each_level": True}]
    survey = survey_for(project, within=True, counterbalance=True, blocks=blocks)
    ways = {tuple(survey.visits("all", rota)) for rota in range(survey.rotas)}
    assert len(ways) == survey.rotas == 4
    orders = {tuple(visit.position for visit in way) for way in ways}
    assert orders == {(0, 1, 2, 3, 1, 2, 3), (0, 2, 1, 3, 2, 1, 3)}


def test_a_mixed_study_is_taken_monitored_and_exported(project, owner):
    closing = RATING | {"name": "closing"}
    blocks = [BLOCK | {"name": "task"}, RATING | {"each_level": True}, closing]
    make_study(project, blocks=blocks, **MIXED)
    visitor = Visitor().agree()
    other = Visitor().agree().advance(steps=4)
    assert {visitor.record.variant, other.record.variant} == {"all/slow", "all/free"}

    assert [CHANGE in page for page in pages_of(visitor)] == [False] * 5 + [True] * 3 + [False] * 2
    pace = visitor.record.variant.removeprefix("all/")
    assert Counter(visitor.record.answers.values_list("block", "variant")) == {
        ("task", f"labels/{pace}"): 2,
        ("task", f"clue/{pace}"): 2,
        ("rating", f"labels/{pace}"): 1,
        ("rating", f"clue/{pace}"): 1,
        ("closing", f"all/{pace}"): 1,
    }
    live = owner.get("/studies/pilot/").context["live"]
    assert [group["variant"] for group in live["groups"]] == ["all/slow", "all/free"]
    assert live["unfinished"] == [{"page": 5, "block": "rating", "participants": 1}]

    stimuli = pd.read_csv(download(owner, "stimuli.csv"))
    assert set(stimuli.query("role == 'explanation'")["variant"]) == {"clue/slow", "clue/free"}
    assert (
        stimuli.query("role == 'question'").groupby(["variant", "part"]).size().tolist() == [2] * 8
    )
    assert "task, part 2" in owner.get("/studies/pilot/preview/").text
    assert "task, part 2" in owner.get("/studies/pilot/items/1/").text
    link = owner.post("/studies/pilot/act/", {"action": "test", "variant": "all/free"}).url
    assert Visitor(link).record.variant == "all/free"


def test_simulated_people_answer_each_item_equally_in_each_level(project):
    copy = simulation.simulate(make_study(project, opened=False, within=True), 4, "test")
    answers = Answer.objects.filter(participant__study=copy).values_list("item", "variant")
    assert list(Counter(answers).values()) == [2] * 8


def test_a_concept_block_rotates_with_its_own_budget_and_questions(project, strips):
    variants = {"alone": [], "helped": ["suggest-change"]}
    block = {"task": "concepts", "bundle": bundles.add(project, strips).name, "questions": 3}
    block |= {"budget": 1, "ask": [EASE], "for": {"helped": {"budget": 2}}}
    make_study(project, variants=variants, within=True, blocks=[block])
    answers = Visitor().agree().finish().record.answers
    assert Counter(answers.values_list("variant", "role", "measure")) == {
        ("alone", "correction", "answer"): 2,
        ("alone", "question", "answer"): 2,
        ("alone", "question", "ease"): 2,
        ("helped", "correction", "answer"): 2,
        ("helped", "question", "answer"): 1,
        ("helped", "question", "ease"): 1,
    }


def test_the_check_names_a_size_that_fills_every_order(project):
    checked = check.check(project, spec_of(within=True, cohorts={"main": {"places": 7}}))
    assert any("A multiple of 2 can" in finding.text for finding in checked.findings)


def test_a_swap_leaves_the_other_items_in_their_parts(project):
    study = make_study(project, opened=False, within=True, question_sets=2)

    def parts():
        block = drawing.draw(project, drafts.draft_of(study)).survey().blocks[0]
        return [set(item_ids(part.context + part.questions)) for part in block.draws], block

    before, block = parts()
    swapped = block.draws[1].sets[0][0].item
    steering.steer(study, 1, "swap", swapped, "test")
    after, _ = parts()
    assert [old - new for old, new in zip(before, after, strict=True)] == [set(), {swapped}]


def test_one_item_cannot_be_pinned_in_two_parts(project):
    item = survey_for(project, within=True).blocks[0].sets[0][0].item
    block = BLOCK | {"pin_questions": [item, None, item]}
    with pytest.raises(InputError, match="in two levels' parts"):
        survey_for(project, within=True, blocks=[block])
