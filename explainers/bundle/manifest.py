"""manifest.json: what a bundle holds, and the hashes that name it."""

import hashlib
import json
from typing import Any, Literal

from pydantic import Field, FiniteFloat, field_validator

from explainers.common.vocabulary import Frozen, Kind, Name
from explainers.data.schema import Category, Feature, Space

Form = Literal["change", "example", "attribution", "concepts"]
# Stored bundles have this wherever their author gave no caption, whatever the scores attribute.
UNCHOSEN_CAPTION = "Above zero, it makes the AI more unsure. Below zero, it makes it more sure."


class MethodInfo(Frozen):
    form: Form
    caption: str = ""  # tells participants what an attribution's scores mean

    @field_validator("caption")
    @classmethod
    def without_the_old_default(cls, caption: str) -> str:
        return "" if caption == UNCHOSEN_CAPTION else caption


class Concepts(Frozen):
    attributes: list[Category] = Field(min_length=1)
    card: dict[str, Any] = {}  # the scores of every set-up, and the intervention curves


class Manifest(Frozen):
    format: Literal[1] = 1
    name: str = Field(min_length=1, max_length=200)
    about: str
    noun: str
    credit: str = ""
    space: Space
    target: Feature
    thresholds: dict[Kind, FiniteFloat] = {}
    concepts: Concepts | None = None  # if set, the weights are those of its head
    methods: dict[Name, MethodInfo]
    recipe: dict[str, Any] | None = None  # how `explain` made it; None for a bundle from elsewhere
    notes: list[str] = []
    files: dict[Literal["items.parquet", "explanations.parquet", "model.safetensors"], str] = {}

    @property
    def changing_methods(self) -> list[str]:
        """Those that show another item, as opposed to scores."""
        return [name for name, info in self.methods.items() if info.form in ("change", "example")]

    @staticmethod
    def identify(text: bytes) -> str:
        """A bundle's id. The manifest lists each file's SHA-256, so this covers all its content."""
        return hashlib.sha256(json.dumps(json.loads(text), sort_keys=True).encode()).hexdigest()
