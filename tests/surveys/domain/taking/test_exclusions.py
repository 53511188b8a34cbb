from surveys.domain.results import reports
from tests.support import Visitor, make_study


def test_the_plan_excludes_the_hasty(project):
    study = make_study(project, plan={"fewest_seconds": 3})
    slow = Visitor().agree().finish()
    Visitor().agree().finish()
    slow.record.answers.update(seconds=4)
    flow = reports.report(study).flow
    assert flow["excluded: too fast"].sum() == 1
    assert flow["analysed"].sum() == 1
