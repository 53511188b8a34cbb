from surveys.domain.taking import endings
from surveys.domain.taking.survey import live_spec
from tests.support import Visitor, make_study
from tests.surveys.samples import LABELS_ONLY, SCREENING


def test_each_ending_shows_its_own_code_and_no_other(project):
    cohorts = {"main": {"recruit": "prolific"}}
    study = make_study(project, variants=LABELS_ONLY, cohorts=cohorts, blocks=[SCREENING])
    pages = {"no_consent": Visitor("/s/pilot/?PROLIFIC_PID=no").send(decline=1).html}
    for option, ending in enumerate(["screened_out", "failed_check", "finished"]):
        visitor = Visitor(f"/s/pilot/?PROLIFIC_PID=p{option}").agree().advance()
        pages[ending] = visitor.send(q0=option).html
    codes = endings.shared_codes(study, live_spec(study).cohorts["main"])
    for ending, page in pages.items():
        assert [name for name, code in codes.items() if code in page] == [ending]


def test_a_panel_gets_its_people_back(project):
    panel = {
        "recruit": "panel",
        "id_parameter": "uid",
        "return_url": "https://panel.example/end?u=$id&s=$outcome",
    }
    make_study(project, cohorts={"main": panel})
    page = Visitor("/s/pilot/?uid=a%3Db").agree().finish().html
    assert "https://panel.example/end?u=a%3Db&amp;s=finished" in page
    assert Visitor("/s/pilot/?uid=a%3Db").status == 403
