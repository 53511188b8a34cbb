import pytest

from surveys.domain.design import check
from tests.support import make_study, revise, spec_of
from tests.surveys.domain.results.test_designs import (
    BACKGROUND,
    BEFORE_AND_AFTER,
    MIXED,
    RANDOM,
    TRUST,
)


def findings(project, level, design, **plan):
    checked = check.check(project, spec_of(**design | {"plan": plan}))
    return " ".join(finding.text for finding in checked.findings if finding.level == level)


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        ({"measure": "trsut"}, "no block measures 'trsut'"),
        ({"block": "later"}, "there is no block 'later'"),
        ({"block": "first"}, "first doesn't measure 'correct'"),
        ({"measure": "correct"}, "it would pool 'before', 'after'"),
        ({"measure": "trust"}, "it would pool 'first', 'last'"),
        ({"block": "before", "baseline": "after"}, "the baseline must come before"),
    ],
)
def test_an_outcome_that_the_study_cannot_give_is_an_error(project, outcome, message):
    assert message in findings(project, "error", BEFORE_AND_AFTER, outcomes=[outcome])


def test_a_contrast_must_name_variants_or_levels(project):
    errors = findings(project, "error", MIXED, contrasts=[["labels", "clues"], ["clue", "yes"]])
    assert "plan.contrasts.1: there is no variant or level 'clues'" in errors
    assert "plan.contrasts.2: 'clue' and 'yes' have a variant in common" in errors


def test_a_moderator_that_is_asked_too_late_gets_a_warning(project):
    design = {"blocks": [RANDOM, BACKGROUND]}
    assert "'expert' is asked after" in findings(project, "warning", design, moderators=["expert"])


def test_the_power_is_that_of_the_studys_own_design(project):
    sized = {"blocks": [RANDOM | {"questions": 12}], "cohorts": {"main": {"places": 60}}}
    between = check.check(project, spec_of(**sized)).planned
    within = check.check(project, spec_of(**sized, within=True)).planned
    assert (between.assumptions.design, between.assumptions.participants) == ("between", 30)
    assert (within.assumptions.design, within.assumptions.participants) == ("within", 60)


def test_a_scale_that_people_have_answered_keeps_its_meaning(project):
    study = make_study(project, blocks=[RANDOM, TRUST])
    unreversed = TRUST | {"scales": {"trust": {"questions": ["t1", "t2", "t3"]}}}
    with pytest.raises(ValueError, match="people have answered the scale 'trust'"):
        revise(study, blocks=[RANDOM, unreversed])


def test_a_planned_rating_keeps_its_range(project):
    def with_slider(highest):
        slider = {"name": "useful", "type": "slider", "text": "Useful?", "min": 0, "max": highest}
        return {
            "blocks": [RANDOM | {"ask": [slider]}],
            "plan": {"outcomes": [{"measure": "useful"}]},
        }

    study = make_study(project, **with_slider(100))
    with pytest.raises(ValueError, match="people have rated 'useful' on another range"):
        revise(study, **with_slider(10))


@pytest.mark.parametrize(
    ("design", "plan", "message"),
    [
        (
            {"blocks": [RANDOM, TRUST | {"only": ["clue"]}]},
            {"outcomes": [{"measure": "trust"}]},
            "too few variants get it",
        ),
        (
            {"blocks": [RANDOM | {"only": ["clue"]}, RANDOM | {"only": ["labels"]}]},
            {},
            "they answer different questions",
        ),
        (
            MIXED,
            {"outcomes": [{"measure": "trust", "block": "end"}], "contrasts": [["labels", "clue"]]},
            "it is asked once",
        ),
    ],
)
def test_a_primary_outcome_that_can_never_be_tested_is_an_error(project, design, plan, message):
    assert message in findings(project, "error", design, **plan)


def test_the_block_of_a_default_outcome_keeps_its_name(project):
    _, before, after, _ = BEFORE_AND_AFTER["blocks"]
    study = make_study(project, blocks=[before, after])
    with pytest.raises(ValueError, match="the outcome was frozen"):
        revise(study, blocks=[before, after | {"name": "post", "id": 2}])


def test_a_factorial_study_keeps_its_levels(project):
    study = make_study(project, **MIXED)
    factors = MIXED["factors"] | {"sham": MIXED["factors"]["sham"] | {"other": ["nearest"]}}
    with pytest.raises(ValueError, match="averaged over the others' levels"):
        revise(study, **MIXED | {"factors": factors})


def test_a_question_may_have_the_name_of_the_planned_measure(project):
    sure = {"name": "confidence", "type": "likert", "text": "I was sure."}
    blocks = [RANDOM | {"confidence": True}, {"task": "questionnaire", "questions": [sure]}]
    assert findings(project, "error", {"blocks": blocks}, outcome="confidence") == ""
