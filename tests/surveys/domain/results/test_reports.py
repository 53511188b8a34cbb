import json

import pandas as pd

import analysis
from surveys.domain.results import reports
from tests.support import Visitor, cli, download, make_study, opened_block
from tests.surveys.pages import served_report
from tests.surveys.samples import add_finishers


def test_a_study_is_recruiting_until_its_last_place_is_filled(project):
    study = make_study(project, cohorts={"main": {"places": 6}})
    for finished in range(1, 7):
        Visitor().agree().finish()
        assert reports.report(study).answers.status.recruiting == (finished < 6)


def test_the_page_the_export_and_the_command_agree(project, owner, tmp_path):
    make_study(project, cohorts={"main": {"places": 6}})
    wrong = {"labels": [4, 2, 3], "clue": [0, 1, 0]}
    for _ in range(6):
        visitor = Visitor().agree().advance(steps=2)
        visitor.advance(right=False, steps=wrong[visitor.record.variant].pop()).finish()
    page = owner.get("/studies/pilot/results/").getvalue().decode()
    assert "25.0%" in page
    assert "91.7%" in page
    assert "+66.7" in page

    cli("study", "export", "pilot", "--out", tmp_path / "long.csv")
    printed = json.loads(cli("analyze", tmp_path / "long.csv", "--json").stdout)
    served = served_report(owner)
    assert printed["comparisons"] == served["comparisons"]
    assert printed["groups"] == served["groups"]
    assert printed["comparisons"][0]["a"] == "labels"
    assert printed["planned"]


def test_every_export_of_a_recruiting_study_says_so(study, owner, tmp_path):
    add_finishers(6)
    pd.read_csv(download(owner, "wide.csv")).to_csv(tmp_path / "wide.csv", index=False)
    key = [
        {"item": f"lsat aleatoric: {question.item}", "answer": question.truth}
        for question in opened_block(study).questions
    ]
    pd.DataFrame(key).to_csv(tmp_path / "key.csv", index=False)
    answers = analysis.read_answers(tmp_path / "wide.csv", tmp_path / "key.csv")
    assert analysis.analyze(answers).answers.status.recruiting
    assert b"Interim" in download(owner, "groups.svg").read()
