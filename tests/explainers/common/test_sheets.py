import numpy as np
import pandas as pd
import pytest

import explainers
from tests.explainers.samples import houses, read_csv_text

HOUSES = houses()
CLEAN = HOUSES.to_csv(index=False)
GROUPED_PRICES = HOUSES["price"].map("{:,}".format)
SAVED_AS = {
    "semicolons and decimal commas": HOUSES.to_csv(index=False, sep=";", decimal=","),
    "tabs and a byte order mark": "\ufeff" + HOUSES.to_csv(index=False, sep="\t"),
    "a title and empty rows": "Houses, 2026\n\n" + CLEAN.replace("\n", "\r\n,,,\r\n", 3),
    "a padded title and a total": "Houses,,,\n" + CLEAN + "Total,,,99\n",
    "row numbers": HOUSES.to_csv(),
    "spaces after commas": CLEAN.replace(",", ", "),
    "thousands": HOUSES.assign(price=GROUPED_PRICES).to_csv(index=False),
    "another case": CLEAN.replace("Old town", "OLD TOWN", 2),
    "whole numbers with a point": HOUSES.astype({"rooms": float}).to_csv(index=False),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read_csv_text(tmp_path_factory.mktemp("clean"), CLEAN)


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, clean, form):
    messy = read_csv_text(tmp_path, SAVED_AS[form])
    assert messy.space == clean.space
    assert messy.contents == clean.contents
    assert np.array_equal(messy.train.targets, clean.train.targets)


def test_a_last_row_is_no_total_if_that_is_a_level(tmp_path):
    table = HOUSES.assign(area=["Part", "Total"] * 75)
    data = read_csv_text(tmp_path, table.to_csv(index=False))
    assert len(data.train) + len(data.test) == 150


def test_words_for_a_missing_value_can_be_levels(clean):
    assert clean.space.features[1].levels == ["NA", "None", "Old town"]


@pytest.mark.parametrize(
    ("name", "save"), [("t.xlsx", pd.DataFrame.to_excel), ("t.parquet", pd.DataFrame.to_parquet)]
)
def test_excel_and_parquet_read_like_a_frame(tmp_path, name, save):
    save(HOUSES, tmp_path / name, index=False)
    from_file = explainers.read_data(tmp_path / name, target="price")
    from_frame = explainers.read_data(HOUSES, target="price")
    assert np.array_equal(from_file.train.values, from_frame.train.values)


def test_a_column_is_found_in_any_case():
    assert explainers.read_data(HOUSES, target="PRICE").target.name == "price"
