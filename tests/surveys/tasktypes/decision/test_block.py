import pytest

from explainers.common.errors import InputError
from surveys.domain.design import check, preregistration
from surveys.domain.design.protocol import protocol_of
from surveys.domain.taking.survey import survey_of
from surveys.studyfile import text
from tests.support import spec_of

DECISION = {"task": "decision", "items": "lsat"}
ALONE_AND_ADVISED = {"alone": [], "advice": ["prediction"], "sure": ["prediction", "confidence"]}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"stages": ["advised", "alone"]}, r"\[alone, advised\]"),
        ({"bonus": 0.05}, "with its currency"),
        ({"bonus": "$0.001"}, "with its currency"),
        ({"bonus": "5p"}, "not 5p"),
        ({"bonus": "10 cents"}, "not 5p"),
        ({"bonus": "$0"}, "more than nothing"),
        ({"bonus": "$1", "for": {"clue": {"bonus": "£1"}}}, "can't be in"),
        ({"time_limit": 5, "least_seconds": 5}, "less than `time_limit`"),
        ({"min": 0}, "both `min` and `max`"),
        ({"for": {"clue": {"ai_accuracy": 0.5}}}, "can't differ between variants"),
        ({"ask": [{"name": "initial", "text": "?", "type": "text"}]}, "have a column 'initial'"),
    ],
)
def test_settings_that_cannot_work_are_refused(fields, message):
    with pytest.raises(InputError, match=message):
        spec_of(blocks=[DECISION | fields])


def test_a_file_keeps_the_name_items():
    written = text.dump(spec_of(blocks=[DECISION]))
    assert "items: lsat" in written
    assert text.parse(written).blocks[0].bundle == "lsat"


def test_an_outcome_is_compared_only_among_the_variants_that_have_it(deciding):
    plan = {"outcomes": [{"measure": "switched"}, {"measure": "agreement"}]}
    study = deciding(
        stages=["alone", "advised"], study={"variants": ALONE_AND_ADVISED, "plan": plan}
    )
    assert protocol_of([survey_of(study.current_id)]).only == {"switched": ["advice", "sure"]}


def test_a_plan_cannot_name_a_measure_that_the_block_does_not_yield(deciding):
    with pytest.raises(InputError, match="no block measures 'weight_of_advice'"):
        deciding(study={"plan": {"outcomes": [{"measure": "weight_of_advice"}]}})


def test_the_power_for_over_reliance_counts_only_the_ais_errors(deciding):
    fields = {
        "variants": ALONE_AND_ADVISED,
        "cohorts": {"main": {"places": 12}},
        "plan": {"outcomes": [{"measure": "over_reliance"}]},
    }
    study = deciding(questions=20, study=fields, opened=False)
    checked = check.of_draft(study)
    assert checked.planned.assumptions.questions == 4
    assert any("about 4 of 20 questions" in finding.text for finding in checked.findings)
    text = preregistration.of_study(study)
    assert "the AI is right on 16 of 20" in text
    assert "estimated within strata" in text
    assert "undefined where the AI is right" in text


def test_the_check_warns_of_asking_again_what_feedback_told(project):
    blocks = [DECISION | {"name": "one", "feedback": True}, DECISION | {"repeats": "one"}]
    found = check.check(project, spec_of(blocks=blocks)).findings
    assert any("measures memory" in finding.text for finding in found)
