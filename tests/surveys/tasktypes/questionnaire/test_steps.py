import pytest

from surveys.models import Answer
from tests.support import BLOCK, Visitor, make_study
from tests.surveys.samples import FILLED, QUESTIONNAIRE


@pytest.fixture
def visitor(project):
    """On the questionnaire's page."""
    make_study(project, blocks=[QUESTIONNAIRE, BLOCK])
    return Visitor().agree().advance()


def test_each_type_of_question_is_stored(visitor):
    visitor.send(**FILLED)
    assert dict(Answer.objects.values_list("item", "value")) == {
        "age": "30",
        "tools": '["R", "SPSS"]',
        "trust": "5",
        "notes": "=cmd\nline two",
        "task": "The AI",
    }


def test_a_refused_form_keeps_everything_that_was_entered(visitor):
    too_long = "x" * 20_001
    page = visitor.send(**FILLED | {"q0": "130", "q3": too_long}).html
    assert "from 0 to 120" in page
    assert "shorten this to 20000" in page
    assert too_long in page
    assert page.count(" checked") == 4
    assert not Answer.objects.exists()


def test_screening_ends_the_study(visitor):
    assert "different group of people" in visitor.send(**FILLED | {"q0": "17"}).html
    assert visitor.record.state == "screened_out"


def test_a_failed_comprehension_check_is_asked_again_alone_with_the_instructions(visitor):
    page = visitor.send(**FILLED | {"q4": 0}).html
    assert "Tries left: 1" in page
    assert "Your age?" not in page
    assert "one at a time" in page


@pytest.mark.parametrize(("second_try", "state"), [(1, "active"), (0, "failed_check")])
def test_the_second_try_at_a_comprehension_check_decides(visitor, second_try, state):
    visitor.send(**FILLED | {"q4": 0})
    assert visitor.send(q4=second_try).record.state == state
    assert Answer.objects.filter(item="task").count() == 2
    assert Answer.objects.filter(item="age").count() == 1
