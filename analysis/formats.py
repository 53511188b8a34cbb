"""Numbers as the report writes them, and the titled tables that hold them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

NOTHING = "\N{EN DASH}"


def amount(value: Any, percent: bool = False, signed: bool = False) -> str:
    """A share as points with one decimal; anything else with three significant digits."""
    if pd.isna(value):
        return NOTHING
    digits = 1 if percent else int(np.clip(2 - np.floor(np.log10(abs(value) or 1)), 0, 12))
    text = f"{value * 100 if percent else value:{'+' * signed}z.{digits}f}"
    return text.replace("-", "\N{MINUS SIGN}")


def span(low: Any, high: Any, percent: bool = False, signed: bool = False) -> str:
    if pd.isna(low):
        return NOTHING
    return f"{amount(low, percent, signed)} to {amount(high, percent, signed)}"


def with_span(value: Any, low: Any, high: Any, percent: bool = False) -> str:
    if pd.isna(value):
        return NOTHING
    text = amount(value, percent) + "%" * percent
    return text if pd.isna(low) else f"{text} ({span(low, high, percent)})"


def p_value(p: Any, sign: bool = False) -> str:
    if pd.isna(p):
        return NOTHING
    return "< 0.001" if p < 0.001 else f"{'= ' * sign}{p:.3f}"


@dataclass(frozen=True)
class Section:
    title: str
    note: str = ""
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    figure: str = ""  # the name of a plot that goes with it
    exploratory: bool = False
