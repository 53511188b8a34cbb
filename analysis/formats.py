"""Numbers as the report writes them, and the titled tables that hold them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

NOTHING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
MOST_DECIMALS = 12
SMALLEST_P = 0.001


def is_missing(value: Any) -> bool:
    """True of None, NaN and pandas' NA. Pages format numbers too, and do so without pandas."""
    return not hasattr(value, "__float__") or math.isnan(value)


def decimals_for(value: float) -> int:
    """Those that give it three significant digits."""
    magnitude = np.floor(np.log10(abs(value))) if value else 0
    return int(np.clip(2 - magnitude, 0, MOST_DECIMALS))


def bounded(value: float, decimals: int) -> str:
    """APA style drops the leading zero of a number that can't pass 1."""
    text = f"{abs(value):.{decimals}f}".removeprefix("0")
    return MINUS + text if value < 0 else text


def amount(value: Any, percent: bool = False, signed: bool = False) -> str:
    """A share as points with one decimal; anything else with three significant digits."""
    if is_missing(value):
        return NOTHING
    if percent:
        value = value * 100
        decimals = 1
    else:
        decimals = decimals_for(value)
    sign = "+" if signed else ""
    return f"{value:{sign}z.{decimals}f}".replace("-", MINUS)


def with_unit(value: Any, percent: bool = False) -> str:
    """An amount, with the percent sign if it is a share."""
    if percent and not is_missing(value):
        return f"{amount(value, percent=True)}%"
    return amount(value)


def span(low: Any, high: Any, percent: bool = False, signed: bool = False) -> str:
    if is_missing(low):
        return NOTHING
    return f"{amount(low, percent, signed)} to {amount(high, percent, signed)}"


def with_span(value: Any, low: Any, high: Any, percent: bool = False) -> str:
    text = with_unit(value, percent)
    if is_missing(value) or is_missing(low):
        return text
    return f"{text} ({span(low, high, percent)})"


def in_words(names: Iterable[str]) -> str:
    """As in "a, b, and c"."""
    *others, last = names
    if len(others) > 1:
        return f"{', '.join(others)}, and {last}"
    return " and ".join([*others, last])


def some_of(names: list[str], most: int = 6) -> str:
    """In words, cut short if there are many."""
    if len(names) <= most:
        return in_words(names)
    return in_words([*names[: most - 1], f"{len(names) - most + 1} others"])


def counted(count: int, noun: str) -> str:
    """As in "1 rater" and "1,200 raters"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def level_text(level: Any) -> str:
    """Of an interval: "95%" or "98.33%"."""
    return NOTHING if is_missing(level) else f"{100 * level:.{4 if level < 0.9999 else 6}g}%"


def p_value(p: Any) -> str:
    """For a table: "0.020" or "< 0.001"."""
    if is_missing(p):
        return NOTHING
    if p < SMALLEST_P:
        return f"< {SMALLEST_P}"
    if p > 1 - SMALLEST_P:
        return f"> {1 - SMALLEST_P}"
    return f"{p:.3f}"


def p_statement(p: float) -> str:
    """For a sentence: "p = 0.020" or "p < 0.001"."""
    if SMALLEST_P <= p <= 1 - SMALLEST_P:
        return f"p = {p_value(p)}"
    return f"p {p_value(p)}"


@dataclass(frozen=True)
class Section:
    title: str
    note: str = ""
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    figure: str = ""  # the name of a plot that goes with it
    exploratory: bool = False
