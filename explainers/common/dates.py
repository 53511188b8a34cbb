"""Reads a column of text as dates, however they were typed."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explainers.common.errors import InputError
from explainers.common.vocabulary import Precision

NUMPY_UNITS: dict[Precision, str] = {"month": "M", "day": "D", "minute": "m", "second": "s"}

SAMPLE = 30  # cells that show whether a column may hold dates
ISO = r"\d{4}-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d)?)?)?"
# Not 1.2.10 or 10-10-10, which are dates only if the column is said to hold dates.
LIKE_A_DATE = (
    r"(?i)^\d{4}[-/.]\d\d?(?:[-/.]\d|$)|^\d\d?[-/.](?:\d\d?[-/.])?\d{4}\b|^\d\d?/\d\d?/\d\d\b"
    r"|^\d\d\.\d\d\.\d\d\b|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+\d"
)
LIKE_A_NUMBER = r"\d+\.\d+"  # such as 2024.5 and 3.1415
AFTER_THE_SECONDS = r"(:\d\d)(\.\d+)? ?(Z|UTC|GMT|[+-]\d\d:?\d\d)?$"
SERIAL = r"[2-5]\d{4}"  # as spreadsheets count the days from 1954 to 2064
SERIAL_ZERO = pd.Timestamp("1899-12-30")
NAMED_A_DATE = re.compile(r"(^|[\W_])(date|datum|fecha)($|[\W_])", re.IGNORECASE)
WEEKDAY = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+"
# With every separator made a space
UNAMBIGUOUS = ["%Y %m %d", "%Y%m%d", "%Y %m", "%m %Y"]
DAY_FIRST = ["%d %m %Y", "%d %m %y"]
MONTH_FIRST = ["%m %d %Y", "%m %d %y"]
WITH_A_NAME = ["%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %Y", "%B %Y"]
TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
UNCLEAR_YEARS = range(2030, 2069)  # what "30" to "68" are read as; they may as well be in the 1900s


@dataclass(frozen=True)
class Dates:
    moments: pd.Series  # missing where a cell is no date
    day_first: bool = False  # in those that aren't in the order of ISO 8601

    @property
    def precision(self) -> Precision:
        """The coarsest that loses nothing."""
        known = self.moments.dropna().dt
        if known.second.any():
            return "second"
        if known.minute.any() or known.hour.any():
            return "minute"
        return "day" if (known.day != 1).any() else "month"


def counted(moments: pd.Series, precision: Precision) -> np.ndarray:
    """The months, days, minutes or seconds (n,) since 1970. NaN where a date is missing."""
    counts = moments.to_numpy().astype(f"datetime64[{NUMPY_UNITS[precision]}]").astype(np.int64)
    return np.where(moments.isna(), np.nan, counts)


def as_moments(counts: np.ndarray, precision: Precision) -> np.ndarray:
    """Undoes `counted`."""
    return counts.astype(f"datetime64[{NUMPY_UNITS[precision]}]").astype("datetime64[s]")


def may_be_dates(cells: pd.Series) -> bool:
    sample = cells.iloc[:: 1 + len(cells) // SAMPLE]
    if NAMED_A_DATE.search(str(cells.name)) and sample.str.fullmatch(rf"{SERIAL}|\d{{8}}").all():
        return True
    are_alike = sample.str.contains(LIKE_A_DATE) & ~sample.str.fullmatch(LIKE_A_NUMBER)
    return bool(are_alike.mean() > 0.5) and not all(map(is_season, sample))


def is_season(cell: str) -> bool:
    """Such as 2008-09."""
    found = re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", cell)
    return found is not None and (int(found[1]) + 1) % 100 == int(found[2])


def read_dates(cells: pd.Series, day_first: bool | None) -> Dates:
    """A time is kept as written, without its zone."""
    cells = cells.str.replace(AFTER_THE_SECONDS, r"\1", regex=True)
    is_iso = cells.str.fullmatch(ISO) & ~cells.str.startswith("0000")
    moments = pd.to_datetime(cells.where(is_iso), format="ISO8601", errors="coerce")
    if is_iso.all():
        return Dates(moments)
    if cells.str.fullmatch(SERIAL).all():
        return Dates(SERIAL_ZERO + pd.to_timedelta(cells.astype(int), unit="D"))
    typed = cells[~is_iso]
    if day_first is None:
        day_first = is_day_first(typed)
    days = DAY_FIRST if day_first else MONTH_FIRST
    others = in_formats(typed, days + UNAMBIGUOUS + WITH_A_NAME)
    require_clear_years(typed[others.notna()], others.dropna())
    return Dates(moments.fillna(others), day_first)


def is_day_first(cells: pd.Series) -> bool:
    if cells.str.contains(r"^\d+\.\d+\.").all():
        return True  # nobody writes the month first with points
    by_day = in_formats(cells, DAY_FIRST)
    by_month = in_formats(cells, MONTH_FIRST)
    differing = cells[by_day.notna() & (by_day != by_month)]
    if by_day.count() == by_month.count() and len(differing):
        raise InputError(
            f"{first_of(differing)} could have its day or its month first. Say which it is.",
            option="day_first",
        )
    return bool(by_day.count() > by_month.count())


def require_clear_years(cells: pd.Series, moments: pd.Series) -> None:
    """Of those with two digits."""
    short = cells[~cells.str.contains(r"\d{4}")]
    remedy = "Write the years with four digits."
    unclear = short[moments[short.index].dt.year.isin(UNCLEAR_YEARS)]
    if len(unclear):
        raise InputError(f"{first_of(unclear)} could be in either century. {remedy}")
    year_first = in_formats(short, ["%y %m %d"])
    has_fewer_years = year_first.dt.year.nunique() < moments[short.index].dt.year.nunique()
    if year_first.notna().all() and has_fewer_years:
        raise InputError(f"{first_of(short)} could have its year first or last. {remedy}")


def first_of(cells: pd.Series) -> str:
    return f"Column {cells.name!r}, line {cells.index[0]}: {cells.iloc[0]!r}"


def in_formats(cells: pd.Series, days: list[str]) -> pd.Series:
    """Each cell by the first of these formats that fits it, with or without a time."""
    cells = cells.str.replace(WEEKDAY, "", regex=True).str.replace(r"[-/.,\s]+", " ", regex=True)
    moments = pd.Series(pd.NaT, cells.index, dtype="datetime64[s]")
    has_time = cells.str.contains(":")
    for day in days:
        for time in TIMES:
            unread = cells[moments.isna() & (has_time == bool(time))]
            if len(unread):
                moments = moments.fillna(pd.to_datetime(unread, format=day + time, errors="coerce"))
    return moments.where(moments.dt.year > 0)
