from datetime import timedelta

import pandas as pd
import pytest
from django.db.models import F

from surveys.domain.design import simulation
from surveys.domain.taking.answering import place_of
from surveys.models import Participant
from tests.support import Visitor, download, make_study
from tests.surveys.tasktypes.decision.conftest import letters

BOTH = ["alone", "advised"]
EXPLAINED = {"variants": {"explained": ["prediction", "confidence", "highlights", "reason"]}}
SIGNS_OF_ADVICE = ["The AI suggests", "Secret reason", 'class="above', "60%", "95%"]


def at_first_case():
    return Visitor().agree().send()


def case_of(visitor):
    return place_of(visitor.token).step.case


def position_of(visitor, value):
    options = place_of(visitor.token).step.key.options
    return [option.value for option in options].index(value)


def advice_in(visitor):
    return [sign for sign in SIGNS_OF_ADVICE if sign in visitor.html]


def pass_time(seconds):
    Participant.objects.update(seen_at=F("seen_at") - timedelta(seconds=seconds))


def rows(owner, name="events.csv", slug="pilot"):
    return pd.read_csv(download(owner, name, slug))


def test_advice_is_on_the_page_at_once_by_default(deciding):
    deciding(study=EXPLAINED)
    assert len(advice_in(at_first_case())) == 4


def test_a_variant_that_lists_nothing_never_hears_of_an_ai(deciding):
    deciding(stages=BOTH, study={"variants": {"alone": []}})
    visitor = Visitor()
    pages = [visitor.html]
    visitor.agree()
    while visitor.is_answering:
        pages.append(visitor.html)
        visitor.advance()
    assert len(pages) == 2 + 4
    assert not any("AI" in page for page in pages)


def test_the_usual_instructions_of_a_decision_study_mention_no_ai(project):
    study = make_study(
        project, variants={"alone": []}, blocks=[{"task": "decision", "items": "lsat"}]
    )
    assert "one at a time" in Visitor().agree().html
    assert "AI" not in study.current.spec["instructions"]


def test_everyone_gets_an_aid_that_show_lists(deciding):
    deciding(show=["letter", "prediction"], study={"variants": {"plain": []}})
    assert advice_in(at_first_case()) == ["The AI suggests"]


def test_advice_comes_only_after_the_first_answer(deciding):
    deciding(stages=BOTH, study=EXPLAINED)
    visitor = at_first_case()
    assert advice_in(visitor) == []
    assert advice_in(visitor.send(reveal=1)) == []
    assert len(advice_in(visitor.send(answer=position_of(visitor, "ham")))) == 4
    assert "Your first answer: ham" in visitor.html
    assert " checked" not in visitor.html


def test_a_first_answer_cannot_be_changed(deciding, owner):
    deciding(stages=BOTH)
    visitor = at_first_case()
    move = place_of(visitor.token).moves
    visitor.send(answer=position_of(visitor, "ham"))
    visitor.send(move=move, answer=position_of(visitor, "spam"))
    assert "Your first answer: ham" in visitor.html
    visitor.send(answer=position_of(visitor, "spam"))
    assert rows(owner)[["initial", "answer"]].to_numpy().tolist() == [["ham", "spam"]]


def test_a_row_has_both_answers_their_times_and_their_confidence(deciding, owner):
    deciding(stages=BOTH, confidence="percent")
    visitor = at_first_case()
    case = case_of(visitor)
    pass_time(20)
    visitor.send(answer=position_of(visitor, "ham"), confidence=0)
    pass_time(10)
    visitor.send(answer=position_of(visitor, case.truth), confidence=4)
    (row,) = rows(owner).itertuples()
    assert (row.initial, row.advice, row.answer) == (
        "ham",
        case.advice["prediction"].answer,
        case.truth,
    )
    assert (row.initial_probability, row.probability) == (0.5, 0.9)
    assert (row.correct, row.advised) == (1, 1)
    assert row.initial_seconds == pytest.approx(20, abs=4)
    assert row.seconds == pytest.approx(30, abs=4)


def test_a_first_answer_is_kept_when_no_final_one_follows(deciding, owner):
    deciding(stages=BOTH, confidence=True)
    visitor = at_first_case()
    case = case_of(visitor)
    visitor.send(answer=position_of(visitor, "ham"), confidence=2)
    (row,) = rows(owner, "long.csv").itertuples()
    assert (row.initial, row.initial_confidence, row.truth) == ("ham", 3, case.truth)
    assert pd.isna(row.answer)
    assert pd.isna(row.correct)
    record = owner.get(f"/studies/pilot/participants/{visitor.record.pk}/").text
    assert "initial: ham" in record


def test_advice_on_a_click_notes_whether_and_when_it_was_opened(deciding, owner):
    deciding(reveal="click", study=EXPLAINED)
    visitor = at_first_case()
    assert advice_in(visitor) == []
    pass_time(7)
    visitor.send(reveal=1, answer=1)
    assert len(advice_in(visitor)) == 4
    assert 'value="1" required checked' in visitor.html
    visitor.send(answer=0).send(answer=0)
    table = rows(owner)
    assert table["opened"].tolist() == table["advised"].tolist() == [1, 0]
    assert table["opened_after"][0] == pytest.approx(7, abs=3)
    assert pd.isna(table["opened_after"][1])


def test_neither_advice_nor_an_answer_comes_before_the_wait_is_over(deciding, owner):
    deciding(reveal="wait", wait_seconds=30, study=EXPLAINED)
    visitor = at_first_case().send(reveal=1, answer=0)
    assert visitor.status == 400
    assert advice_in(visitor) == []
    pass_time(30)
    assert len(advice_in(visitor.send(answer=0))) == 4
    assert rows(owner).empty


def test_advice_is_held_back_unless_the_ai_is_confident_enough(deciding, owner):
    deciding(advice_above=0.6, questions=10)
    visitor = at_first_case()
    while visitor.is_answering:
        is_confident = case_of(visitor).advice["prediction"].confidence == 0.95
        assert ("The AI suggests" in visitor.html) == is_confident
        assert ("The AI gives no advice" in visitor.html) != is_confident
        visitor.advance()
    table = rows(owner)
    assert set(zip(table["advice_confidence"], table["advised"], strict=True)) == {
        (0.6, 0),
        (0.95, 1),
    }


def test_each_variant_can_get_its_advice_in_its_own_way(deciding):
    ways = {"now": {}, "click": {"reveal": "click"}, "later": {"stages": BOTH}}
    deciding(study={"variants": dict.fromkeys(ways, ["prediction"])}, **{"for": ways})
    visitors = {visitor.record.variant: visitor for visitor in (at_first_case() for _ in ways)}
    assert [name for name in ways if advice_in(visitors[name])] == ["now"]
    assert [name for name in ways if 'name="reveal"' in visitors[name].html] == ["click"]


def test_feedback_gives_the_right_answer_only_after_the_final_one(deciding):
    deciding(stages=BOTH, feedback=True)
    visitor = at_first_case()
    case = case_of(visitor)
    assert "The right answer" not in visitor.advance().html
    assert "That is not right" in visitor.advance(right=False).html
    assert f"The right answer: {case.truth}" in visitor.html
    assert case_of(visitor.send()) != case


def test_practice_has_feedback_and_does_not_count(deciding, owner):
    deciding(practice=2, attention=1, stages=BOTH, bonus="£1")
    visitor = at_first_case().advance(steps=2)
    assert "That is right" in visitor.html
    assert "bonus of £4.00" in visitor.finish().html
    assert len(rows(owner, "long.csv")) == 4
    assert rows(owner)["role"].value_counts().to_dict() == {
        "question": 4,
        "practice": 2,
        "attention": 1,
    }


@pytest.mark.parametrize(
    ("seconds", "chosen", "expected"),
    [
        (5, True, [1, 0, False]),
        (10, True, [1, 0, False]),
        (10, False, [0, 1, False]),
        (20, True, [0, 1, True]),
    ],
    ids=["in time", "sent by the clock", "nothing chosen", "late"],
)
def test_a_time_limit_is_kept_by_the_server(deciding, owner, seconds, chosen, expected):
    deciding(time_limit=10)
    visitor = at_first_case()
    form = {"answer": position_of(visitor, case_of(visitor).truth)} if chosen else {}
    pass_time(seconds)
    visitor.send(**form)
    (row,) = rows(owner).itertuples()
    assert [row.correct, row.timed_out, row.late_answer == row.truth] == expected
    assert ("The time ran out" in visitor.html) == bool(row.timed_out)


def test_opening_the_advice_gives_no_more_time(deciding, owner):
    deciding(time_limit=10, reveal="click")
    visitor = at_first_case()
    pass_time(8)
    visitor.send(reveal=1)
    pass_time(8)
    visitor.send(answer=0)
    assert rows(owner)["timed_out"].tolist() == [1]


def test_a_wait_takes_none_of_the_time_limit(deciding, owner):
    deciding(time_limit=10, reveal="wait", wait_seconds=30)
    visitor = at_first_case()
    pass_time(30)
    visitor.send().send(answer=0)
    assert rows(owner)["timed_out"].tolist() == [0]


def test_a_least_time_holds_each_answer_but_not_the_click(deciding):
    deciding(least_seconds=30, reveal="click", stages=BOTH)
    visitor = Visitor().agree()
    pass_time(30)
    assert visitor.send().send(answer=0).status == 400
    pass_time(30)
    assert visitor.send(answer=0).send(reveal=1).status == 200
    assert visitor.send(answer=0).status == 400


def test_a_bonus_is_promised_and_added_up(deciding, owner):
    deciding(bonus="0,05 €")
    visitor = Visitor().agree()
    assert "a bonus of 0,05 € for each" in visitor.html
    visitor.send().advance(right=False).finish()
    assert "You have earned a bonus of 0,15 €." in visitor.html
    assert rows(owner)["bonus"].tolist() == [0, 0.05, 0.05, 0.05]


def test_a_number_is_scored_within_its_tolerance_and_held_to_its_range(deciding, owner):
    deciding("flats", stages=BOTH, min=0, max=2000)
    visitor = at_first_case()
    truth = float(case_of(visitor).truth)
    assert "from 0 to 2000" in visitor.send(answer="45000").html
    visitor.send(answer="100,5").send(answer=truth + 20)
    (row,) = rows(owner).itertuples()
    assert (row.initial, row.error, row.correct) == (100.5, 20, 1)


def test_options_may_differ_by_item(deciding, tmp_path, owner):
    quiz = pd.DataFrame(
        {"sum": f"{n} + 1", "a": f"is {n}", "b": f"is {n + 1}", "key": "b", "prediction": "a"}
        for n in range(10)
    )
    quiz.to_csv(tmp_path / "quiz.csv", index=False)
    deciding(items="quiz.csv", show=["sum"], truth="key", options=["a", "b"])
    visitor = at_first_case()
    item = case_of(visitor).item
    assert f"b) is {item + 1}</label>" in visitor.html
    visitor.send(answer=1)
    (row,) = rows(owner).itertuples()
    assert (row.advice, row.answer, row.correct) == (f"is {item}", f"is {item + 1}", 1)


def test_a_trained_bundle_gives_advice_with_its_explanations(project):
    block = {"task": "decision", "items": "lsat", "questions": 4}
    make_study(project, variants={"clue": ["prediction", "clue"]}, blocks=[block], instructions="")
    visitor = at_first_case()
    assert "The AI suggests" in visitor.html
    assert visitor.finish().record.state == "finished"


@pytest.mark.parametrize("table", ["letters", "flats"])
def test_simulated_people_get_through_every_way_of_advising(deciding, owner, table):
    ways = {"click": {"reveal": "click"}, "wait": {"reveal": "wait", "wait_seconds": 60}}
    variants = dict.fromkeys(ways, ["prediction"])
    fields = {"stages": BOTH, "feedback": True, "time_limit": 15, "confidence": True, "for": ways}
    study = deciding(table, {"variants": variants}, opened=False, **fields)
    copy = simulation.simulate(study, 10, "test")
    table = rows(owner, slug=copy.slug)
    assert len(table) == 40
    assert set(table["timed_out"]) == set(table["opened"].dropna()) == {0, 1}
    assert (table["seconds"][table["variant"] == "wait"] > 60).all()


def test_a_variant_is_measured_against_the_model_that_it_saw(deciding, tmp_path, owner):
    table = letters()
    table["prediction_b"] = table["prediction"].map({"spam": "ham", "ham": "spam"})
    table.to_csv(tmp_path / "letters.csv", index=False)
    deciding(questions=10, study={"variants": {"b": ["prediction_b"]}})
    visitor = at_first_case()
    while visitor.is_answering:
        visitor.send(answer=position_of(visitor, table["prediction_b"][case_of(visitor).item]))
    assert rows(owner)[["agreement", "advice_correct"]].mean().tolist() == [1, 0.2]


def test_what_came_too_late_or_was_no_number_is_kept_unscored(deciding, owner):
    deciding("flats", stages=BOTH, time_limit=10)
    visitor = at_first_case()
    pass_time(20)
    visitor.send(answer="300")
    pass_time(10)
    visitor.send(answer="1 250")
    (row,) = rows(owner).itertuples()
    assert (row.late_initial, row.late_answer, row.correct) == (300, "1 250", 0)
    assert pd.isna([row.initial, row.answer, row.initial_correct]).all()


def test_thousands_are_never_read_as_decimals(deciding):
    deciding("flats")
    visitor = at_first_case()
    for typed in ["250,000", "250 000", "250.000", "1.250.000", "1,250.50", "1'250"]:
        assert "separator between thousands" in visitor.send(answer=typed).html
    assert visitor.send(answer="250.5").status == 200
