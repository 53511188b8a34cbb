"""What becomes of a column with gaps, codes, dates or stray words."""

import numpy as np
import pandas as pd
import pytest

import explainers
from explainers import InputError
from tests.explainers.samples import houses
from tests.support import cli

HOUSES = houses()
ROWS = range(len(HOUSES))
DAYS = pd.Series(pd.date_range("2023-12-20", periods=len(HOUSES), freq="3D"))


def read(extra, **options):
    return explainers.read_data(HOUSES.assign(extra=extra), target="price", **options)


def shown(data):
    """The test items' cells of the extra column, by row."""
    return dict(zip(data.test.ids, (content[-1] for content in data.contents), strict=True))


def reading(data):
    return data.source_columns[-1].reading


@pytest.mark.parametrize("word", ["", "?", "NA", "n/a", "NaN", "-"])
def test_rows_with_a_missing_number_are_kept(word):
    data = read([word if row % 2 else str(row / 4) for row in ROWS])
    assert len(data.train) + len(data.test) == len(HOUSES)
    assert shown(data) == {row: None if row % 2 else str(row / 4) for row in data.test.ids}
    assert reading(data).endswith("not known in 75 rows")


def test_a_network_is_told_which_numbers_are_missing():
    data = read([np.nan if row % 2 else row / 4 for row in ROWS])
    inputs, _ = explainers.training_tensors(data)
    assert inputs.isfinite().all()
    assert inputs[:, -1].tolist() == (data.train.ids % 2).tolist()


@pytest.mark.parametrize(
    "target", [HOUSES["price"], HOUSES["rooms"], HOUSES["rooms"].map("r{}".format)]
)
def test_only_rows_without_a_target_are_left_out(target):
    table = HOUSES[["area"]].assign(y=target.astype(str).mask(HOUSES.index < 9, "?"))
    data = explainers.read_data(table, target="y")
    assert sorted([*data.train.ids, *data.test.ids]) == list(ROWS[9:])
    assert "Rows with no 'y' are left out: 9." in data.notes


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["a", "?", ""], ["(missing)", "a"]),
        (["10", "2.0", "NA"], ["2", "10", "(missing)"]),
        (["1", "2", "None"], ["1", "2", "None"]),
        (["5%", "10%", "20%"], ["10%", "20%", "5%"]),
    ],
)
def test_a_category_has_one_level_for_its_gaps(cells, levels):
    assert read(cells * 50).space.features[-1].levels == levels


@pytest.mark.parametrize(
    ("cells", "missing"), [(["Male", "Female", "NA"], "(missing)"), (["EU", "AS", "NA"], None)]
)
def test_na_is_missing_among_words_if_it_is_among_numbers(cells, missing):
    table = HOUSES.assign(area=HOUSES["area"].astype(str).mask(HOUSES.index < 5, "NA"))
    data = explainers.read_data(table.assign(extra=cells * 50), target="price")
    assert data.space.features[-1].missing == missing


IDENTIFIERS = {
    "codes, most of them numeric": [f"{7 * row**2}" if row % 5 else f"A/{row} 21" for row in ROWS],
    "names with some repeats": [f"model {min(row, 115)}" for row in ROWS],
    "names with many gaps": [f"C{row}" if row % 4 == 0 else "" for row in ROWS],
    "digits with leading zeros": [f"{row * 613:05}" for row in ROWS],
}


@pytest.mark.parametrize("kind", IDENTIFIERS)
def test_an_identifier_is_left_out_with_a_note(kind):
    data = read(IDENTIFIERS[kind])
    assert "extra" not in data.space.columns
    assert "like an identifier" in reading(data)
    assert "Column 'extra' is left out" in data.notes[0]


def test_a_few_codes_that_repeat_are_levels():
    codes = [*map(str, range(250, 260)), "V45", "V58", "E888", "E812", "V10"]
    assert len(read(codes * 10).space.features[-1].levels) == 15


def with_strays():
    return [{7: "unknown", 30: "<5", 31: "unknown"}.get(row, str(row * 13)) for row in ROWS]


def test_stray_words_are_named_with_their_line():
    with pytest.raises(InputError, match="line 8 has 'unknown'. Other lines have '<5'"):
        read(with_strays())


@pytest.mark.parametrize(
    "cells",
    [
        [f"see note {row}" if row < 6 else str(row / 8) for row in ROWS],
        ["oops" if row == 0 else f"{row % 3}.5" for row in ROWS],
    ],
)
def test_stray_words_make_neither_an_identifier_nor_a_level(cells):
    with pytest.raises(InputError, match="holds numbers, but line 1 has"):
        read(cells)


@pytest.mark.parametrize("word", ["-999", "-999.0", -999.0])
def test_a_number_that_means_missing_matches_however_it_is_written(word):
    cells = ["-999.0" if row < 3 else "-999,000" if row == 3 else f"{row}.5" for row in ROWS]
    assert reading(read(cells, columns={"extra": {"missing": [word]}})).endswith("in 3 rows")


@pytest.mark.parametrize(
    ("code", "others", "gaps"),
    [
        (-999, range(400, 550), 10),
        (99, [1, 2, 3] * 50, 10),
        (99, range(150), 0),
        (-99, range(-80, 70), 0),
    ],
)
def test_a_code_far_from_the_other_numbers_is_a_gap(code, others, gaps):
    data = read(np.where(HOUSES.index < 10, code, others))
    assert ("not known in 10 rows" in reading(data)) == bool(gaps)
    assert (f"In column 'extra', {code} is read as not known." in data.notes) == bool(gaps)


def test_a_price_of_999_among_thousands_is_a_price():
    assert not read(["120", "250", "999", "1,200.50", "310"] * 30).notes


def test_a_listed_word_that_no_cell_has_is_pointed_out():
    data = read(HOUSES["area"] * 2, columns={"extra": {"missing": -9}})
    assert "Column 'extra' has no cell '-9'" in data.notes[0]


def test_a_reading_shows_the_range_the_comma_and_the_limits():
    cells = [f"{row + 1},300" for row in ROWS]
    data = read(cells, decimal=",", columns={"extra": {"direction": "up", "max": 90}})
    assert reading(data).endswith(
        "from 1.3 to 150.3 ('1,300' is 1.3); only moved up; never moved above 90"
    )


def test_the_table_s_own_cells_can_be_asked_about():
    table = HOUSES.assign(
        word=["p", "q", "?"] * 50,
        code=[1.0, 2.0, np.nan] * 50,
        day=DAYS.dt.strftime("%d/%m/%Y"),
        moment=pd.date_range("2024-01-01 12:00", periods=150, tz="Europe/Berlin"),
        score=[-9 if row % 7 == 0 else row / 4 for row in ROWS],
    )
    data = explainers.read_data(table, target="price", columns={"score": {"missing": [-9]}})
    asked = data.space.values(table.iloc[data.test.ids])
    assert np.array_equal(asked, data.test.values, equal_nan=True)


def test_words_and_numbers_can_be_declared_missing():
    data = read(with_strays(), columns={"extra": {"missing": ["Unknown", "<5", 13]}})
    assert reading(data).endswith("not known in 4 rows")


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y-%m-%d 00:00:00",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%d %B %Y",
        "%b %d, %Y",
        "%a, %d %b %Y",
    ],
)
def test_a_date_is_shown_as_a_date_however_it_is_spelled(form):
    data = read(DAYS.dt.strftime(form))
    assert shown(data) == DAYS.dt.strftime("%Y-%m-%d")[data.test.ids].to_dict()


@pytest.mark.parametrize(
    ("step", "typed", "expected"),
    [
        ("97min", "%m/%d/%Y %I:%M %p", "%Y-%m-%d %H:%M"),
        ("6007s", "%Y-%m-%dT%H:%M:%S.000+01:00", "%Y-%m-%d %H:%M:%S"),
        ("MS", "%B %Y", "%Y-%m"),
    ],
)
def test_a_date_keeps_its_precision(step, typed, expected):
    moments = pd.Series(pd.date_range("1969-12-20", periods=len(HOUSES), freq=step))
    data = read(moments.dt.strftime(typed))
    assert shown(data) == moments.dt.strftime(expected)[data.test.ids].to_dict()


@pytest.mark.parametrize(
    "cells",
    [
        ["1.2.10", "1.3.11", "2.1.12"],
        ["10-10-10", "20-10-10", "05-10-05"],
        ["2008-09", "2009-10", "2012-13"],
    ],
)
def test_versions_mixtures_and_seasons_are_no_dates(cells):
    assert read(cells * 50).space.features[-1].levels == sorted(cells)


def test_a_column_can_be_said_to_hold_dates():
    data = read(DAYS.dt.strftime("%Y%m%d"), columns={"extra": {"type": "date"}})
    assert reading(data) == "date, to the day ('20231220' is 2023-12-20)"


def test_a_spreadsheet_s_day_numbers_are_dates_in_a_column_so_called():
    data = explainers.read_data(HOUSES.assign(sale_date=range(45657, 46107, 3)), target="price")
    assert reading(data) == "date, to the day ('45657' is 2024-12-31)"


def test_dates_come_back_as_dates():
    days = DAYS.mask(DAYS.index % 7 == 0)
    data = read(days)
    assert data.frame(data.train)["extra"].equals(days.astype("M8[s]")[data.train.ids])


AMBIGUOUS = [f"{1 + row % 12:02}/{1 + row % 11:02}/2024" for row in ROWS]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (AMBIGUOUS, "line 12: '12/01/2024' could have its day or its month first"),
        ([f"{13 + row % 12}/03/55" for row in ROWS], "could be in either century"),
        ([f"{19 + row % 5}/03/{1 + row % 28:02}" for row in ROWS], "year first or last"),
        ([*DAYS[:-1].astype(str), "0000-01-01"], "holds dates, but line 150 has '0000-01-01'"),
        ([*DAYS[:-1].astype(str), "2024-02-30"], "holds dates, but line 150 has '2024-02-30'"),
    ],
)
def test_a_date_is_never_guessed(cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)


@pytest.mark.parametrize(("day_first", "expected"), [(True, "2024-01-12"), (False, "2024-12-01")])
def test_the_order_of_day_and_month_can_be_given(day_first, expected):
    data = read(AMBIGUOUS, day_first=day_first)
    everything = pd.concat([data.frame(data.train), data.frame(data.test)])
    assert everything["extra"][11] == pd.Timestamp(expected)


@pytest.mark.parametrize(
    ("cells", "ending"),
    [
        (AMBIGUOUS, "with --day-first or --month-first."),
        (with_strays(), "with --missing."),
    ],
)
def test_only_the_command_names_its_flags(tmp_path, cells, ending):
    path = tmp_path / "houses.csv"
    HOUSES.assign(extra=cells).to_csv(path, index=False)
    refused = cli("explain", path, "--target", "price", "--out", tmp_path / "b", fails=True)
    assert refused.output.strip().endswith(ending)
    with pytest.raises(InputError) as raised:
        explainers.read_data(path, target="price")
    assert "--" not in str(raised.value)


@pytest.mark.parametrize(
    ("rows", "share", "test"), [(100, None, 50), (300, None, 80), (600, None, 120), (300, 0.2, 60)]
)
def test_a_small_table_still_has_test_items_for_a_study(rows, share, test):
    assert len(explainers.read_data(houses(rows), target="price", test_share=share).test) == test


def test_rows_that_repeat_give_more_test_items():
    data = explainers.read_data(pd.concat([HOUSES] * 3), target="price")
    assert len(set(map(tuple, data.contents))) == 80
