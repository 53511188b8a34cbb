"""How large a table may be."""

from explainers.common.errors import InputError

MOST_BYTES = 2 * 2**30
MOST_ROWS = 5_000_000
MOST_COLUMNS = 2_000
HEAD = 200  # rows in which the separator and the header are looked for


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise InputError(
            f"The table is past the limit of {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns."
        )
