"""Forecasting the prediction of a model that has no uncertainty."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import explainers
from explainers import Explanations, InputError
from surveys.domain.design import check, from_files, opening, templates
from surveys.domain.library import bundles
from tests.support import Visitor, cli, item_ids, opened_block, spec_of


def letters():
    """With no right answers. Each letter's example is the next letter."""
    texts = [f"This is the letter with the number {number}." for number in range(40)]
    return pd.DataFrame(
        {
            "letter": texts,
            "prediction": ["spam", "ham"] * 20,
            "confidence": 0.87,
            "highlights": json.dumps([[12, 18, 0.5]]),
            "reason": [f"Secret reason {number}" if number < 12 else "" for number in range(40)],
            "similar": [json.dumps({"letter": text}) for text in np.roll(texts, -1)],
        }
    )


def loans():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(300, 2)).round(2), columns=["income", "debt"])
    rows["town"] = rng.choice(["Ayr", "Bath"], 300)
    rows["prediction"] = np.where(rows["income"] * rows["debt"] > 0, "yes", "no")
    rows["change"] = [json.dumps({"income": -value - 0.5}) for value in rows["income"]]
    rows.loc[::10, ["debt", "town"]] = None
    return rows


@pytest.fixture
def forecasting(project, tmp_path):
    def make(table, aids, show=("letter",), **fields):
        explainers.write_table(tmp_path / "table", table, overwrite=True)
        block = {"task": "prediction", "items": "table", "show": list(show), "context": 4}
        spec = spec_of(variants={"only": aids}, instructions="", blocks=[block | fields])
        study = from_files.create(project, spec, [tmp_path], "test")
        opening.open_study(study, "test")
        return study

    return make


def findings(study):
    return " ".join(finding.text for finding in check.of_draft(study).findings)


def test_every_example_has_its_aids_and_no_question_has_any(forecasting):
    forecasting(letters(), ["highlights", "reason"], show=["letter", "confidence", "prediction"])
    visitor = Visitor().agree().advance()
    question, examples = visitor.html.split('<div id="examples">')
    for aid in ["The AI predicts:", "confidence: 87%", "Secret reason", '">letter</span>']:
        assert examples.count(aid) == 4
        assert aid not in question
    assert "suggests" not in visitor.html
    assert visitor.finish().record.answers.filter(correct=True).count() == 6


def test_no_question_is_an_example_that_an_aid_shows(forecasting):
    frozen = opened_block(forecasting(letters(), ["similar"], context=10, questions=10))
    shown = {(item + 1) % 40 for item in item_ids(frozen.context)}
    assert shown.isdisjoint(item_ids(frozen.questions))


def test_the_check_gives_no_figures_for_texts(forecasting):
    study = forecasting(letters(), ["highlights"])
    assert "can't judge whether labels alone leave room" in findings(study)
    assert check.of_draft(study).to_dict()["simulated_learners"] == []


@pytest.mark.parametrize("design", ["neighbours", "paired"])
def test_texts_have_no_neighbours(forecasting, design):
    with pytest.raises(InputError, match="needs a distance between items"):
        forecasting(letters(), [], context_by=design)


def test_a_shown_column_that_gives_the_answer_away_is_named(forecasting):
    table = letters().assign(score=[0.9, 0.2, 0.8, 0.1] * 10)
    assert "“Score” is shown with each question" in findings(
        forecasting(table, [], ["letter", "score"])
    )


def test_photos_get_their_heatmaps(forecasting):
    table = pd.DataFrame(
        {
            "photo": [Image.new("RGB", (12, 12), (shade, 0, 0)) for shade in range(30)],
            "heatmap": [np.eye(12)] * 30,
            "prediction": ["cat", "dog"] * 15,
        }
    )
    forecasting(table, ["heatmap"], show=["photo"])
    question, examples = Visitor().agree().advance().html.split('<div id="examples">')
    assert examples.count("Areas that matter") >= 4
    assert "Areas that matter" not in question


@pytest.mark.parametrize("design", ["neighbours", "paired", "random"])
def test_rows_with_gaps_get_every_design_and_its_check(forecasting, design):
    study = forecasting(loans(), ["change"], ["income", "debt", "town"], context_by=design)
    assert all(example.explanations["change"] for example in opened_block(study).all_context)
    checked = check.of_draft(study).to_dict()
    assert 0 < checked["simulated_learners"][0]["nearest_example_redrawn"] < 0.9
    assert checked["changed_features"][0]["all_items"] == "Income 100%"


def test_the_workbench_and_the_export_show_the_aids(forecasting, owner, tmp_path):
    forecasting(letters(), ["reason"], show=["letter", "highlights"])
    assert "Secret reason" in owner.get("/studies/pilot/items/1/", follow=True).text
    cli("study", "export", "pilot", "--table", "stimuli", "--out", tmp_path / "stimuli.csv")
    methods = pd.read_csv(tmp_path / "stimuli.csv")["method"]
    assert methods.value_counts().to_dict() == {"highlights": 4, "reason": 4}


def stored_loans(project, folder, predicted=True, explained=True, **options):
    rows = loans().dropna().drop(columns="change").rename(columns={"prediction": "repaid"})
    scores = Explanations("scores", frame=rows[["income", "debt"]], towards="yes")
    explainers.write_bundle(
        folder / "loans",
        rows,
        target="repaid",
        about="",
        predictions=rows["repaid"] if predicted else None,
        explanations=[scores] if explained else [],
        **options,
    )
    return bundles.add(project, folder / "loans")


@pytest.mark.parametrize(
    ("options", "offered"),
    [
        ({}, {"prediction", "decision"}),
        ({"explained": False}, {"prediction", "decision"}),
        ({"predicted": False}, set()),
    ],
)
def test_a_bundle_is_offered_the_studies_that_can_open(project, tmp_path, options, offered):
    stored = stored_loans(project, tmp_path, **options)
    assert set(templates.suited_to(stored)) == offered
    for name in offered:
        assert check.of_draft(templates.create(name, stored, name, "Loans", "test")).errors == []


def test_such_a_bundle_has_a_card(project, owner, tmp_path):
    stored = stored_loans(project, tmp_path, uncertainty=lambda rows: {"total": rows["debt"]})
    assert "Start a study" in owner.get(stored.get_absolute_url(), follow=True).text
    stored = stored_loans(project, tmp_path, overwrite=True)
    assert "Start a study" in owner.get(stored.get_absolute_url(), follow=True).text


def test_beside_an_uncertainty_an_aid_for_any_item_explains_every_example(project, tmp_path):
    stored = stored_loans(project, tmp_path, uncertainty=lambda rows: {"total": rows["debt"]})
    study = templates.create("prediction", stored, "pilot", "Loans", "test")
    opening.open_study(study, "test")
    forms = [example.explanations["scores"][0].form for example in opened_block(study).context]
    assert forms == ["contributions"] * 6
