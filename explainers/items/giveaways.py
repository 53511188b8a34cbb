"""Columns that aren't proposed for everyone to see: a model's outputs, and keys to the answer."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import pandas as pd

from explainers.common.vocabulary import simplified
from explainers.data.identifiers import ID_NAME
from explainers.items.answers import ranked
from explainers.items.classes import class_key
from explainers.items.plain import PlainTable
from explainers.items.reading import ColumnForm

TELLING_NAME = re.compile(
    r"correct|error|wrong|residual|loss|split|fold|prob|logit|predict|confiden|certain|entropy"
    r"|^(p|y|score|output|yhat)$|^model.|^(base|expected)value"
)
TELLING_WORDS = {"ai", "conf", "pred", "preds", "advice", "label", "truth", "gold", "shap", "lime"}
OUTPUT_NAMES = ["confidence", "certainty", "prediction", "probability", "explanation", "highlights"]
MISSPELT = 0.85  # as alike as this; "production" and "prediction" are at 0.8
PATH = r"\S*[/\\].*\.\w{1,5}|\S+\.[A-Za-z]\w{1,4}|\w+://\S+|([A-Za-z]:|\.*)[/\\]\S+"
SERIAL = r"\S*[0-9]\S*"
MOST_ROWS = 1000  # that are compared
FEWEST_ROWS = 10  # with fewer, a pattern may well be chance
FEWEST_OTHERS = 4  # rows outside the commonest answer, for the same reason
MOST_VALUES = 20  # a column with more may be the item itself, repeated
SAME_ORDER = 0.995  # a rank correlation


def is_named_as_output(name: str) -> bool:
    hint = simplified(name)
    words = re.findall("[a-z]+", name.lower())
    if TELLING_NAME.search(hint) or TELLING_WORDS.intersection(words):
        return True
    return any(get_close_matches(word, OUTPUT_NAMES, 1, MISSPELT) for word in [hint, *words])


@dataclass(frozen=True)
class Giveaways:
    table: PlainTable
    truth: str | None
    advice: str | None
    has_text_or_photo: bool

    @cached_property
    def rows(self) -> pd.DataFrame:
        cells = self.table.cells
        return cells.sample(min(len(cells), MOST_ROWS), random_state=0)

    @cached_property
    def answers(self) -> list[pd.Series]:
        """In those rows: the right one, the AI's, and whether they are the same."""
        columns = [self.table.filled(self.truth)] if self.truth else []
        if self.advice:
            columns.append(ranked(self.table, self.advice).answers.groupby(level=0).first())
        keys = [cells.reindex(self.rows.index, fill_value="").map(class_key) for cells in columns]
        if len(keys) == 2:
            keys.append(keys[0].eq(keys[1]).astype("str"))
        return keys

    def include(self, name: str, form: ColumnForm) -> bool:
        if is_named_as_output(name):
            return True
        if form == "image":
            return False
        cells = self.rows[name].str.strip()
        cells = cells[cells != ""]
        if ID_NAME.search(name) or cells.str.fullmatch(PATH).mean() > 0.5:
            return True
        if any(determines(cells, answers[cells.index]) for answers in self.answers):
            return True
        if form == "number":
            return self.are_telling_numbers(name, cells)
        are_distinct = len(cells) >= FEWEST_ROWS and cells.is_unique
        return bool(are_distinct and cells.str.fullmatch(SERIAL).all() and self.has_text_or_photo)

    def are_telling_numbers(self, name: str, cells: pd.Series) -> bool:
        numbers = self.table.read_numbers(cells, name)
        if numbers is None:
            return False
        values = numbers.text.astype(float).set_axis(cells.index).dropna()
        if self.has_text_or_photo and values.between(0, 1).all():
            return True
        if len(values) < FEWEST_ROWS or values.nunique() < 2:
            return False
        counts_rows = (values - values.index).nunique() == 1
        return counts_rows or any(orders(values, answers[values.index]) for answers in self.answers)


def are_varied(answers: pd.Series) -> bool:
    return len(answers) >= FEWEST_ROWS and answers.value_counts().iloc[1:].sum() >= FEWEST_OTHERS


def determines(cells: pd.Series, answers: pd.Series) -> bool:
    """Whether its values recur, and each goes with one answer."""
    count = cells.nunique()
    if 3 * count > len(cells) or count > max(MOST_VALUES, answers.nunique()):
        return False
    return are_varied(answers) and bool(answers.groupby(cells).nunique().max() == 1)


def orders(values: pd.Series, answers: pd.Series) -> bool:
    """Whether thresholds on them tell the classes apart, or a number rises or falls with them."""
    if not are_varied(answers):
        return False
    if 3 * answers.nunique() <= len(answers):
        ranges = values.groupby(answers).agg(["min", "max"]).sort_values("min")
        if (ranges["min"] > ranges["max"].shift()).iloc[1:].all():
            return True
    ranks = pd.to_numeric(answers, errors="coerce").rank()
    return ranks.nunique() > 2 and abs(values.rank().corr(ranks)) >= SAME_ORDER
