"""manifest.json: what a bundle holds, and the hashes that name it. It needs only pydantic."""

import hashlib
import json
from collections import Counter
from typing import Any, Literal, Self, get_args

from pydantic import Field, FiniteFloat, PositiveInt, field_validator, model_validator

from explainers.bundle import format1
from explainers.bundle.columns import AnyColumn, ItemColumn
from explainers.common.errors import InputError, listing, validated
from explainers.common.vocabulary import Frozen, Kind, Label
from explainers.data.features import Category, Feature
from explainers.data.provenance import SourceColumn

FORMAT = 2
Capability = Literal["uncertainty", "concepts", "table"]
Form = Literal["change", "example", "attribution", "concepts"]  # of an explanation method's aid
AidForm = Literal["prediction", "confidence", "spans", "heatmap", "text", "markdown", "image", Form]
FileName = Literal[
    "items.parquet", "aids.parquet", "attached.parquet", "explanations.parquet", "model.safetensors"
]

ITEM_FORMS = ("change", "example")  # those that show another item
PREDICTED = "prediction"  # as an aid's `towards`: whatever the model predicts for the item
LAID_OVER = {"spans": "text", "heatmap": "image"}  # an aid's form -> that of its column
# Stored bundles have this wherever their author gave no caption, whatever the scores attribute.
UNCHOSEN_CAPTION = "Above zero, it makes the AI more unsure. Below zero, it makes it more sure."


class Grid(Frozen):
    height: PositiveInt
    width: PositiveInt


class Aid(Frozen):
    """Something that can be shown beside an item."""

    form: AidForm
    caption: str = ""  # tells participants what its scores or weights mean
    of: str | None = None  # the column that spans or a heatmap are laid over
    grid: Grid | None = None  # of a heatmap that is stretched over its image
    label: str = ""  # its heading, in place of the usual one for its form
    towards: str = ""  # what weights above zero speak for: a class, PREDICTED, or unknown
    features: list[str] = []  # an attribution's labels, unless it has a score for each column

    @field_validator("caption")
    @classmethod
    def without_the_old_default(cls, caption: str) -> str:
        return "" if caption == UNCHOSEN_CAPTION else caption

    @model_validator(mode="after")
    def has_the_fields_of_its_form(self) -> Self:
        if (self.form in LAID_OVER) != (self.of is not None):
            raise ValueError("spans and heatmaps, and no other aid, name their column with `of`")
        if self.grid and self.form != "heatmap":
            raise ValueError("only a heatmap has a `grid`")
        return self


class Method(Frozen):
    """An aid in one of the forms that explanation methods give."""

    form: Form
    caption: str


class Uncertainty(Frozen):
    thresholds: dict[Kind, FiniteFloat] = Field(min_length=1)  # an item above one is rejected


class Concepts(Frozen):
    attributes: list[Category] = Field(min_length=1)
    card: dict[str, Any] = {}  # the scores of every set-up, and the intervention curves


class Plain(Frozen):
    """A table as its author has it, all in text. Each block says how it is to be read."""

    decimal: Literal[".", ","] | None  # None if nothing in it shows which mark it uses


class Manifest(Frozen):
    format: Literal[2] = 2
    name: str = Field(min_length=1, max_length=200)
    about: str
    noun: str
    credit: str = ""
    columns: list[ItemColumn] = Field(min_length=1)
    target: Feature | None = None
    aids: dict[Label, Aid] = {}
    uncertainty: Uncertainty | None = None
    concepts: Concepts | None = None  # if set, the weights are those of its head
    table: Plain | None = None
    recipe: dict[str, Any] | None = None  # how it was trained; None for a bundle from elsewhere
    notes: list[str] = []
    source_columns: list[SourceColumn] = []  # of the table that it was trained on
    ties: list[str] = []  # between columns, which every changed item keeps
    spare: list[str] = []  # of a plain table: the columns that no variant lists so far
    files: dict[FileName, str] = {}  # each one's SHA-256

    @classmethod
    def parse(cls, stored: bytes | str | dict[str, Any]) -> Self:
        """A stored manifest of either format, as JSON text or already decoded."""
        fields = stored if isinstance(stored, dict) else decoded(stored)
        number = stored_format(fields)
        try:
            return validated(cls, format1.upgraded(fields) if number == 1 else fields)
        except InputError as error:
            problems = "; ".join(str(error).splitlines())
            raise InputError(f"The bundle's manifest.json: {problems}") from error

    @staticmethod
    def identify(text: bytes) -> str:
        """A bundle's id. The manifest lists each file's SHA-256, so this covers all its content."""
        canonical = json.dumps(json.loads(text), sort_keys=True)
        return hashlib.sha256(canonical.encode()).hexdigest()

    @model_validator(mode="after")
    def names_each_column_once(self) -> Self:
        counts = Counter(column.name for column in self.columns)
        repeated = [name for name, count in counts.items() if count > 1]
        if repeated:
            raise ValueError(f"more than one column is called {listing(repeated)}")
        return self

    @model_validator(mode="after")
    def has_what_its_aids_need(self) -> Self:
        forms: dict[str | None, str] = {column.name: column.form for column in self.columns}
        for name, aid in self.aids.items():
            needed = LAID_OVER.get(aid.form)
            if needed and forms.get(aid.of) != needed:
                raise ValueError(f"the aid {name!r} is of {aid.of!r}, which is no {needed} column")
            if aid.form == "concepts" and self.concepts is None:
                raise ValueError(f"the aid {name!r} suggests attributes, but there are none")
        if self.concepts and self.target is None:
            raise ValueError("a concept model needs a target")
        return self

    @model_validator(mode="after")
    def is_plain_if_a_table(self) -> Self:
        is_typed = any(column.form != "text" for column in self.columns)
        if self.table and (is_typed or self.aids or self.target or self.uncertainty):
            raise ValueError("a plain table has columns of text, and nothing else")
        return self

    @property
    def capabilities(self) -> frozenset[Capability]:
        found: set[Capability] = set()
        if self.uncertainty:
            found.add("uncertainty")
        if self.concepts:
            found.add("concepts")
        if self.table:
            found.add("table")
        return frozenset(found)

    @property
    def thresholds(self) -> dict[Kind, float]:
        return self.uncertainty.thresholds if self.uncertainty else {}

    @property
    def methods(self) -> dict[str, Method]:
        return {
            name: Method.model_validate(aid.model_dump(include={"form", "caption"}))
            for name, aid in self.aids.items()
            if aid.form in get_args(Form)
        }

    @property
    def changing_methods(self) -> list[str]:
        """Those that show another item, as opposed to scores."""
        return self.aids_in(*ITEM_FORMS)

    def aids_in(self, *forms: str) -> list[str]:
        """The names of the aids that have one of these forms."""
        return [name for name, aid in self.aids.items() if aid.form in forms]

    def column(self, name: str) -> AnyColumn:
        for column in self.columns:
            if column.name == name:
                return column
        raise InputError(f"The bundle {self.name!r} has no column {name!r}.")

    def require_target(self) -> Feature:
        if self.target is None:
            raise InputError(f"The bundle {self.name!r} has no target.")
        return self.target


def decoded(text: bytes | str) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The bundle's manifest.json: Invalid JSON: {error}") from error
    if not isinstance(fields, dict):
        raise InputError("The bundle's manifest.json must hold a JSON object.")
    return fields


def stored_format(fields: dict[str, Any]) -> int:
    number = fields.get("format", 1)  # format 1 could leave it out
    if number not in (1, FORMAT):
        raise InputError(f"The bundle has format {number!r}; this release reads 1 and {FORMAT}.")
    return number
