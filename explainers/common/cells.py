"""Reads a column of text as numbers or as levels, however they were typed."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from explainers.common.errors import InputError, listing

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "?", "-", "--", "."]
PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?"
SPELLINGS = {
    ".": rf"{PLAIN}|[+-]?[1-9][0-9]{{0,2}}(,[0-9]{{3}})+(\.[0-9]*)?",
    ",": r"[+-]?([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]+)?([eE][+-]?[0-9]{1,2})?",
}
CURRENCY = "$€£¥₹"
UNIT = re.compile(rf"[{CURRENCY}%]|(?<=[0-9]) ?[^\W\d_][^\d]{{0,11}}$")


@dataclass(frozen=True)
class Numbers:
    text: pd.Series  # each cell as a plain decimal number, or missing
    unit: str  # what every cell had beside its number, such as "kg" or "$"
    strays: pd.Series  # the cells that are neither a number nor a way to say "missing"

    def require(self) -> pd.Series:
        refuse_strays(self.strays, "numbers")
        return self.text


def refuse_strays(strays: pd.Series, kind: str) -> None:
    """`kind` is what the rest of their column holds."""
    if strays.empty:
        return
    first, *others = strays.unique()
    further = f" Other lines have {listing(others, most=5)}." if others else ""
    raise InputError(
        f"Column {strays.name!r} holds {kind}, but line {strays.index[0]} has {first!r}."
        f"{further} Mend or empty that cell, or list the words that mean “not known”.",
        option="missing",
    )


def per_distinct(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """Changes every cell, with one call for each distinct one."""
    codes, distinct = pd.factorize(column)
    changed = pd.array([change(cell) for cell in distinct.tolist()], dtype="str")
    return pd.Series(changed.take(codes), column.index, name=column.name)


def tidy_number(cell: str) -> str:
    """Undoes typography and accounting style, and leaves points and commas alone."""
    cell = re.sub("[\u2212\u2013]", "-", unicodedata.normalize("NFKC", cell))
    cell = re.sub(r"(?<=\d)[ '\u2019](?=\d{3}\b)", "", UNIT.sub("", cell).strip())
    return re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", cell)


def unit_of(cell: str) -> str:
    return "".join(UNIT.findall(cell)).strip()


def says_missing(column: pd.Series) -> pd.Series:
    return column.str.lower().isin(MISSING)


def is_one_of(column: pd.Series, words: list[str], decimal: str | None = ".") -> pd.Series:
    """In any letter case, and -999 also as -999.0."""

    def plain(cells: pd.Series) -> pd.Series:
        zeros = rf"(\d)[{decimal}]0+$" if decimal else r"(\d)[.,]0$"
        return cells.str.strip().str.lower().str.replace(zeros, r"\1", regex=True)

    return plain(column).isin(plain(pd.Series(words, dtype="str")))


def read_numbers(column: pd.Series, decimal: str | None) -> Numbers:
    """`decimal` is the file's decimal mark, or None where nothing has shown which it is."""
    cells = column[~says_missing(column)]
    if decimal == "." and cells.str.fullmatch(PLAIN).all():
        return Numbers(text=cells.reindex(column.index), unit="", strays=cells[:0])
    is_bare = cells.str.fullmatch(r"[+-]?[0-9.,]+")
    tidy = cells.where(is_bare, per_distinct(cells[~is_bare], tidy_number))
    units = per_distinct(cells[~is_bare], unit_of).reindex(cells.index, fill_value="")
    unit = units.mode()[0] if len(units) else ""
    fits = {
        mark: tidy.str.fullmatch(pattern) & units.isin([unit, ""])
        for mark, pattern in SPELLINGS.items()
    }
    # The mark that fits the most cells, and in a tie the file's.
    mark = max(fits, key=lambda mark: (fits[mark].sum(), mark == decimal))
    is_number = fits[mark]
    ambiguous = cells[tidy.str.contains("[.,]") & is_number]
    if decimal is None and fits["."].sum() == fits[","].sum() and len(ambiguous):
        raise InputError(
            f"Column {column.name!r}, line {ambiguous.index[0]}: {ambiguous.iloc[0]!r} could have "
            "decimals or thousands. Give the decimal mark.",
            option="decimal",
        )
    thousands_mark = "," if mark == "." else "."
    plain = tidy.str.replace(thousands_mark, "").str.replace(",", ".")
    return Numbers(text=plain[is_number].reindex(column.index), unit=unit, strays=cells[~is_number])


def decimal_mark(table: pd.DataFrame) -> str | None:
    """The mark that the table's numbers show to be its decimal one, if they do."""
    cells = pd.Series(table.head(500).to_numpy().ravel(), dtype="str").drop_duplicates()
    cells = per_distinct(cells[cells.str.contains(r"[0-9][.,][0-9]")], tidy_number)
    fits_point = cells.str.fullmatch(SPELLINGS["."])
    fits_comma = cells.str.fullmatch(SPELLINGS[","])
    needs_point = (fits_point & ~fits_comma).any()
    needs_comma = (fits_comma & ~fits_point).any()
    if needs_point != needs_comma:
        return "." if needs_point else ","
    may_be_european = table.attrs.get("separator") == ";"
    has_commas = cells[fits_point | fits_comma].str.contains(",").any()
    return None if may_be_european or has_commas else "."


def read_levels(column: pd.Series, case: str | None = None) -> pd.Series:
    """Gives all spellings of a level ("male", "Male.") its most common one."""
    return per_distinct(column, usual_spellings(column.value_counts(), case).__getitem__)


def usual_spellings(counts: pd.Series, case: str | None) -> dict[str, str]:
    """From a column's `value_counts`.

    Case may tell short codes apart, as in the genotypes AA and Aa, so there `case` must say
    whether to "keep" or "ignore" it.
    """
    composed = {cell: unicodedata.normalize("NFC", cell) for cell in counts.index.tolist()}
    if case == "keep":
        return composed
    usual: dict[str, str] = {}
    totals = counts.groupby(list(composed.values())).sum()
    for level in totals.sort_values(ascending=False, kind="stable").index.tolist():
        first = usual.setdefault(level_key(level), level)
        if first != level and max(len(first), len(level)) <= 2 and case is None:
            raise InputError(
                f"Column {counts.index.name!r} has both {first!r} and {level!r}. Spell them alike "
                "if they mean the same, or set the column's letter case to keep or ignore.",
                option="case",
            )
    return {cell: usual[level_key(cell)] for cell in composed}


def level_key(level: str) -> str:
    """What all spellings of a level have in common."""
    words = unicodedata.normalize("NFKC", level).casefold().split()
    return " ".join(words).rstrip(".") or level
