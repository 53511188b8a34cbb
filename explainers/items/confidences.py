"""How sure the AI is of its own answer, from shares, percentages or one class's probability."""

import pandas as pd

from explainers.common.errors import InputError
from explainers.items.plain import PlainTable

HIGHEST_RATING = 10


def are_percentages(values: pd.Series) -> bool:
    """Ratings are none, and a few faulty cells or codes such as 99 don't make them so."""
    return bool(values.median() > HIGHEST_RATING)


def shares(table: PlainTable, values: pd.Series, is_percent: bool) -> pd.Series:
    most = 100 if is_percent else 1
    table.refuse(
        values, (values < 0) | (values > most), f"the confidence {{}} is not from 0 to {most}"
    )
    return (values / 100).round(12) if is_percent else values


def probabilities(table: PlainTable, cells: pd.Series) -> pd.Series:
    numbers = table.numbers(cells)
    values = numbers.text.dropna().astype(float).rename(cells.name)
    return shares(table, values, numbers.unit == "%" or are_percentages(values))


def are_probabilities(table: PlainTable, cells: pd.Series) -> bool:
    try:
        return not probabilities(table, cells).empty
    except InputError:
        return False


def look_like_probabilities(table: PlainTable, cells: pd.Series) -> bool:
    """Most do. The others are then refused with their row."""
    numbers = table.read_numbers(cells)
    if numbers is None:
        return True
    values = numbers.text.dropna().astype(float)
    most = 100 if numbers.unit == "%" or are_percentages(values) else 1
    return 2 * values.between(0, most).sum() >= len(cells) > 0


def is_higher_for(level: str, values: pd.Series, advice: pd.Series) -> bool:
    """Whether they are clearly higher where the AI gives this class than where it doesn't."""
    return bool(values[advice == level].quantile(0.25) >= values[advice != level].quantile(0.75))


def class_behind(values: pd.Series, advice: pd.Series, levels: list[str]) -> str | None:
    """The class whose probability they seem to be, whichever class the AI gives."""
    chance = 1 / len(levels)
    doubted = set(advice[values < chance])
    if not doubted:
        return None
    if len(levels) == 2 and len(doubted) == 1:
        return next(level for level in levels if level not in doubted)
    level = str(values.groupby(advice).median().idxmax())
    others_are_low = values[advice != level].median() < chance
    return level if others_are_low and is_higher_for(level, values, advice) else None


def require_own(table: PlainTable, values: pd.Series, advice: pd.Series, levels: list[str]) -> None:
    """One class's probability would make the AI seem unsure where it is surest of another."""
    level = class_behind(values, advice, levels) if len(levels) > 1 else None
    if level is None:
        return
    if len(levels) == 2:
        fix = f"Set its `towards` to {level!r}, and it is converted"
    else:
        fix = "Give the highest probability of each row"
    table.refuse(
        table.cells[str(values.name)][values.index],
        (values < 1 / len(levels)) & (advice != level),
        f"{{}} is below chance for the AI's own answer, so the column seems to be the probability "
        f"of {level!r}. {fix}. If it is the confidence in each answer after all, set `towards` "
        "to 'prediction'",
    )


def in_own_answer(values: pd.Series, advice: pd.Series, levels: list[str], level: str) -> pd.Series:
    """From the probability of one of two classes."""
    field = f"columns.{values.name}.towards"
    if len(levels) != 2:
        raise InputError(
            f"{field}: one class's probability gives the AI's confidence only where there are two "
            f"classes, not {len(levels)}. Give the highest probability of each row."
        )
    if advice.nunique() == 2 and not is_higher_for(level, values, advice):
        raise InputError(
            f"{field}: it can't be the probability of {level!r}, since it isn't higher where the "
            "AI gives that answer."
        )
    return values.where(advice == level, (1 - values).round(12))
