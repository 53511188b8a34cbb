"""The table of stimuli says what the pages showed."""

import io
import json
import re
import zipfile

import pandas as pd
import pytest
from django.contrib.auth.models import User

import explainers
from surveys.domain.accounts import members
from surveys.domain.design import opening, steering
from surveys.domain.library import bundles
from tests.support import BLOCK, Visitor, cli, make_study
from tests.surveys.samples import AGE

VARIANTS = {"labels": [], "clue": ["clue", "global-sensitivity"]}


def exported(tmp_path, form="csv"):
    path = tmp_path / f"stimuli.{form}"
    cli("study", "export", "pilot", "--table", "stimuli", "--out", path)
    return {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}[form](path)


@pytest.mark.parametrize("design", ["neighbours", "paired"])
def test_it_names_exactly_the_items_that_each_participant_saw(project, tmp_path, design):
    block = BLOCK | {"context_by": design, "practice": 1}
    make_study(project, variants=VARIANTS, blocks=[block], question_sets=2)
    table = exported(tmp_path)
    for _ in range(4):
        visitor = Visitor().agree()
        pages = ""
        while visitor.is_answering:
            pages += visitor.advance().html
        person = visitor.record
        own_variant = table["variant"] == person.variant
        own_set = table["question_set"] == person.rota + 1
        own = table[own_variant & own_set]
        assert set(own["name"].dropna()) == set(re.findall(r"Person \d+", pages))


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet"])
def test_the_model_gives_each_rows_values_that_rows_truth(project, lsat, tmp_path, form):
    variants = {"all": ["clue", "placebo", "nearest"]}
    make_study(project, variants=variants, blocks=[BLOCK | {"context": 12, "alternatives": 2}])
    table = exported(tmp_path, form).query("form != 'missing'")
    run = explainers.load(lsat)
    rejected = run.uncertainty(table)["aleatoric"] > run.threshold("aleatoric")
    assert set(table["role"]) == {"context", "explanation", "question"}
    assert rejected.tolist() == (table["truth"] == "uncertain").tolist()


def test_a_paired_row_names_the_question_that_it_stands_beside(project, tmp_path):
    make_study(project, blocks=[BLOCK | {"context_by": "paired"}])
    table = exported(tmp_path)
    beside = table.groupby(["variant", "for_item"])["role"].agg(list)
    assert set(beside["clue"].index) == set(table["item"][table["role"] == "question"])
    assert beside["labels"].tolist() == [["context", "context"]] * 4
    assert beside["clue"].tolist() == [["context", "explanation"]] * 4


def test_scores_are_the_bundles_own(project, lsat, tmp_path):
    make_study(project, variants=VARIANTS)
    scores = json.loads(exported(tmp_path)["scores"].dropna().item())
    expected = explainers.load(lsat).shown("global-sensitivity", "aleatoric").iloc[0]
    assert scores == expected.to_dict()


def test_a_study_of_tables_pictures_and_concepts_is_one_table(project, mnist, strips, tmp_path):
    concepts = {"task": "concepts", "bundle": bundles.add(project, strips).reference}
    pictures = {"bundle": bundles.add(project, mnist).reference, "name": "digits"}
    make_study(project, blocks=[BLOCK, pictures, concepts])
    table = exported(tmp_path, "parquet")
    asked = table.query("block == 'digits' and role == 'question'").set_index("item")
    pixels = explainers.load(mnist).items().loc[asked.index]
    assert (asked[pixels.columns].to_numpy(float) == pixels.to_numpy()).all()
    assert table["image"].notna().tolist() == table["LSAT"].isna().tolist()


def test_a_feature_named_like_a_column_keeps_its_values(project, tmp_path):
    rows = pd.DataFrame(
        {
            "role": ["=cook", "clerk"] * 50,
            "age": [20 + i * i % 61 for i in range(100)],
            "y": [0, 1] * 50,
        }
    )
    explainers.write_bundle(
        tmp_path / "jobs",
        rows,
        target="y",
        about="It is made up.",
        uncertainty=lambda rows: pd.DataFrame({"total": rows["age"]}),
        explanations=[],
    )
    bundles.add(project, tmp_path / "jobs")
    make_study(project, variants={"labels": []}, blocks=[{"bundle": "jobs", "margin": 0}])
    table = exported(tmp_path)
    assert set(table["role"]) == {"context", "question"}
    assert set(table["role (feature)"]) == {"'=cook", "clerk"}


def test_a_draft_exports_its_own_items_and_then_each_version_does(project, tmp_path):
    study = make_study(project, opened=False)
    draft = exported(tmp_path)
    assert draft["version"].isna().all()
    opening.open_study(study, "test")
    steering.steer(study, 1, "redraw", None, "test")
    opening.open_study(study, "test")
    items = exported(tmp_path).groupby("version")["item"].agg(list)
    assert items[1] == draft["item"].tolist()
    assert items[2] != items[1]


def test_a_study_without_items_exports_only_the_header(project, tmp_path):
    make_study(project, variants={"a": []}, blocks=[AGE])
    assert exported(tmp_path).empty


def test_the_pages_the_api_and_the_package_give_the_commands_file(study, owner, tmp_path):
    Visitor().agree().finish()
    exported(tmp_path)
    expected = (tmp_path / "stimuli.csv").read_bytes()
    for page in ["items", "results"]:
        html = owner.get(f"/studies/pilot/{page}/").getvalue().decode()
        link = re.search(r'href="(\S+stimuli.csv)"', html)[1]
        assert owner.get(link).getvalue() == expected
    token = members.issue_token(User.objects.get(username="analyst"))
    headers = {"Authorization": f"Bearer {token}"}
    api = owner.get("/api/studies/pilot/downloads/stimuli.csv/", headers=headers)
    assert api.getvalue() == expected
    package = owner.get("/studies/pilot/downloads/package.zip").getvalue()
    assert zipfile.ZipFile(io.BytesIO(package)).read("stimuli.csv") == expected
