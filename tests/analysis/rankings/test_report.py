import io
import json
import re
import runpy
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.reporting.plots import plots
from analysis.reporting.report import Report
from analysis.reporting.script_inputs import contrast_table, scale_table
from analysis.tables.dataset import dataset_from
from benchmarks.rankings_studies import Crowd, World
from explainers.common.figures import drawn
from tests.analysis.rankings.samples import compared, exported, rated, with_winner
from tests.analysis.samples import answers
from tests.support import ROOT, cli


def both_kinds(**columns):
    unbeaten = with_winner(compared(), "s00").assign(criterion="kind")
    scores = rated(crowd=Crowd(20, 40, 3, missing=0.2)).assign(block="scores")
    return exported(compared(), unbeaten, scores, **columns)


def words_of(report):
    return " ".join([report.to_latex(), *report.notes, *sum(report.sentences.values(), [])])


def test_the_command_writes_the_whole_report(tmp_path):
    compared().to_csv(tmp_path / "pairs.csv", index=False)
    printed = cli("analyze", tmp_path / "pairs.csv", "--out", tmp_path / "report.html").stdout
    page = (tmp_path / "report.html").read_text()
    assert "s02 is preferred to s00" in printed
    assert "Win matrix" in printed
    assert page.count("<img") == 2
    assert "Bradley-Terry model" in page


def test_each_block_and_criterion_is_ranked_apart():
    rankings = analysis.analyze(both_kinds()).to_dict()["rankings"]
    assert [(each["block"], each["criterion"], each["kind"]) for each in rankings] == [
        ("systems", "best", "comparisons"),
        ("systems", "kind", "comparisons"),
        ("scores", "best", "ratings"),
    ]


def test_a_study_of_judgements_says_nothing_of_accuracy_or_variants():
    report = Report(dataset_from(both_kinds()), before_consent={"started": 30, "declined": 1})
    assert not re.search("accuracy|variant|exploratory:", words_of(report), re.IGNORECASE)
    assert contrast_table(report.tests).empty


def test_a_mixed_study_gets_both_parts():
    questions = answers().assign(role="question", block="quiz")
    person = questions.iloc[0]
    judgements = compared().assign(variant=person["variant"])
    report = analysis.analyze(exported(questions, judgements))
    assert report.comparisons["p"].item() == analysis.compare(answers())["p"].item()
    assert list(report.sentences) == ["", "Systems"]


def test_a_study_with_no_judgement_yet_lists_who_took_part():
    people = pd.DataFrame(
        {"participant": "P1", "variant": ["raters"], "finished": [False], "excluded": [""]}
    )
    report = Report(dataset_from(exported(compared())[:0], None, decimal="."), people)
    assert "no judgement that counts yet" in report.to_html()
    assert report.to_dict()["flow"][0]["consented"] == 1


def test_simulated_raters_are_marked_in_the_plots():
    report = analysis.analyze(exported(rated(), simulated=1))
    assert b"Simulated participants" in drawn(plots(report)["leaderboard"])


def test_many_systems_list_only_neighbours():
    report = analysis.analyze(rated(World(tuple(range(16))), Crowd(6, 8, 2)))
    assert "Only neighbours are listed. All 120 pairs were tested" in report.to_latex()
    assert drawn(plots(report)["matrix"], "png")


def few(frame, rows, seed):
    return frame.sample(rows, random_state=seed)


SCANT = {
    "one comparison": compared().head(1).assign(judge="a", length_a=1, length_b=2),
    "one rating": rated().head(1).assign(judge=1, length=0, recruiting=1),
    "all ties": compared().assign(winner="tie", judge="tie"),
    "always left": compared().assign(winner="a"),
    "one score": rated().assign(rating=3, judge=1),
    "two raters": compared(crowd=Crowd(2, 10, 2)).assign(judge="a"),
    "a few comparisons": few(compared().assign(judge="a"), 9, 0),
    "a few ratings": few(rated(), 9, 1),
}


@pytest.mark.parametrize("frame", SCANT.values(), ids=SCANT)
@pytest.mark.filterwarnings("error")
def test_scant_judgements_show_no_broken_number(frame):
    report = analysis.analyze(frame)
    assert json.loads(report.to_json())["rankings"]
    assert not re.search(r"\b(nan|inf)\b", words_of(report))


@pytest.fixture
def package(tmp_path):
    frame = both_kinds()
    report = analysis.analyze(frame)
    frame.to_csv(tmp_path / "answers.csv", index=False)
    contrast_table(report.tests).to_csv(tmp_path / "contrasts.csv", index=False)
    scale_table([]).to_csv(tmp_path / "scales.csv", index=False)
    shutil.copytree(ROOT / "analysis/scripts", tmp_path, dirs_exist_ok=True)
    return report


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_script_recomputes_the_leaderboards(package, tmp_path):
    printed = subprocess.check_output(["Rscript", "reproduce.R"], cwd=tmp_path, text=True)
    found = pd.read_csv(io.StringIO(printed)).set_index(["block", "criterion", "system"])
    for ranking in package.rankings:
        own = found.loc[ranking.judgements.block].loc[ranking.judgements.criterion]
        own = own.drop(columns="variant")
        expected = ranking.systems.set_index("system").reindex(index=own.index, columns=own.columns)
        np.testing.assert_allclose(own, expected, atol=1e-6)


def test_the_python_script_recomputes_the_leaderboards(package, tmp_path, capsys):
    runpy.run_path(str(tmp_path / "reproduce.py"), run_name="__main__")
    assert package.rankings[0].systems.to_csv(index=False) in capsys.readouterr().out
