"""Every pair gets its judgements from different people, whoever leaves."""

from collections import Counter
from datetime import timedelta
from random import Random

import pytest
from django.db.models import F

from surveys.domain.design import drafts, opening
from surveys.domain.results import monitor
from surveys.domain.taking import participants, places
from surveys.models import Participant, Slot
from tests.support import Visitor, client_for, revise, together
from tests.surveys.pages import served_report
from tests.surveys.samples import NOTES
from tests.surveys.tasktypes.judging.conftest import SYSTEMS, exported, findings, outputs, rater

FULL = "All places in this study are taken"
TWO = SYSTEMS[:2]


def counts(client):
    """By pair, the judgements that count. Nobody has given one twice."""
    rows = exported(client).query("excluded == ''")
    pairs = [(row.item, *sorted([row.a, row.b])) for row in rows.itertuples()]
    assert len(set(zip(pairs, rows["participant"], strict=True))) == len(pairs)
    return Counter(pairs)


def let_time_pass(**delay):
    Slot.objects.update(held_at=F("held_at") - timedelta(**delay))
    Slot.objects.update(judged_at=F("judged_at") - timedelta(**delay))
    Participant.objects.update(seen_at=F("seen_at") - timedelta(**delay))


def until_full():
    while FULL not in (visitor := Visitor()).html:
        visitor.agree().finish()


@pytest.mark.parametrize("seed", range(3))
def test_with_people_coming_and_leaving_every_pair_ends_with_its_raters(judging, owner, seed):
    study = judging(raters=3, questions=5)
    rng = Random(seed)
    present = [rater() for _ in range(6)]
    while present := [visitor for visitor in present if visitor.is_answering]:
        visitor = present.pop(rng.randrange(len(present)))
        if rng.random() > 0.1:
            present.append(visitor.advance())
    assert places.is_recruiting(study)
    let_time_pass(hours=2)
    until_full()
    assert list(counts(owner).values()) == [3] * 12
    assert set(exported(owner)["stopping"]) == {"planned"}


def test_a_pair_comes_on_both_sides_and_a_prompt_seldom_twice(judging, owner):
    judging(outputs(12), raters=2, questions=4)
    until_full()
    rows = exported(owner)
    assert set(rows.value_counts(["item", "a", "b"])) == {1}
    assert rows.duplicated(["participant", "item"]).mean() < 0.05


def test_with_no_limit_nobody_is_turned_away_and_the_work_stays_even(judging, owner):
    judging(questions=4)
    for _ in range(9):
        rater().finish()
    assert list(counts(owner).values()) == [3] * 12


def test_work_on_someones_screen_goes_to_nobody_else_until_it_is_abandoned(judging, owner):
    judging(outputs(1, TWO), raters=1)
    slow = rater()
    assert FULL in Visitor().html
    let_time_pass(hours=2)
    rater().finish()
    slow.finish()
    assert list(counts(owner).values()) == [2]


def test_at_the_end_work_is_abandoned_after_several_times_the_usual_time(judging, owner):
    judging(outputs(8, TWO), raters=1)
    rater()
    quick = rater()
    for _ in range(7):
        let_time_pass(seconds=10)
        quick.advance()
    assert not quick.advance().is_answering
    assert list(counts(owner).values()) == [1] * 8


def test_the_last_few_go_to_a_second_person_at_once_but_not_to_a_third(judging):
    judging(outputs(40, TWO), raters=1, questions=40)
    quick = rater()
    for _ in range(38):
        let_time_pass(seconds=10)
        quick.advance()
    rater()
    assert quick.advance().is_answering
    assert FULL in Visitor().html


@pytest.mark.parametrize(
    "lose",
    [
        Visitor.withdraw,
        lambda visitor: participants.set_exclusion(visitor.record, True, "a script", "test"),
    ],
    ids=["withdrawn", "excluded"],
)
def test_the_work_of_someone_who_is_left_out_is_handed_out_again(judging, owner, lose):
    study = judging(outputs(2, TWO), raters=1)
    first = rater().finish()
    assert FULL in Visitor().html
    lose(first)
    assert monitor.overview(study)["coverage"][0]["judged"] == 0
    rater().finish()
    assert list(counts(owner).values()) == [1, 1]


@pytest.mark.parametrize(("plan", "kept"), [({}, 2), ({"exclude_unfinished": True}, 0)])
def test_a_leavers_judgements_count_unless_the_plan_says_otherwise(judging, owner, plan, kept):
    study = judging(outputs(4, TWO), {"plan": plan}, raters=1)
    rater().advance(steps=2)
    let_time_pass(hours=2)
    assert monitor.overview(study)["coverage"][0]["judged"] == kept
    assert rater().finish().record.answers.count() == 4 - kept
    assert list(counts(owner).values()) == [1] * 4


def test_coverage_is_shown_by_pair_and_by_system(judging, owner):
    judging(outputs(1), raters=2)
    rater().finish()
    rater().advance()
    (pool,) = client_for("owner").get("/api/studies/pilot/overview/").json()["coverage"]
    assert (pool["judged"], pool["wanted"], pool["handed_out"]) == (4, 6, 1)
    assert pool["by_judgements"] == [{"judgements": 1, "units": 2}, {"judgements": 2, "units": 1}]
    assert sorted(system["judged"] for system in pool["systems"]) == [2, 3, 3]


def test_a_test_run_takes_nobodys_work(judging):
    study = judging(outputs(2, TWO), raters=1)
    person = opening.start_test_run(study, "raters")
    assert Visitor(person.get_absolute_url()).finish().record.answers.count() == 2
    assert rater().finish().record.answers.count() == 2


def with_block(study, **fields):
    return [drafts.draft_of(study).written()["blocks"][0] | fields]


def test_a_new_version_goes_on_where_the_last_was(judging, owner):
    study = judging(outputs(4, TWO), raters=1, questions=3)
    rater().finish()
    revise(study, blocks=with_block(study, intro="Take your time.", raters=2))
    until_full()
    assert list(counts(owner).values()) == [2] * 4


def test_the_check_warns_before_other_pairs_begin_anew(judging):
    study = judging(raters=1, questions=3)
    rater().finish()
    spec = drafts.draft_of(study)
    blocks = [spec.blocks[0].model_copy(update={"prompts": 2})]
    drafts.save_draft(study, spec.model_copy(update={"blocks": blocks}), "test")
    assert "all are handed out anew" in findings(study)


def test_each_variant_gets_every_pair_and_a_spent_block_is_skipped(judging, owner):
    first = {"task": "compare", "items": "outputs.csv", "raters": 1, "name": "short", "pairs": 1}
    second = first | {"name": "long", "pairs": 4, "questions": 2, "intro": "The second."}
    judging(study={"variants": {"x": [], "y": []}, "blocks": [first, second]})
    for _ in range(2):
        Visitor().agree().finish()
    assert "The second." in Visitor().agree().html
    let_time_pass(hours=2)
    until_full()
    assert exported(owner).value_counts(["block", "variant"]).tolist() == [4, 4, 1, 1]


@pytest.mark.django_db(transaction=True)
def test_people_at_the_same_moment_get_different_work(judging, owner):
    judging(raters=2, questions=4)
    together(*(lambda: Visitor().agree().finish() for _ in range(6)))
    until_full()
    assert len(counts(owner)) == 12
    assert min(counts(owner).values()) == 2
    assert Slot.objects.count() == 24


@pytest.mark.parametrize("plan", [{"fewest_seconds": 2}, {"exclude_flagged": ["impossible_speed"]}])
def test_a_script_that_leaves_halfway_fills_no_slot(judging, owner, plan):
    study = judging(outputs(8, TWO), {"plan": plan}, raters=1)
    rater().advance(steps=6)
    assert monitor.overview(study)["coverage"][0]["judged"] == len(counts(owner)) == 0


def test_a_withdrawal_frees_what_was_on_the_screen_and_leaves_no_times(judging):
    judging(outputs(2, TWO), raters=1)
    rater().advance().withdraw()
    assert set(Slot.objects.values_list("judge", "held_at", "judged_at")) == {(None, None, None)}
    assert rater().finish().record.answers.count() == 2


def test_a_late_answer_that_counts_takes_the_place_of_one_that_does_not(judging):
    study = judging(outputs(1, TWO), raters=1)
    slow = rater()
    let_time_pass(hours=2)
    participants.set_exclusion(rater().finish().record, True, "a script", "test")
    slow.finish()
    assert monitor.overview(study)["coverage"][0]["judged"] == 1


def test_more_work_after_the_final_test_extends_the_study(judging, owner):
    study = judging(outputs(4, TWO), raters=1, prompts=2)
    until_full()
    revise(study, blocks=with_block(study, intro="A new introduction."))
    assert set(exported(owner)["stopping"]) == {"planned"}
    revise(study, blocks=with_block(study, criteria=["clear"]))
    assert set(exported(owner)["stopping"]) == {"extended"}
    assert FULL not in Visitor().html


def test_the_final_test_waits_for_those_who_count_only_once_they_finish(judging):
    block = {"task": "compare", "items": "outputs.csv", "raters": 1}
    fields = {"plan": {"exclude_unfinished": True}, "blocks": [block, NOTES]}
    study = judging(outputs(1, TWO), fields)
    last = rater().advance()
    assert places.is_recruiting(study)
    last.finish()
    assert not places.is_recruiting(study)


def test_an_arm_whose_work_is_done_leaves_the_others_open(judging):
    block = {"task": "compare", "items": "outputs.csv"}
    blocks = [block | {"raters": 1, "only": ["x"]}, block | {"only": ["y"]}]
    judging(outputs(1, TWO), {"variants": {"x": [], "y": []}, "blocks": blocks})
    assert sorted(rater().finish().record.variant for _ in range(4)) == list("xyyy")


def test_whoever_gets_only_the_last_of_the_work_still_gets_the_checks(judging):
    judging(outputs(11, TWO), raters=1, questions=10, attention=3)
    rater().finish()
    roles = rater().finish().record.answers.values_list("role", flat=True)
    assert Counter(roles) == {"judgement": 1, "attention": 3}


def test_a_leaver_who_comes_back_and_fails_a_check_does_not_undo_the_final_test(judging, owner):
    study = judging(outputs(1, TWO), raters=1, attention=1)
    leaver = rater()
    steps = leaver.record.route.split()
    Participant.objects.update(route=" ".join([steps[0], *sorted(steps[1:])]))
    leaver.advance()
    assert not places.is_recruiting(study)
    leaver.finish_carelessly()
    assert set(exported(owner)["stopping"]) == {"planned"}
    rater().finish()
    assert set(exported(owner)["stopping"]) == {"refilled"}


def test_whoever_leaves_before_a_judgement_is_counted_in_the_report(judging, owner):
    judging(outputs(2, TWO))
    rater()
    rater().finish()
    assert "no judgement, 1" in served_report(owner)["paragraphs"]["methods"]
