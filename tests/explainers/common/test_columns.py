"""Large tables, which are read in pieces and kept compressed."""

import datetime

import pandas as pd
import pytest

from explainers import InputError
from explainers.common.sheets import Columns, delimited, limits, pieces, read_columns, read_sheet

TABLE = pd.DataFrame(
    {
        "id": range(300),
        "text": ["é", "", "two\nlines", 'a "b", c', "long " * 60 + "one", "x"] * 50,
        "share": [0.5, None, 1e-3] * 100,
    }
)
WRITERS = {
    "csv": lambda path: TABLE.to_csv(path, index=False),
    "xlsx": lambda path: TABLE.to_excel(path, index=False),
    "parquet": TABLE.to_parquet,
    "jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
}


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(delimited, "MOST_CHARACTERS", 40)
    monkeypatch.setattr(pieces, "MOST_CELLS", 50)


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_cells_from_many_pieces(tmp_path, small_pieces, suffix):
    WRITERS[suffix](tmp_path / f"t.{suffix}")
    table = read_columns(tmp_path / f"t.{suffix}")
    assert table["text"].tolist() == TABLE["text"].tolist()
    assert table["share"].tolist() == ["0.5", "", "0.001"] * 100
    assert table.head(2)["id"].tolist() == ["0", "1"]


def test_a_frame_s_columns_are_those_of_its_file(tmp_path):
    WRITERS["csv"](tmp_path / "t.csv")
    from_frame = Columns.of(read_sheet(tmp_path / "t.csv"))
    assert from_frame["text"].equals(read_columns(tmp_path / "t.csv")["text"])


def test_a_key_that_appears_late_is_empty_before(tmp_path, small_pieces):
    (tmp_path / "t.jsonl").write_text('{"a": 1}\n' * 60 + '{"b": 2}\n')
    assert read_columns(tmp_path / "t.jsonl")["b"].tolist() == [""] * 60 + ["2"]


def test_a_file_past_the_limit_is_refused_before_its_end(tmp_path, small_pieces, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 250)
    (tmp_path / "t.csv").write_text("a,b\n" + "1,2\n" * 400 + '"never closed')
    with pytest.raises(InputError, match="past the limit"):
        read_columns(tmp_path / "t.csv")


def test_excel_s_dates_are_iso_and_its_whole_numbers_have_no_point(tmp_path):
    days = [datetime.datetime(2026, 3, 4), datetime.datetime(2026, 3, 4, 9, 30)]
    pd.DataFrame({"day": days, "count": [3.0, 2.5]}).to_excel(tmp_path / "t.xlsx", index=False)
    cells = read_sheet(tmp_path / "t.xlsx").to_numpy().tolist()
    assert cells == [["2026-03-04", "3"], ["2026-03-04 09:30:00", "2.5"]]


def test_a_choice_of_sheets_is_left_to_an_option(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as workbook:
        TABLE.head().to_excel(workbook, sheet_name="one")
        TABLE.head().to_excel(workbook, sheet_name="two")
    with pytest.raises(InputError, match=r"'one', 'two'\. Choose a sheet\.$") as refusal:
        read_sheet(tmp_path / "t.xlsx")
    assert refusal.value.option == "sheet"
