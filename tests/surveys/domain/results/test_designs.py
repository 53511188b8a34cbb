"""Each design, simulated, from its study file to its report, exports and scripts."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import analysis
from surveys.domain.design import opening, simulation
from surveys.domain.results import reports
from surveys.models import Answer
from tests.support import BLOCK, download, make_study
from tests.surveys.domain.results.test_package import R_SCRIPT, comparisons_in, needs_r, output_of

RANDOM = BLOCK | {"context_by": "random", "allow_ceiling": True}
ROWS = {"t1": "I trust it.", "t2": "I doubt it.", "t3": "It is reliable."}
TRUST = {
    "task": "questionnaire",
    "questions": [{"name": "views", "type": "matrix", "text": "The AI", "rows": ROWS}],
    "scales": {"trust": {"questions": list(ROWS), "reverse": ["t2"]}},
}
BACKGROUND = {
    "task": "questionnaire",
    "name": "about",
    "questions": [{"name": "expert", "text": "Are you an expert?", "options": ["yes", "no"]}],
}
EASE = [{"name": "ease", "type": "likert", "text": "That was easy."}]
MIXED = {
    "variants": {},
    "factors": {"shown": {"labels": [], "clue": ["clue"]}, "sham": {"no": [], "yes": ["placebo"]}},
    "within": ["shown"],
    "cohorts": {"students": {}, "crowd": {}},
    "blocks": [
        BACKGROUND,
        RANDOM | {"name": "task", "questions": 6, "ask": EASE},
        TRUST | {"name": "each", "each_level": True},
        TRUST | {"name": "end"},
    ],
    "plan": {
        "outcomes": [
            {"measure": "correct", "smallest_effect": 0.1},
            {"measure": "trust", "block": "each"},
            {"measure": "t1", "block": "end"},
            {"measure": "ease"},
        ],
        "moderators": ["expert"],
    },
}
BEFORE_AND_AFTER = {
    "blocks": [
        TRUST | {"name": "first"},
        RANDOM | {"name": "before", "explained": False},
        {"name": "after", "bundle": "lsat", "repeats": "before", "matched": True},
        TRUST | {"name": "last"},
    ],
    "plan": {
        "outcomes": [
            {"block": "after", "baseline": "before"},
            {"measure": "trust", "block": "last", "baseline": "first"},
        ]
    },
}
ONE_GROUP = {"variants": {"clue": ["clue"]}, "blocks": BEFORE_AND_AFTER["blocks"][1:3]}
NUMBERS = ["estimate", "ci_low", "ci_high", "p", "p_holm"]


def simulated(project, design, people=32):
    """With some answers missing."""
    study = simulation.simulate(make_study(project, opened=False, **design), people, "test")
    Answer.objects.filter(pk__in=list(Answer.objects.values_list("pk", flat=True))[::41]).delete()
    return study


def table(client, study, name):
    return pd.read_csv(download(client, name, study.slug), keep_default_na=False)


@needs_r
@pytest.mark.parametrize("design", [MIXED, BEFORE_AND_AFTER, ONE_GROUP], ids=["mixed", "2", "1"])
def test_the_export_and_the_r_script_give_the_reports_effects(project, owner, tmp_path, design):
    study = simulated(project, design)
    zipfile.ZipFile(download(owner, "package.zip", study.slug)).extractall(tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    expected = pd.DataFrame(report["effects"])[NUMBERS]

    in_r = comparisons_in(output_of(R_SCRIPT, tmp_path)).rename(columns={"difference": "estimate"})
    exported = analysis.analyze(analysis.read_answers(tmp_path / "answers.csv"))

    assert expected.notna().all(axis=None)
    assert np.allclose(in_r[NUMBERS], expected, atol=1e-10)
    assert np.allclose(exported.effects[NUMBERS].astype(float), expected, atol=1e-10)


def test_a_mixed_design_has_each_outcomes_own_effects(project):
    report = reports.report(simulated(project, MIXED))

    terms = report.effects.groupby("outcome", sort=False)["term"].agg(list).to_dict()
    every_term = ["shown", "sham", "shown:sham"]
    assert terms == {
        "accuracy": every_term,
        "trust in “each”": every_term,
        "t1 in “end”": ["sham"],
        "ease": every_term,
    }
    assert [each.effect.contrast.scope for each in report.tests.moderation] == ["expert"] * 3
    assert report.flow["analysed"].tolist() == [16, 16]


def test_no_answer_of_a_mixed_design_is_missing_from_its_exports(project, owner):
    study = simulation.simulate(make_study(project, opened=False, **MIXED), 4, "test")
    stored = Answer.objects.filter(participant__study=study)

    wide = table(owner, study, "wide.csv")
    long = table(owner, study, "long.csv")

    assert (wide.filter(like=": ") != "").sum(axis=None) == stored.filter(measure="answer").count()
    ratings = stored.filter(measure="ease").values_list("value", flat=True)
    assert pd.to_numeric(long["ease"]).sum() == sum(map(int, ratings))
    in_levels = long[long["block"] == "task"]
    first_variants = in_levels[in_levels["period"] == "1"].groupby("participant")["variant"].first()
    assert first_variants.tolist() == wide["order"].str.split().str[0].tolist()
    assert (in_levels["factor.shown"] + "/" + in_levels["factor.sham"]).equals(in_levels["variant"])


def test_a_scales_score_is_the_mean_with_reversed_questions_turned_round(project, owner):
    study = simulation.simulate(make_study(project, opened=False, **BEFORE_AND_AFTER), 8, "test")
    wide = table(owner, study, "wide.csv")
    scores = (wide["last: t1"] + 6 - wide["last: t2"] + wide["last: t3"]) / 3

    (groups,) = reports.report(study).secondary_groups

    assert groups["mean"].tolist() == pytest.approx(
        scores.groupby(wide["variant"], sort=False).mean()
    )


def test_a_report_can_be_made_before_anyone_has_answered(project):
    report = reports.report(make_study(project, **MIXED))
    assert set(report.effects["verdict"]) == {"untestable"}
    assert "nan" not in report.to_latex().lower()


def test_the_preregistration_has_the_hash_that_opening_gives(project, owner):
    study = make_study(project, opened=False, **MIXED)
    text = io.TextIOWrapper(download(owner, "preregistration.md"), "utf-8").read()

    opening.open_study(study, "test")

    assert study.current.digest in text
    assert "2 \N{MULTIPLICATION SIGN} 2 mixed" in text
    assert "with t2 reversed" in text


def test_a_rating_of_only_some_variants_is_compared_among_those(project, owner):
    """It is named like a column of the export, in a block that a spreadsheet would run."""
    rating = {"name": "position", "type": "slider", "text": "Where?", "min": 50, "max": 99}
    asked = {"task": "questionnaire", "name": "+ views", "questions": [rating]}
    design = {
        "variants": {"labels": [], "clue": ["clue"], "sham": ["placebo"]},
        "blocks": [RANDOM, asked | {"only": ["clue", "sham"]}],
        "plan": {"outcomes": [{"measure": "position", "block": "+ views"}]},
    }
    study = simulation.simulate(make_study(project, opened=False, **design), 24, "test")

    report = reports.report(study)
    exported = analysis.compare(table(owner, study, "long.csv"))

    assert report.effects["contrast"].tolist() == ["sham \N{MINUS SIGN} clue"]
    assert report.groups["mean"].between(50, 99).all()
    assert report.dropout_p is None
    assert exported["p"].item() == pytest.approx(report.effects["p"].item())
