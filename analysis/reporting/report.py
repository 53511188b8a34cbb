"""The whole analysis of a table of answers, and the files that it can be written as."""

from collections.abc import Callable

import pandas as pd

from analysis.reporting import latex, render
from analysis.reporting.results import Results
from analysis.tables.dataset import dataset_from

FORMS: dict[str, Callable[[Results], str]] = {
    "html": render.document,
    "tex": latex.tables,
    "json": Results.to_json,
}


class Report(Results):
    """Results that can also lay themselves out."""

    def to_html(self) -> str:
        """One file with everything in it."""
        return render.document(self)

    def to_latex(self) -> str:
        return latex.tables(self)


def analyze(frame: pd.DataFrame, **options: object) -> Report:
    """The options name columns, the design and the outcome: see `analysis.tables.options`.

    With `recruiting`, differences get intervals that stay valid under repeated looks.
    """
    return Report(dataset_from(frame, **options))
