"""A study with every form, whose large pictures are served apart from its pages."""

import hashlib
import json
import re
import zipfile

import pandas as pd
import pytest
from django.test import Client

from surveys import pictures
from surveys.domain import backup
from surveys.domain.library import bundles
from tests.support import Visitor, download, make_study
from tests.surveys.display.material import EVERY_AID, beers

BLOCK = {"task": "decision", "items": "beers", "questions": 2}


@pytest.fixture
def stored(project):
    return bundles.store(project, beers())


@pytest.fixture
def study(project, stored):
    return make_study(project, variants={"all": EVERY_AID}, blocks=[BLOCK])


def shown_and_preloaded(html):
    page, _, preloads = html.partition('id="preloads"')
    return pictures.files_in(page), pictures.files_in(preloads)


def before_first_question():
    visitor = Visitor().agree()
    while "preloads" not in visitor.html:
        visitor.advance()
    return visitor


def test_a_picture_is_named_by_its_hash_and_served_to_anyone_for_good(
    study, django_assert_num_queries
):
    file = pictures.files_of(study.current.design)[0]
    with django_assert_num_queries(0):
        response = Client().get(f"/{file}")
    assert file == f"pictures/{hashlib.sha256(response.content).hexdigest()}.jpeg"
    assert response["Content-Type"] == "image/jpeg"
    assert "immutable" in response["Cache-Control"]


@pytest.mark.parametrize("name", ["0" * 64 + ".png", "000.jpg", "../bundles/", ""])
def test_no_other_file_is_served(client, name):
    assert client.get(f"/pictures/{name}").status_code == 404


def test_a_version_holds_no_large_picture(study):
    embedded = re.findall('"data:[^"]*', json.dumps(study.current.design))
    assert max(map(len, embedded)) < 1000


def test_each_page_preloads_the_pictures_of_the_next(study):
    visitor = before_first_question()
    while visitor.is_answering:
        _, preloaded = shown_and_preloaded(visitor.html)
        assert shown_and_preloaded(visitor.advance().html)[0] == preloaded


def test_advice_that_a_page_holds_back_is_not_preloaded(project, stored):
    block = BLOCK | {"stages": ["alone", "advised"]}
    make_study(project, variants={"all": EVERY_AID}, blocks=[block])
    visitor = before_first_question()
    _, preloaded = shown_and_preloaded(visitor.html)
    advised, _ = shown_and_preloaded(visitor.advance(steps=2).html)
    assert len(advised) == 3
    assert preloaded == advised[:1]


@pytest.mark.parametrize("tab", ["preview", "items"])
def test_researchers_see_every_aid(study, owner, tab):
    page = owner.get(f"/studies/pilot/{tab}/").text
    for sign in ["The AI suggests", 'class="above', 'class="heatmap', "<ins>", "Saaz", "+1.00"]:
        assert sign in page
    assert {owner.get(f"/{file}").status_code for file in pictures.files_in(page)} == {200}


def test_the_preview_shows_advice_that_is_held_back_and_runs_no_clock(project, stored, owner):
    block = BLOCK | {"stages": ["alone", "advised"], "reveal": "wait", "time_limit": 30}
    make_study(project, opened=False, variants={"all": EVERY_AID}, blocks=[block])
    page = owner.get("/studies/pilot/preview/").text
    assert page.count("The AI suggests") == 1
    assert "clock.js" not in page


def test_the_model_card_shows_the_first_items_with_their_aids(stored, owner):
    assert owner.get(stored.get_absolute_url()).text.count('class="heatmap"') == 3


def test_the_card_of_a_plain_table_shows_its_size_and_first_rows(project, owner, tmp_path):
    pd.DataFrame({"review": ["<b>Flat</b>"] * 9, "stars": 1}).to_csv(
        tmp_path / "a.csv", index=False
    )
    page = owner.get(bundles.add_path(project, tmp_path / "a.csv").get_absolute_url()).text
    assert "9 rows and 2 columns" in page
    assert page.count("<td>&lt;b&gt;Flat&lt;/b&gt;</td><td>1</td>") == 5


def test_the_table_of_stimuli_has_what_each_aid_showed(study, owner):
    table = pd.read_csv(download(owner, "stimuli.csv"))
    question = table[table["role"] == "question"].iloc[0]
    aids = table[table["item"] == question["item"]].set_index("method")
    assert question["review"].endswith(f"taster {question['item']}")
    assert question["image"] == question["photo"]
    assert aids["shown_text"]["advice"] == f"The AI suggests: {question['truth']}"
    assert json.loads(aids["scores"]["highlights"]) == [[5, 8, 1], [21, 25, -0.5]]
    assert json.loads(aids["scores"]["weights"])["review"] == 1
    assert aids["price"]["similar"] == question["price"] + 100
    assert aids["form"]["weights"] == "attribution"


def test_the_package_has_every_picture_that_its_stimuli_show(study, owner):
    Visitor().agree().finish()
    package = zipfile.ZipFile(download(owner, "package.zip"))
    shown = re.findall('src="([^d][^"]*)"', package.read("version-1/stimuli.html").decode())
    kept = [f"../{name}" for name in package.namelist() if name.startswith("pictures/")]
    assert len(kept) == 3 * len(pd.read_csv(package.open("stimuli.csv"))["item"].unique())
    assert set(shown) == set(kept)


@pytest.mark.django_db(transaction=True)
def test_a_backup_has_the_pictures_of_every_version(study, tmp_path):
    files = pictures.files_of(study.current.design)
    assert set(files) < set(backup.backup(tmp_path / "backup.zip").files)
