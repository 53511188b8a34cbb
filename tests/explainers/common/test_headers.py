"""Where a table's data starts, and what separates its cells."""

import pytest

from explainers import InputError
from explainers.common.sheets import find_column, read_sheet

FLOWERS = "5.1,3.5,iris\n4.9,3.0,iris\n7.0,3.2,rose\n6.4,3.2,rose\n6.3,3.3,iris\n"
WITHOUT_HEADER = {
    "numbers": "68,56.6,1\n23,29.4,1\n29,31.1,0\n",
    "numbers and a class": FLOWERS,
    "dates": "2026-01-02,rain\n2026-01-03,sun\n2026-01-04,rain\n",
    "letters that recur": "p,x,s\ne,x,y\ne,b,s\np,b,y\ne,x,s\n",
    "sentences": "It broke on the very first day,bad\nLove it,good\nToo loud,bad\n",
    "a gap in the first row": "5.0,,rose\n" + FLOWERS,
    "spaces": '18.0   8   307.0\t"old car"\n15.0   8   350.0\t"new car"\n16.0   6   304.0\t"van"\n',
}
HEADERS = {
    "years": ("country,2019,2020", "Peru,2011,1987\nChad,1999,2005\n"),
    "one year": ("country,2019", "Peru,3.5\nChad,4.1\n"),
    "positions": ("0,1,2", "1,0,2\n2,2,1\n0,1,1\n"),
    "question numbers": ("who,1,2,4", "Ann,1,5,2\nBob,3,2,4\n"),
    "parts of questions": ("1.1,1.2,2.1", "1,5,2\n3,2,4\n2,2,2\n4,1,5\n"),
    "a name that is also a class": ("text,spam", "Hi,ham\nWin,spam\nBuy,spam\nOk,ham\n"),
    "tick boxes": ("cat,dog", "cat,dog\ncat,\n,dog\ncat,\n,dog\n"),
}
SEPARATED = {
    "a header over two lines": ('id;"Pick, please,\nany, of these"\na;x\nb;y\n', ["x", "y"]),
    "an answer over many lines": ('Title\nid,text\na,"' + "x;y\n" * 300 + 'z"\nb,y\n', None),
    "choices between semicolons": ("id;Pick a, b, or c\na;1,2,3\nb;2,3,4\n", ["1,2,3", "2,3,4"]),
    "choices between tabs": ("id\tQ1,2,3\na\t1,2,3\nb\t2,3,4\n", ["1,2,3", "2,3,4"]),
    "quoted semicolons": ('id,"Pick; any"\na,"x;y"\nb,"y;z"\n', ["x;y", "y;z"]),
    "spaces": ('id text\na  "x y"\nb  z\n', ["x y", "z"]),
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "t.csv").write_text(text)
        return read_sheet(tmp_path / "t.csv")

    return read


@pytest.mark.parametrize("kind", WITHOUT_HEADER)
def test_a_file_without_a_header_keeps_every_row(read, kind):
    assert len(read(WITHOUT_HEADER[kind])) == WITHOUT_HEADER[kind].count("\n")


def test_a_missing_header_gets_a_note(read):
    assert "line 1 looks like data" in read(FLOWERS).attrs["notes"][0]


def test_a_name_is_not_found_because_the_header_is_missing(read):
    with pytest.raises(InputError, match=r"header seems to be missing.*'column 1'"):
        find_column(read(FLOWERS), "species")


@pytest.mark.parametrize("kind", HEADERS)
def test_a_header_that_resembles_data_stays_a_header(read, kind):
    header, rows = HEADERS[kind]
    assert list(read(f"{header}\n{rows}").columns) == header.split(",")


@pytest.mark.parametrize("units", ["cm,cm,", "Length,Width,Its species", "(cm),,"])
def test_a_row_of_units_is_skipped_with_a_note(read, units):
    table = read(f"length,width,kind\n{units}\n{FLOWERS}")
    assert table.index[0] == 3
    assert "Line 2 is not read as data" in table.attrs["notes"][0]


@pytest.mark.parametrize("row", ["long,3.1,tulip", "unknown,unknown,rose"])
def test_a_first_row_with_stray_words_is_data(read, row):
    assert read(f"length,width,kind\n{row}\n{FLOWERS}").index[0] == 2


def test_dashes_and_a_markdown_fence_are_not_rows(read):
    assert len(read(f"```csv\nlength,width,kind\n-,-,\n{FLOWERS}```\n")) == 5


def test_the_short_header_of_r_names_the_right_columns(read):
    table = read('"age" "kind"\n"1" 30 "a"\n"2" 41 "b"\n"3" 30 "a"\n')
    assert table["age"].tolist() == ["30", "41", "30"]


@pytest.mark.parametrize("header", ["id,age", "id,,kind"])
def test_a_header_that_lacks_another_name_is_refused(read, header):
    with pytest.raises(InputError, match="Line 2 has a value beyond the header on line 1"):
        read(f"{header}\n7,30,a\n4,41,b\n9,30,a\n")


@pytest.mark.parametrize("kind", SEPARATED)
def test_the_separator_is_not_taken_from_within_cells(read, kind):
    text, cells = SEPARATED[kind]
    table = read(text)
    assert table["id"].tolist() == ["a", "b"]
    assert cells is None or table.iloc[:, 1].tolist() == cells


def test_spaces_that_leave_a_cell_in_doubt_are_refused(read):
    with pytest.raises(InputError, match="separated by spaces, and line 4 has 2 cells"):
        read("a b c\n1 5 3\n4 5 6\n7   9\n1 1 2\n")


def test_rows_are_numbered_by_the_line_on_which_they_start(read):
    assert read('id,text\na,"x\ny"\n\nb,z\n').index.tolist() == [2, 5]


def test_a_quote_that_never_closes_is_refused_with_its_line(read):
    with pytest.raises(InputError, match=r"stray quotation mark .* line 3"):
        read('id,text\na,x\nb,"y\nc,z\n')
