"""From an uploaded table or zip to a training, and on to what the card and participants read."""

import html
import re

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import explainers
from surveys.domain.design import opening, templates
from surveys.domain.jobs import training
from surveys.workers import training as worker
from tests.explainers.samples import houses, voyagers, write_red_and_green_images, zipped
from tests.support import TINY, Visitor, client_for, download
from tests.surveys.pages import FormValues

pytestmark = pytest.mark.django_db(transaction=True)

HOUSES = houses()


def upload(client, project, content, name="houses.csv"):
    file = SimpleUploadedFile(name, content)
    form = {"action": "data", "data-project": project.pk, "data-file": file}
    return client.post("/models/new/", form, follow=True)


def upload_table(client, project, table):
    return upload(client, project, table.to_csv(index=False).encode())


def start(client, page, **changes):
    form = FormValues(page.text).values | {"target": "price"} | changes
    return client.post(page.request["PATH_INFO"], form)


def words_on(page):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page.text)).split())


UNCLEAR = {
    "line 9 has 'big'": (
        HOUSES["area"].astype(str).mask(HOUSES.index == 7, "big"),
        {"missing0": "tbc, big"},
    ),
    "'52,800' could have decimals or thousands": (
        [f"{52 + row},800" for row in range(150)],
        {"decimal": "."},
    ),
    "set the column's letter case": (["M", "m", "F"] * 50, {"case0": "keep"}),
    "its day or its month first": (
        [f"{1 + row % 12}/{1 + row % 7}/2024" for row in range(150)],
        {"day_first": "False"},
    ),
}


@pytest.mark.parametrize("problem", UNCLEAR)
def test_an_unclear_column_must_be_settled_and_can_be(project, owner, tmp_path, problem):
    cells, remedy = UNCLEAR[problem]
    table = HOUSES.assign(area=cells, price=HOUSES["price"].round().astype(int))
    page = upload_table(owner, project, table)
    assert problem in words_on(page)
    assert "--" not in words_on(page)
    assert "Training hasn't started" in words_on(start(owner, page))
    assert not training.trainings().exists()

    start(owner, page, **remedy)
    recipe = training.trainings().get().arguments
    data = explainers.read_data(
        table, **{key: recipe[key] for key in recipe.keys() - {"seed", "preset"}}
    )
    assert data.space.columns[0] == "area"


def test_what_was_entered_is_there_again_after_a_failure(project, owner):
    page = upload_table(owner, project, HOUSES)
    entries = {"noun": "House", "decimal": ".", "label0": "Floor area", "min0": "9000"}
    entries |= {"missing0": "n.a.; -9", "direction0": "up", "type1": "ignore", "fixed2": ["on"]}
    start(owner, page, **entries)
    job = training.trainings().get()
    worker.run(job.pk)
    link = re.search(r'href="([^"]+)">Change the columns', owner.get(job.get_absolute_url()).text)
    again = owner.get(link[1])
    assert FormValues(again.text).values.items() >= (entries | {"target": "price"}).items()
    assert "No training value of 'area' is within its bounds" in words_on(again)


def test_a_mistyped_bound_names_its_column(project, owner):
    refused = start(owner, upload_table(owner, project, HOUSES), min0="ten")
    assert "Column 'area': Lowest must be a number" in words_on(refused)


def test_a_missing_header_is_pointed_out(project, owner):
    page = upload(owner, project, HOUSES.to_csv(index=False, header=False).encode())
    assert "header" in words_on(page)
    assert "column 4" in words_on(page)


@pytest.fixture
def images(tmp_path):
    folder = write_red_and_green_images(tmp_path)
    return {f"{path.parent.name}/{path.name}": path.read_bytes() for path in folder.glob("*/*.PNG")}


def test_a_zip_is_read_on_arrival(project, owner, images):
    split = {f"{'test' if '1' in name else 'train'}/{name}": data for name, data in images.items()}
    page = upload(owner, project, zipped(split).read(), "colours.zip")
    assert "80 images, of the classes 'green', 'red'" in words_on(page)
    assert "The 17 test images are the test items" in words_on(page)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"red/99.png": "text"}, "red/99.png can't be read as an image"),
        ({"labels.csv": "file,y\nred/0.PNG,1\nred/gone.png,0\n"}, "Line 3 names 'red/gone.png'"),
    ],
)
def test_a_faulty_zip_is_refused_on_arrival(project, owner, images, extra, message):
    page = upload(owner, project, zipped(images | extra).read(), "colours.zip")
    assert message in words_on(page)
    assert not project.uploads.exists()


def test_a_zip_of_one_table_is_that_table(project, owner):
    page = upload(owner, project, zipped({"h.csv": HOUSES.to_csv(index=False)}).read(), "h.zip")
    assert "Number in steps of 0.1" in words_on(page)


def test_the_card_and_the_study_show_how_the_table_was_read(project, owner):
    upload_table(owner, project, voyagers().assign(ticket=[f"T {row}" for row in range(300)]))
    job = training.start(project, "explain", project.uploads.get(), {"target": "upgraded"} | TINY)
    worker.run(job.pk)
    job.refresh_from_db()
    card = words_on(owner.get(job.bundle.get_absolute_url()))
    assert "ticket Not used It has 300 different texts" in card
    assert re.search(
        r"bags Input Number in steps of 0.1, from .{9,14}; not known in \d+ rows", card
    )
    assert re.search(r"Of \d+ placebos, \d+ happen to be the very change", card)
    assert "booked Input Date, to the day" in card
    assert "'deck' goes hand in hand with 'deck_name'." in card

    study = templates.create("placebo", job.bundle, "pilot", "Pilot", "test")
    opening.open_study(study, "test")
    visitor = Visitor().agree()
    pages = ""
    while visitor.is_answering:
        pages += visitor.html
        visitor.advance()
    text = " ".join(re.sub("<[^>]+>", " ", pages).split())
    assert "bags not known" in text
    assert "port not known" in text
    assert re.search(r"booked 2024-\d\d-\d\d", text)
    assert not re.search(r"\bnan\b|\(missing\)|\bNone\b", text)

    stimuli = pd.read_csv(download(owner, "stimuli.csv"))
    assert stimuli["booked"].str.fullmatch(r"2024-\d\d-\d\d").all()
    assert stimuli["bags"].isna().any()


def test_a_concept_model_takes_gaps_and_dates(project, owner):
    upload_table(owner, project, voyagers())
    recipe = {"target": "upgraded", "attributes": ["group", "alone"], "epochs": 1, "samples": 2}
    job = training.start(project, "concepts", project.uploads.get(), recipe | {"exponents": []})
    worker.run(job.pk)
    job.refresh_from_db()
    assert "alone Attribute Category with 2 levels" in words_on(
        owner.get(job.bundle.get_absolute_url())
    )
    for template in templates.suited_to(job.bundle):
        study = templates.create(template, job.bundle, template, template, "test")
        checked = client_for("owner").get(f"/api/studies/{study.slug}/check/").json()
        assert checked["can_open"], checked
