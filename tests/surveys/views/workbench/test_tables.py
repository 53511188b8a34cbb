"""From a researcher's table to an open study: in the browser, the API and the command line."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from surveys.domain.design import opening, studies
from surveys.domain.library import bundles
from tests.explainers.items.tables import photo, reviews
from tests.support import Visitor, cli, client_for, opened_block
from tests.surveys.pages import DESIGN, FormValues, draft, edit, editor_form
from tests.surveys.tasktypes.judging.conftest import outputs

STUDY = """\
slug: pilot
title: A pilot
variants: {alone: [], advice: [prediction]}
blocks:
  - {task: decision, items: %s, show: [%s], truth: sentiment, questions: 4}
"""


def reviews_file(frame=None):
    text = (reviews(40) if frame is None else frame).to_csv(index=False)
    return SimpleUploadedFile("My reviews.csv", text.encode())


def upload(client, project, file, page="/new-study/"):
    form = {"action": "table", "table-project": project.pk, "table-file": file}
    return client.post(page, form, follow=True)


def confirm(client, page, **changes):
    form = FormValues(page.text).values | {"title": "Pilot", "prompt": "Good or bad?"} | changes
    return client.post(page.request["PATH_INFO"], form)


@pytest.fixture
def confirmed(project, owner):
    confirm(owner, upload(owner, project, reviews_file()), **{"c4-towards": "positive"})
    return studies.find("pilot")


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    names = [f"{i}.jpg" for i in range(12)]
    reviews().assign(photo=names).to_csv(folder / "table.csv", index=False)
    for seed, name in enumerate(names):
        photo(seed).save(folder / name)
    return folder


def test_an_uploaded_table_becomes_a_ladder_of_variants(confirmed):
    assert draft().variants == {
        "alone": [],
        "advice": ["prediction"],
        "confidence": ["prediction", "confidence"],
        "highlights": ["prediction", "confidence", "highlights"],
    }
    opening.open_study(confirmed, "test")
    assert Visitor().agree().finish().record.state == "finished"


def test_a_faulty_row_is_named_and_the_entries_are_kept(project, owner):
    frame = reviews()
    frame.loc[3, "review"] = "Meh"
    page = upload(owner, project, reviews_file(frame), "/models/new/")
    refused = confirm(owner, page, **{"c0-label": "<b>Tasting note</b>"})
    assert "My reviews.csv, row 5, column &#x27;highlights&#x27;" in refused.text
    assert FormValues(refused.text).values["c0-label"] == "<b>Tasting note</b>"
    assert not project.studies.exists()


def test_the_question_is_asked_for_and_can_be_changed(confirmed, owner):
    assert draft().blocks[0].prompt == "Good or bad?"
    assert "required" in edit(owner, "columns/blocks.1/", prompt="").text
    edit(owner, "columns/blocks.1/", prompt="Did they like it?")
    assert draft().blocks[0].prompt == "Did they like it?"


def test_the_page_offers_to_convert_one_class_s_probability(project, owner):
    frame = reviews(40)
    is_positive = frame["prediction"] == "positive"
    frame["confidence"] = frame["confidence"].where(is_positive, 1 - frame["confidence"])
    page = upload(owner, project, reviews_file(frame))
    assert "Set its “Probability of” to &#x27;positive&#x27;" in confirm(owner, page).text
    assert confirm(owner, page, **{"c3-towards": "positive"}).status_code == 302


def open_groups(page):
    return re.findall('<details class="group" open><summary>(.*?)<', page.text)


def test_rare_settings_are_folded_until_they_are_set_or_wrong(confirmed, owner):
    assert open_groups(owner.get(DESIGN + "part/blocks.1/")) == ["Columns"]
    assert open_groups(edit(owner, "part/blocks.1/", least_seconds=-1)) == ["Columns", "Pace"]
    edit(owner, "part/blocks.1/", seed=3)
    assert "Choice and order of items" in open_groups(owner.get(DESIGN + "part/blocks.1/"))


def test_a_block_s_settings_are_chosen_in_words(confirmed, owner):
    page = owner.get(DESIGN + "part/blocks.1/").text
    for words in [">AI accuracy<", ">At once<", '"alone,advised">Alone, then advised<']:
        assert words in page
    edit(owner, "part/blocks.1/", stages="alone,advised")
    assert draft().blocks[0].stages == ["alone", "advised"]


def test_the_design_page_says_what_each_variant_gets(confirmed, owner):
    changes = {"stages": "alone,advised", "reveal": "wait", "wait_seconds": 20}
    edit(owner, "part/blocks.1.for.~/", name="advice", **changes)
    page = owner.get(DESIGN).text
    assert "no advice from the AI" in page
    for words in ["Stages: alone, then advised", "Reveal: wait", "Wait seconds: 20"]:
        assert words in page


def test_an_outcome_is_picked_by_its_meaning(confirmed, owner):
    page = owner.get(DESIGN + "part/plan.outcomes.~/").text
    assert '<option value="over_reliance">over_reliance: 1 if the final answer' in page


def test_a_block_s_columns_can_be_changed(confirmed, owner):
    assert "columns/blocks.1/" in owner.get(DESIGN).text
    edit(owner, "columns/blocks.1/", **{"c1-labels": "positive = Liked it"})
    columns = draft().blocks[0].columns
    assert columns["sentiment"].labels == {"positive": "Liked it"}
    assert columns["highlights"].towards == "positive"


def test_a_column_that_a_variant_shows_cannot_be_dropped(confirmed, owner):
    assert "A variant shows" in edit(owner, "columns/blocks.1/", **{"c4-role": "unused"}).text


def test_columns_are_not_saved_over_another_edit(confirmed, owner):
    stale = editor_form(owner, "columns/blocks.1/") | {"c0-label": "Mine"}
    edit(owner, "part/blocks.1/", questions=6)
    assert "changed elsewhere" in owner.post(DESIGN + "columns/blocks.1/", stale).text
    assert "review" not in draft().blocks[0].columns


def test_the_block_s_own_form_keeps_its_table_and_columns(confirmed, owner):
    before = draft().blocks[0]
    assert edit(owner, "part/blocks.1/", questions=6).status_code == 302
    assert draft().blocks[0] == before.model_copy(update={"questions": 6})


def test_a_variant_is_offered_the_aids_but_not_the_right_answer(confirmed, owner):
    page = owner.get(DESIGN + "part/variants.~/").text
    assert 'value="highlights"' in page
    assert 'value="sentiment"' not in page


def test_no_template_is_offered_for_a_table(confirmed, project, owner):
    assert project.bundles.first().reference not in owner.get("/new-study/").text


def test_an_analyst_cannot_upload_a_table(project):
    analyst = client_for("analyst")
    upload(analyst, project, reviews_file())
    analyst.post("/api/bundles/tables/", {"project": project.pk, "file": reviews_file()})
    assert not project.jobs.exists()


def test_the_api_infers_columns_and_a_study_file_names_the_table(project):
    owner = client_for("owner")
    table = owner.post("/api/bundles/tables/", {"project": project.pk, "file": reviews_file()})
    forms = [column["form"] for column in table.json()["columns"]]
    assert forms == ["text", "category", "prediction", "confidence", "spans"]
    study = {"project": project.pk, "yaml": STUDY % ("My reviews.csv", "review")}
    assert owner.post("/api/studies/", study, "application/json").status_code == 201
    assert owner.get("/api/studies/pilot/check/").json()["can_open"]


def test_a_downloaded_table_can_be_uploaded_with_its_photos(project, photos):
    owner = client_for("owner")
    shutil.make_archive(str(photos), "zip", photos)
    with photos.with_suffix(".zip").open("rb") as file:
        first = owner.post("/api/bundles/tables/", {"project": project.pk, "file": file}).json()
    content = owner.get(f"/api/bundles/{first['id']}/zip/").getvalue()
    project.bundles.get(pk=first["id"]).delete()
    file = SimpleUploadedFile("bundle.zip", content)
    second = owner.post("/api/bundles/", {"project": project.pk, "file": file}).json()
    assert second["reference"] == first["reference"]
    assert second["columns"] == first["columns"]
    assert bundles.is_whole(project.bundles.get(pk=second["id"]))


def test_the_command_takes_a_path_and_says_how_it_was_read(project, photos):
    (photos.parent / "study.yaml").write_text(STUDY % ("photos", "photo"))
    created = cli("study", "create", photos.parent / "study.yaml", "--json")
    assert "photo: shown, as image" in created.stderr
    assert json.loads(created.stdout)["status"] == "draft"
    shutil.rmtree(photos)
    cli("study", "open", "pilot")
    assert Visitor().agree().finish().record.state == "finished"


def test_entries_are_kept_for_a_table_that_is_mended_and_uploaded_again(project, owner):
    frame = reviews()
    frame.loc[3, "review"] = "Meh"
    confirm(owner, upload(owner, project, reviews_file(frame)), **{"c0-label": "Note"})
    again = FormValues(upload(owner, project, reviews_file()).text).values
    assert (again["title"], again["c0-label"]) == ("Pilot", "Note")
    assert not project.studies.exists()


def test_a_numeric_models_table_gets_its_estimate_truth_and_one_bar_for_a_category(project, owner):
    price = 100.0 + 7 * np.arange(40)
    frame = pd.DataFrame({"town": ["Bath", "York"] * 20, "rooms": np.arange(40) * 7 % 23})
    frame = frame.assign(SalePrice=price, pred_lower=price - 50, xgb_pred=price + price % 3 * 30)
    frame = frame.assign(base_value=5.0, why='{"town_Bath": 2, "town_York": -0.5, "rooms": 1}')
    page = upload(owner, project, reviews_file(frame))
    roles = [value for name, value in FormValues(page.text).values.items() if "role" in name]
    assert roles == ["show", "show", "truth", "unused", "advice", "unused", "aid"]
    confirm(owner, page)
    opening.open_study(studies.find("pilot"), "test")
    (bars,) = opened_block(studies.find("pilot")).sets[0][0].aids["why"]
    assert [(bar.name, bar.value) for bar in bars.bars] == [("Town", "+1.50"), ("Rooms", "+1.00")]


def test_a_table_of_outputs_leads_to_a_study_that_compares_them(project, owner):
    page = upload(owner, project, reviews_file(outputs()))
    assert "Nothing here should tell whose" in page.text
    refused = confirm(owner, page, output="question")
    assert "names or holds an output" in refused.text
    confirm(owner, page, criteria="Which is kinder?")
    opening.open_study(studies.find("pilot"), "test")
    question = Visitor().agree().advance(steps=2).html
    assert "What is the answer to" in question
    assert "Which is kinder?" in question
