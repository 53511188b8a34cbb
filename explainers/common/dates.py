"""Reads a column of text as dates, however they were typed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from explainers.common.errors import InputError
from explainers.common.vocabulary import Precision

NUMPY_UNITS: dict[Precision, str] = {"month": "M", "day": "D", "minute": "m", "second": "s"}

SAMPLE = 30  # cells on which each format is tried
ISO = r"\d{4}-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d)?)?)?"
LIKE_A_DATE = r"(?i)\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|^\d{4}-\d\d$|[a-z]{3}\W+\d{1,2}"
AFTER_THE_SECONDS = r"(:\d\d)(\.\d+)? ?(Z|UTC|[+-]\d\d:?\d\d)?$"
# With every separator made a space. Of two that fit alike, day and month need to be told apart.
YEAR_FIRST = ["%Y %m %d", "%Y %m"]
DAY_FIRST = ["%d %m %Y", "%d %m %y"]
MONTH_FIRST = ["%m %d %Y", "%m %d %y"]
WITH_A_NAME = ["%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %Y", "%B %Y"]
TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
UNCLEAR_YEARS = range(2040, 2069)  # what "40" to "68" are read as; they may as well be in the 1900s


@dataclass(frozen=True)
class Dates:
    moments: pd.Series  # missing where a cell is no date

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


def read_dates(cells: pd.Series, day_first: bool | None) -> Dates | None:
    """None unless most of the cells are dates. A time is kept as written, without its zone."""
    sample = cells.iloc[:: 1 + len(cells) // SAMPLE]
    if not is_mostly(sample.str.contains(LIKE_A_DATE)):
        return None
    cells = cells.str.replace(AFTER_THE_SECONDS, r"\1", regex=True)
    is_iso = cells.str.fullmatch(ISO)
    moments = pd.to_datetime(cells.where(is_iso), format="ISO8601", errors="coerce")
    if not is_iso.all():
        moments = moments.fillna(typed_dates(cells[~is_iso], day_first))
    return Dates(moments) if is_mostly(moments.notna()) else None


def is_mostly(marks: pd.Series) -> bool:
    return bool(marks.mean() > 0.5)


def typed_dates(cells: pd.Series, day_first: bool | None) -> pd.Series:
    spaced = cells.str.replace(r"[-/.,\s]+", " ", regex=True)
    if day_first is None and cells.str.contains(r"^\d+\.\d+\.").all():
        day_first = True  # nobody writes the month first with points
    by_day = in_formats(spaced, DAY_FIRST)
    by_month = in_formats(spaced, MONTH_FIRST)
    if day_first is None:
        day_first = by_day.count() > by_month.count()
        differing = cells[by_day.notna() & (by_day != by_month)]
        if by_day.count() == by_month.count() and len(differing):
            raise InputError(
                f"Column {cells.name!r}, line {differing.index[0]}: {differing.iloc[0]!r} could "
                "have its day or its month first. Say which it is.",
                option="day_first",
            )
    moments = by_day if day_first else by_month
    moments = moments.fillna(in_formats(spaced, YEAR_FIRST + WITH_A_NAME))
    unclear = cells[moments.dt.year.isin(UNCLEAR_YEARS) & ~cells.str.contains(r"\d{4}")]
    if len(unclear):
        raise InputError(
            f"Column {cells.name!r}, line {unclear.index[0]}: {unclear.iloc[0]!r} could be in "
            "either century. Write the years with four digits."
        )
    return moments


def in_formats(cells: pd.Series, days: list[str]) -> pd.Series:
    """Each cell by the first of these formats that fits it, with or without a time."""
    moments = pd.Series(pd.NaT, cells.index, dtype="datetime64[s]")
    has_time = cells.str.contains(":")
    for day in days:
        for time in TIMES:
            unread = cells[moments.isna() & (has_time == bool(time))]
            if len(unread):
                moments = moments.fillna(pd.to_datetime(unread, format=day + time, errors="coerce"))
    return moments
