import re
from random import Random

import pytest
from django.db.models import Q
from django.http import QueryDict
from django.template.loader import render_to_string

from explainers.common.errors import InputError
from surveys.display.forms import Item, Row
from surveys.display.wording import Wording
from surveys.domain.design import simulation, studies
from surveys.domain.design.preview import side_by_side
from surveys.domain.taking.survey import survey_of
from surveys.models import Answer
from surveys.studyfile.schema import StudyFile
from surveys.studyfile.text import dump, parse
from surveys.tasktypes.base.followup import FollowUp
from tests.support import ROOT, Visitor, make_study, spec_of
from tests.surveys.samples import EVERY_TYPE, MATRIX, RANKING, SLIDER, TRUST

USED = {"name": "used", "text": "Used AI?", "options": ["Never", "Often"]}
WHICH = {"name": "which", "text": "Which one?", "type": "likert"}
WHICH |= {"if": {"question": "used", "is": ["Often"]}}
WHY = {"name": "why", "text": "Why?", "type": "text", "if": {"question": "which", "above": 3}}
AGE = {"name": "age", "text": "Your age?", "type": "number"}
CHECK = {"name": "task", "text": "Judge what?", "options": ["People", "AI"], "correct": ["AI"]}


def questionnaire(*questions, **settings):
    return {"task": "questionnaire", "questions": list(questions)} | settings


def asked(project, *questions, **settings):
    block = questionnaire(*questions, **settings)
    make_study(project, instructions="", variants={"all": []}, blocks=[block])
    return Visitor().agree()


def stored():
    return dict(Answer.objects.order_by("pk").values_list("item", "value"))


def test_rows_ranks_and_a_slider_are_stored_as_numbers(project):
    visitor = asked(project, MATRIX, RANKING, SLIDER | {"max": 1, "step": 0.1})
    visitor.send(q0_0=0, q0_1=4, q0_2=2, q1_0=3, q1_1=1, q1_2=2, q2="0,3")
    assert stored() == {
        "reliable": "1",
        "wary": "5",
        "safe": "3",
        "best: Examples": "3",
        "best: Changes": "1",
        "best: Scores": "2",
        "effort": "0.3",
    }


def test_a_refusal_names_each_mistake_and_keeps_the_rest(project):
    visitor = asked(project, MATRIX, RANKING, SLIDER)
    page = visitor.send(q0_0=0, q0_1=4, q1_0=1, q1_1=1, q1_2=2, q2="3.5").html
    assert page.count("Please answer this question") == 1
    assert "each number from 1 to 3 exactly once" in page
    assert "from 0 to 100, in steps of 1" in page
    assert page.count(" checked") == 2
    assert page.count(" selected") == 3
    assert not stored()


def test_a_shuffle_differs_between_people_but_not_between_showings_or_in_what_is_stored(project):
    def order(visitor):
        return tuple(re.findall(r'name="q0" value="(\d)"', visitor.html))

    first = asked(project, USED | {"options": list("abcdef"), "shuffle": True})
    shown = order(first)
    assert order(first.send()) == shown
    assert len({order(Visitor().agree()) for _ in range(6)}) > 1
    first.send(q0=2)
    assert stored() == {"used": "c"}


def test_questions_whose_condition_fails_are_neither_asked_nor_stored(project):
    visitor = asked(project, USED, WHICH, WHY, AGE)
    assert "Which one?" not in visitor.html
    assert "Why?" not in visitor.send(q0=0).html
    assert visitor.send(q3=30).record.state == "finished"
    assert stored() == {"used": "Never", "age": "30"}


def test_conditions_carry_on_after_a_comprehension_check_is_retried(project):
    visitor = asked(project, USED, CHECK, WHICH, WHY)
    assert "Which one?" not in visitor.send(q0=1, q1=0).html
    assert "Tries left" not in visitor.send(q1=1).html
    assert visitor.send(q2=3).send(q3="So").record.state == "finished"
    assert stored() == {"used": "Often", "task": "AI", "which": "4", "why": "So"}


def test_the_stimuli_have_the_questions_that_depend_on_an_answer(project):
    study = asked(project, USED, WHICH, WHY).record.study
    (preview,) = side_by_side(survey_of(study.current_id))
    assert ["Why?" in page["all"] for page in preview.pages] == [False, False, True]


def test_an_intro_alone_is_a_page_of_instructions(project):
    visitor = asked(project, intro="Now with **help**.")
    assert "<strong>help</strong>" in visitor.html
    assert visitor.send().record.state == "finished"


def test_simulated_people_answer_the_example_in_varied_ways(project):
    study = studies.create(project, parse((ROOT / "examples/scales.yaml").read_text()), "test")
    simulation.simulate(study, 12, "test")
    for name in ["uses", "purpose", "effort", "wary", "weighed: Guessing"]:
        answers = Answer.objects.filter(Q(item=name) | Q(measure=name))
        assert answers.values("value").distinct().count() > 1, name


def test_a_study_file_survives_storing_and_downloading():
    spec = spec_of(blocks=[questionnaire(*EVERY_TYPE, scales=TRUST)])
    assert StudyFile.stored(spec.written(defaults=True)).blocks == spec.blocks
    assert parse(dump(spec)) == spec


def test_a_scale_takes_its_range_from_the_wording():
    block = spec_of(blocks=[questionnaire(MATRIX, scales=TRUST)]).blocks[0]
    (scale,) = block.scored_scales("after", Wording(likert=list("1234567")))
    assert (scale.block, scale.low, scale.high, scale.reverse) == ("after", 1, 7, ["wary"])
    assert "trust reverses it" in block.meanings()["wary"]


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (questionnaire(), "or an intro"),
        (questionnaire(MATRIX, AGE | {"name": "wary"}), "'wary' is used twice"),
        (questionnaire(SLIDER | {"step": 7}), "whole steps"),
        (questionnaire(AGE | {"shuffle": True}), "a number question has no shuffle"),
        (questionnaire(WHICH, USED), "no earlier question or row is called 'used'"),
        (questionnaire(USED | {"options": ["a", "b"]}, WHICH), "'Often' is not among"),
        (questionnaire(RANKING | {"options": ["a", "b" * 200]}), "may have 200 characters"),
        (questionnaire(USED, scales=TRUST), "no rating is called 'reliable'"),
        (
            questionnaire(MATRIX, SLIDER, scales={"s": {"questions": ["wary", "effort"]}}),
            "need one range",
        ),
    ],
)
def test_a_faulty_questionnaire_is_refused_by_its_cause(block, cause):
    with pytest.raises(InputError, match=cause):
        spec_of(blocks=[block])


def test_a_follow_up_shows_the_item_and_stores_measures_of_its_trial():
    queries = spec_of(blocks=[questionnaire(USED, WHICH)]).blocks[0].questions
    item = Item(item=7, name="Case A", truth="the key", rows=[Row("Age", "31")])
    step = FollowUp(Wording(), "main", item, queries)
    page = render_to_string(step.template, step.show([], "") | {"words": step.words})
    assert "31" in page
    assert "the key" not in page
    reply = step.take(QueryDict("q0=1"), [], "")
    (record,) = reply.records
    assert (record.role, record.item, record.measure) == ("question", "7", "used")
    assert list(step.imitate(reply.memo.model_dump_json(), True, Random(0))) == ["q1"]
