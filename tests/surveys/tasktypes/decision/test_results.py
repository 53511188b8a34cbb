import json
import zipfile

import pandas as pd
import pytest

import analysis
from surveys.domain.design import simulation
from tests.support import download
from tests.surveys.domain.results.test_package import R_SCRIPT, comparisons_in, needs_r, output_of

VARIANTS = {"alone": [], "advice": ["prediction"], "sure": ["prediction", "confidence"]}
OUTCOMES = {
    "letters": ["over_reliance", "correct", "switched", "brier", "opened"],
    "flats": ["weight_of_advice", "initial_error", "gain_over_ai"],
}


@pytest.fixture(params=list(OUTCOMES))
def simulated(request, deciding):
    plan = {"outcomes": [{"measure": measure} for measure in OUTCOMES[request.param]]}
    fields = {"stages": ["alone", "advised"], "reveal": "click", "confidence": "percent"}
    whole = {"variants": VARIANTS, "plan": plan}
    study = deciding(request.param, whole, opened=False, questions=12, ai_accuracy=0.5, **fields)
    return simulation.simulate(study, 18, "test")


@needs_r
def test_the_report_its_export_and_r_agree_on_every_planned_measure(simulated, owner, tmp_path):
    zipfile.ZipFile(download(owner, "package.zip", simulated.slug)).extractall(tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    effects = pd.DataFrame(report["effects"])
    planned = [outcome["measure"] for outcome in report["outcomes"]]
    assert effects["outcome"].replace("accuracy", "correct").unique().tolist() == planned
    assert effects["p"].notna().all()
    assert [team["variant"] for team in report["teams"]] == ["advice", "sure"]

    again = analysis.analyze(analysis.read_answers(tmp_path / "answers.csv"))
    assert again.effects["p"].tolist() == pytest.approx(effects["p"].tolist())
    assert again.decisions["mean"].tolist() == pytest.approx(
        [row["mean"] for row in report["decisions"]]
    )

    exported = pd.read_csv(tmp_path / "answers.csv")
    assert exported["item_stratum"].eq("AI right").eq(exported["advice_correct"]).all()
    assert "estimated within strata" in again.paragraphs["methods"]

    explained = set(pd.read_csv(tmp_path / "codebook.csv")["column"])
    assert set(exported.columns) <= explained

    in_r = comparisons_in(output_of(R_SCRIPT, tmp_path))
    assert in_r["p"].tolist() == pytest.approx(effects["p"].tolist())
