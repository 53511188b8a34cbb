from surveys.domain.results import monitor
from surveys.domain.taking.survey import survey_of
from tests.support import Visitor, download, item_ids
from tests.surveys.pages import edit

ACT = "/studies/pilot/act/"


def test_a_new_consent_text_is_shown_once_opened_even_to_whoever_read_the_old(study, owner):
    reading = Visitor()
    edit(owner, "general/", consent="New terms")
    assert "New terms" not in Visitor().html
    owner.post(ACT, {"action": "open"})
    assert "New terms" in reading.agree().html
    assert reading.agree().record.version.number == 2


def test_each_participant_answers_the_questions_of_their_own_version(study, owner):
    early = Visitor().agree().advance(steps=3)
    edit(owner, "general/", seed=5)
    owner.post(ACT, {"action": "open"})
    late = Visitor().agree()
    for visitor, number in [(early, 1), (late, 2)]:
        person = visitor.finish().record
        questions = survey_of(person.version_id).blocks[0].questions
        assert person.version.number == number
        assert {int(answer.item) for answer in person.answers.all()} == set(item_ids(questions))


def test_a_test_run_never_counts(study, owner):
    link = owner.post(ACT, {"action": "test", "variant": "clue"}).url
    assert "never count" in Visitor(link).finish().html
    assert monitor.overview(study)["consented"] == 0
    assert download(owner, "events.csv").read().count(b"\n") == 1
