"""Reads CSV, Excel, Parquet and JSON Lines files, as people save them, into a table of text.

Training tables, items and answers all take one way: a format's module yields the file in `pieces`,
`header` says where the data starts, and `columns` gathers it. `tidy` does that for training tables
and answers, and `explainers.items.verbatim` for items.
"""

from explainers.common.sheets.columns import Columns
from explainers.common.sheets.formats import FORMATS
from explainers.common.sheets.limits import MOST_BYTES, MOST_COLUMNS, MOST_ROWS
from explainers.common.sheets.lookup import find_column, matching_columns
from explainers.common.sheets.names import UNNAMED
from explainers.common.sheets.tidy import as_text, read_columns, read_sheet

__all__ = [
    "FORMATS",
    "MOST_BYTES",
    "MOST_COLUMNS",
    "MOST_ROWS",
    "UNNAMED",
    "Columns",
    "as_text",
    "find_column",
    "matching_columns",
    "read_columns",
    "read_sheet",
]
