import io

import openpyxl
import pandas as pd
import pytest

from analysis.tables.export import writer_for

FORMULAS = ["=1+1", " @SUM(A1)", "-2+3", "+A1"]
HARMLESS = ["-1.5", "fine"]
TABLE = pd.DataFrame({"=head": pd.array(FORMULAS + HARMLESS, "str")})


def written(form):
    file = io.BytesIO()
    codebook = pd.DataFrame({"column": ["x"]})
    write = writer_for(form)
    write([TABLE[:3], TABLE[3:]], file, codebook)
    file.seek(0)
    return file


@pytest.fixture(scope="module")
def excel_cells():
    sheet = openpyxl.load_workbook(written("xlsx"))["answers"]
    return [row[0] for row in sheet]


def test_csv_puts_an_apostrophe_before_a_formula():
    column = pd.read_csv(written("csv"), dtype=str)["'=head"]
    escaped = ["'" + formula for formula in FORMULAS]
    assert column.tolist() == escaped + HARMLESS


def test_excel_has_text_as_it_was_typed(excel_cells):
    assert [cell.value for cell in excel_cells] == ["=head", *FORMULAS, *HARMLESS]


def test_excel_stores_a_formula_as_text(excel_cells):
    assert {cell.data_type for cell in excel_cells} == {"s"}


def test_parquet_has_text_as_it_was_typed():
    assert pd.read_parquet(written("parquet")).equals(TABLE)
