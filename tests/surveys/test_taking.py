import copy
import re
from collections import Counter

import pytest
from django.db import OperationalError, connection
from django.test import Client

from surveys.domain.library import bundles
from surveys.domain.results import reports
from surveys.domain.taking.answering import place_of
from surveys.models import Answer, Participant
from tests.support import BLOCK, Visitor, hidden_fields, make_study, together


def test_a_preview_takes_no_place_and_declining_stores_nobody(study):
    Visitor()
    assert "chose not to take part" in Visitor().send(decline=1).html
    study.refresh_from_db()
    assert (study.visits, study.declined, Participant.objects.count()) == (2, 1, 0)


def test_answers_are_scored_ordered_and_timed(study):
    visitor = Visitor().agree().advance(steps=2).advance(right=False).finish()
    assert visitor.record.state == "finished" and visitor.record.code in visitor.html
    answers, questions = list(Answer.objects.order_by("move")), study.current.design[0]["sets"][0]
    assert [a.correct for a in answers] == [False, True, True, True] and all(
        0 < a.seconds < 5 for a in answers
    )
    assert [int(a.item) for a in answers] == [
        questions[int(key[-1])]["item"] for key in visitor.record.path.split()[2:]
    ]


def test_assignment_fills_variants_sets_and_orders_evenly_and_at_random(project):
    make_study(project, question_sets=2, counterbalance=True, blocks=[BLOCK, BLOCK])
    people = [Visitor().agree().record for _ in range(32)]
    assert all(a.variant != b.variant for a, b in zip(people[::2], people[1::2], strict=True))
    assert len({person.variant for person in people[::2]}) == 2
    cells = Counter((p.variant, p.path.split()[1], re.search(r"q\d", p.path)[0]) for p in people)
    assert len(cells) == 8 and set(cells.values()) == {4}
    assert len({person.path for person in people}) > 20


def test_reload_back_two_tabs_and_tomorrow_change_nothing(study):
    visitor = Visitor()
    twin = copy.copy(visitor)
    assert visitor.agree().token == twin.agree().token
    tab = copy.copy(visitor.advance(steps=2))
    visitor.send(answer=0)
    Participant.objects.update(seen_at="2020-01-01T00:00Z")
    assert "your first answer stands" in tab.send(answer=1).html
    assert list(Answer.objects.values_list("answer", flat=True)) == ["certain"]
    assert Visitor(client=visitor.client).html == visitor.html
    assert Participant.objects.count() == 1


def test_a_double_click_is_one_person_even_without_cookies(study):
    form = hidden_fields(Visitor().html) | {"agree": 1}
    assert len({Client().post("/s/pilot/", form).url for _ in range(2)}) == 1


@pytest.mark.parametrize("answer", [{}, {"answer": "2"}, {"answer": "certain"}, {"answer": "\0"}])
def test_a_missing_or_impossible_answer_is_asked_for_again(study, answer):
    visitor = Visitor().agree().advance(steps=2).send(**answer)
    assert visitor.status == 400 and "Please answer" in visitor.html and not Answer.objects.exists()


def test_pages_reveal_neither_key_nor_variant(project):
    study = make_study(project, variants={"zzplain": [], "zzhelped": ["clue"]})
    asked = {}
    for visitor in [Visitor().agree().advance(steps=2) for _ in range(2)]:
        for _ in range(4):
            assert not re.search("zz|clue", visitor.html, re.I)
            question, examples = visitor.html.split('<div id="examples">')
            assert "If this were changed" not in question
            assert ("If this were changed" in examples) == (visitor.record.variant == "zzhelped")
            asked[re.search(r"about (Person \d+)", question)[1]] = re.sub(
                r"<td>.*?</td>|\d+", "", question
            )
            visitor.advance()
    assert set(asked) == {q["name"] for q in study.current.design[0]["sets"][0]}
    assert (
        len(set(asked.values())) == 1
    )  # apart from the values shown, all question pages are alike


@pytest.mark.django_db(transaction=True)
def test_simultaneous_forms_store_one_answer(study):
    visitor = Visitor().agree().advance(steps=2)
    form = hidden_fields(visitor.html)
    sent = together(
        *(lambda i=i: Client().post(visitor.address, form | {"answer": i % 2}) for i in range(8))
    )
    assert {response.status_code for response in sent} == {303}
    assert Answer.objects.count() == 1 and visitor.record.position == 3


@pytest.mark.django_db(transaction=True)
def test_a_crowd_for_the_last_places(project):
    make_study(project, cohorts={"main": {"places": 4}})
    crowd = together(*(Visitor().agree for _ in range(12)))
    assert Counter(Participant.objects.values_list("variant", flat=True)) == {
        "labels": 2,
        "clue": 2,
    }
    assert sum("All places" in visitor.html for visitor in crowd) == 8


@pytest.mark.django_db(transaction=True)
def test_a_failed_write_keeps_the_answer_on_a_page_to_try_again(study):
    visitor = Visitor().agree().advance(steps=2)

    def full_disk(execute, sql, *rest):
        if sql.startswith("INSERT"):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(full_disk):
        visitor.send(answer=1)
    assert visitor.status == 503 and "Try again" in visitor.html and visitor.record.position == 2
    visitor.send()
    assert list(Answer.objects.values_list("answer", flat=True)) == ["uncertain"]


def test_practice_attention_and_confidence(project):
    study = make_study(
        project, blocks=[BLOCK | {"practice": 1, "attention": 1, "confidence": True}]
    )
    visitor = Visitor().agree().advance(steps=2)
    assert (
        "right answer" not in visitor.html
        and "Not quite. The right answer: The AI is" in visitor.advance(right=False).html
    )
    visitor.finish()
    careless = Visitor().agree()
    while 'name="move"' in careless.html:
        careless.send(answer=0, confidence=4)
    assert Counter(visitor.record.answers.values_list("role", flat=True)) == {
        "practice": 1,
        "attention": 1,
        "question": 4,
    }
    assert set(
        careless.record.answers.filter(role="question").values_list("confidence", flat=True)
    ) == {5}
    report = reports.report(study)
    assert (
        report.flow["excluded: failed attention checks"].sum() == 1
        and report.groups["answers"].sum() == 4
    )


def test_forecasting_a_number_and_a_class(project, compas):
    bundles.add(project, compas)
    blocks = [
        {"task": "prediction", "bundle": name, "questions": 2, "tolerance": 0.25}
        for name in ["lsat", "compas"]
    ]
    make_study(project, variants={"clue": ["clue"]}, blocks=blocks)
    visitor = Visitor().agree().advance()
    assert "Then the AI predicts" in visitor.html
    truth = float(place_of(visitor.advance().token).step.question["truth"])
    assert (
        "Please enter a number" in visitor.send(answer="1,000").html
        and 'value="1,000"' in visitor.html
    )
    visitor.send(answer=f" {truth + 0.3:.2f}".replace(".", ",")).finish()
    first, second, *classes = Answer.objects.order_by("move")
    assert (first.error, first.correct, second.correct) == (pytest.approx(0.3), False, True)
    assert sorted((a.truth, a.correct, a.chance) for a in classes) == [
        ("0", True, 0.5),
        ("1", True, 0.5),
    ]


QUESTIONS = [
    {
        "name": "age",
        "text": "Your age?",
        "type": "number",
        "min": 0,
        "max": 120,
        "screen_below": 18,
    },
    {
        "name": "tools",
        "text": "Which do you use?",
        "type": "multiple",
        "options": ["R", "Python", "SPSS"],
    },
    {"name": "trust", "text": "I trust AI.", "type": "likert"},
    {"name": "notes", "text": "Anything else?", "type": "text", "required": False},
    {
        "name": "task",
        "text": "What will you judge?",
        "options": ["People", "The AI"],
        "correct": ["The AI"],
    },
]
FILLED = {"q0": "30", "q1": [0, 2], "q2": 4, "q3": "=cmd\r\nline two", "q4": 1}


@pytest.fixture
def asked(project):
    make_study(project, blocks=[{"task": "questionnaire", "questions": QUESTIONS}, BLOCK])
    return Visitor().agree().advance()


def test_a_questionnaire_stores_each_type(asked):
    asked.send(**FILLED)
    stored = dict(Answer.objects.values_list("item", "answer"))
    assert stored == {
        "age": "30",
        "tools": '["R", "SPSS"]',
        "trust": "5",
        "notes": "=cmd\nline two",
        "task": "The AI",
    }


def test_a_slip_keeps_everything_that_was_typed(asked):
    html = asked.send(**FILLED | {"q0": "130", "q3": "x" * 20_001}).html
    assert "from 0 to 120" in html and "shorten this to 20000" in html and "x" * 20_001 in html
    assert html.count(" checked") == 4 and not Answer.objects.exists()


def test_screening_ends_the_study(asked):
    assert "different group of people" in asked.send(**FILLED | {"q0": "17"}).html
    assert asked.record.state == "screened_out"


@pytest.mark.parametrize(("second_try", "state"), [(1, "active"), (0, "failed_check")])
def test_comprehension_allows_a_retry(asked, second_try, state):
    html = asked.send(**FILLED | {"q4": 0}).html
    assert "Tries left: 1" in html and "Your age?" not in html and "one at a time" in html
    assert asked.send(q4=second_try).record.state == state
    assert (
        Answer.objects.filter(item="task").count() == 2
        and Answer.objects.filter(item="age").count() == 1
    )


def test_all_wording_can_be_replaced(project, lsat):
    from surveys.display.wording import Wording

    manifest = bundles.opened(project.bundles.get()).manifest
    terms = [manifest.about, manifest.noun]
    for f in manifest.space.features:
        terms += [
            f.label,
            getattr(f, "unit", ""),
            *(f.readable(level) for level in getattr(f, "levels", [])),
        ]
    words = {name: "ж" for name, value in Wording() if isinstance(value, str)}
    words |= {
        "language": "uk",
        "confidence_levels": ["ж", "ж"],
        "terms": {term: f"ж{i}" for i, term in enumerate(terms) if term},
    }
    block = BLOCK | {"practice": 1, "attention": 1, "confidence": True}
    make_study(
        project,
        variants={"a": ["clue", "nearest"]},
        blocks=[block],
        wording=words,
        **dict.fromkeys(["title", "consent", "instructions", "debrief"], "ж"),
    )
    visitor = Visitor()
    pages = [visitor.html, visitor.agree().html]
    while 'name="move"' in visitor.html:
        pages.append(visitor.advance(right=False).html)
    text = re.sub("<[^>]*>", " ", " ".join(pages)).replace(visitor.record.code, "")
    assert not re.findall("[A-Za-z]+", text) and '<html lang="uk">' in pages[-1]


def test_withdrawing_deletes_the_answers_and_keeps_the_door_shut(study):
    visitor = Visitor().agree().finish()
    assert (
        Answer.objects.count() == 4
        and "can't be undone" in visitor.open(visitor.address + "withdraw/").html
    )
    assert "have been deleted" in visitor.send().html and not Answer.objects.exists()
    assert "have been deleted" in Visitor(client=visitor.client).html
    assert reports.report(study).flow["excluded: withdrew"].sum() == 1


def test_the_database_under_test_syncs_each_commit(db, pytestconfig):
    asked, durable = (
        ("SHOW synchronous_commit", "on")
        if pytestconfig.getoption("postgresql")
        else ("PRAGMA synchronous", 2)
    )
    with connection.cursor() as cursor:
        cursor.execute(asked)
        assert cursor.fetchone()[0] == durable
