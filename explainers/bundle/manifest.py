"""manifest.json: what a bundle holds, and the hashes that name it."""

import hashlib
import json
from typing import Any, Literal

from pydantic import Field, FiniteFloat

from explainers.schema import Category, Feature, Space
from explainers.vocabulary import Frozen, Kind, Name

Form = Literal["change", "example", "attribution", "concepts"]


class MethodInfo(Frozen):
    form: Form
    caption: str = ""  # tells participants what an attribution's scores mean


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

    @staticmethod
    def identify(text: bytes) -> str:
        """A bundle's id. The manifest lists each file's SHA-256, so this covers all its content."""
        return hashlib.sha256(json.dumps(json.loads(text), sort_keys=True).encode()).hexdigest()
