"""All that decides what `explain` or `concepts` makes of a dataset. It needs no torch."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat

from explainers.common.errors import InputError, validated
from explainers.common.yamlfile import parse_yaml, read_text
from explainers.data.options import DataOptions
from explainers.training.presets import PRESETS, Preset


class Recipe(DataOptions):
    preset: Literal["quick", "paper"] = "quick"
    seed: int = Field(0, ge=0, lt=2**32)
    methods: list[str] | None = None
    clues: int = Field(1, ge=1, le=10)  # for each item
    bnn: dict[str, Any] = {}  # these three override single fields of the preset
    vae: dict[str, Any] = {}
    clue: dict[str, Any] = {}

    def settings(self, material: str) -> Preset:
        preset = PRESETS[self.preset][material].model_dump()
        return validated(Preset, {part: preset[part] | getattr(self, part) for part in preset})


class ConceptRecipe(DataOptions):
    seed: int = Field(0, ge=0, lt=2**32)  # also decides the test items, unless a column marks them
    test_share: float = Field(0.3, gt=0, le=0.5)
    attributes: list[str] = []
    backbone: str | None = None  # a name on the hub, a local folder, or small-cnn
    fine_tune: bool = False
    setup: Literal["joint", "sequential-mlp", "sequential-svm", "sequential-linear"] = (
        "sequential-mlp"
    )
    joint_lambda: float = Field(1, ge=0)
    epochs: int = Field(12, ge=1, le=1000)
    samples: int = Field(50, ge=2, le=1000)  # of dropout
    exponents: list[NonNegativeFloat] = Field(
        [1, 4], max_length=10
    )  # of S, beside random and greedy
    oracle_error: float = Field(0.1, ge=0, le=1)


RECIPES: dict[str, type[Recipe | ConceptRecipe]] = {"explain": Recipe, "concepts": ConceptRecipe}


def read_recipe(path: Path, command: str) -> dict[str, Any]:
    fields = parse_yaml(read_text(path))
    if not isinstance(fields, dict):
        raise InputError(f"{path.name} must hold fields, such as `target: price`.")
    return validated(RECIPES[command], fields).model_dump(exclude_unset=True)
