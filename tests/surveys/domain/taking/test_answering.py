import copy

import pytest
from django.db import OperationalError, connection
from django.test import Client

from surveys.domain.taking import routes
from surveys.models import Answer, Participant
from tests.support import Visitor, hidden_fields, opened_block, together
from tests.surveys.samples import LONG_AGO


@pytest.fixture
def visitor(study):
    """On the first question."""
    return Visitor().agree().advance(steps=2)


def stored_values():
    return list(Answer.objects.values_list("value", flat=True))


def test_whoever_answers_everything_has_finished_and_gets_their_code(visitor):
    visitor.finish()
    assert visitor.record.state == "finished"
    assert visitor.record.code in visitor.html


def test_answers_are_scored_and_timed(visitor):
    visitor.advance(right=False).finish()
    answers = Answer.objects.order_by("move")
    assert [answer.correct for answer in answers] == [False, True, True, True]
    assert all(0 < answer.seconds < 5 for answer in answers)


def test_questions_come_in_the_order_of_the_route(study, visitor):
    route = visitor.finish().record.route
    questions = opened_block(study).questions
    items = {f"0/q0.{number}": question.item for number, question in enumerate(questions)}
    steps = [routes.trial_at(route, position).step for position in range(2, routes.length(route))]
    answered = [int(answer.item) for answer in Answer.objects.order_by("move")]
    assert answered == [items[step] for step in steps]


def test_an_answer_from_an_old_tab_changes_nothing(visitor):
    tab = copy.copy(visitor)
    visitor.send(answer=0)
    Participant.objects.update(seen_at=LONG_AGO)
    assert "your first answer stands" in tab.send(answer=1).html
    assert stored_values() == ["certain"]
    assert Visitor(client=visitor.client).html == visitor.html
    assert Participant.objects.count() == 1


@pytest.mark.parametrize("answer", [{}, {"answer": "2"}, {"answer": "certain"}, {"answer": "\0"}])
def test_a_missing_or_impossible_answer_is_asked_for_again(visitor, answer):
    visitor.send(**answer)
    assert visitor.status == 400
    assert "Please answer" in visitor.html
    assert not Answer.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_simultaneous_forms_store_one_answer(visitor):
    def sending(answer):
        form = hidden_fields(visitor.html) | {"answer": answer}
        return lambda: Client().post(visitor.address, form)

    responses = together(*(sending(answer) for answer in [0, 1] * 4))
    assert {response.status_code for response in responses} == {303}
    assert Answer.objects.count() == 1
    assert visitor.record.position == 3


@pytest.mark.django_db(transaction=True)
def test_a_failed_write_keeps_the_answer_on_a_page_to_try_again(visitor):
    def full_disk(execute, sql, *rest):
        if sql.startswith("INSERT"):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(full_disk):
        visitor.send(answer=1)
    assert visitor.status == 503
    assert "Try again" in visitor.html
    assert visitor.record.position == 2
    visitor.send()
    assert stored_values() == ["uncertain"]
