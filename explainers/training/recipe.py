"""All that decides what `explain` or `concepts` makes of a dataset. It needs no torch."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from explainers.common.errors import InputError, validated
from explainers.common.yamlfile import parse_yaml, read_text
from explainers.concepts.recipe import ConceptRecipe
from explainers.data.options import DataOptions
from explainers.training.presets import PRESETS, SMALL_TABLE, Preset, for_a_small_table


class Recipe(DataOptions):
    preset: Literal["quick", "paper"] = "quick"
    seed: int = Field(0, ge=0, lt=2**32)
    methods: list[str] | None = None
    clues: int = Field(1, ge=1, le=10)  # for each item
    bnn: dict[str, Any] = {}  # these three override single fields of the preset
    vae: dict[str, Any] = {}
    clue: dict[str, Any] = {}

    def settings(self, material: str, rows: int = SMALL_TABLE, regression: bool = False) -> Preset:
        """`rows` are those to train on."""
        chosen = PRESETS[self.preset][material]
        preset = chosen.model_dump()
        if self.preset == "quick" and material == "table" and rows < SMALL_TABLE:
            preset["bnn"] = for_a_small_table(chosen.bnn, rows, regression).model_dump()
        overrides = {"bnn": self.bnn, "vae": self.vae, "clue": self.clue}
        return validated(Preset, {part: preset[part] | overrides[part] for part in preset})


RECIPES: dict[str, type[Recipe | ConceptRecipe]] = {"explain": Recipe, "concepts": ConceptRecipe}


def read_recipe(path: Path, command: str) -> dict[str, Any]:
    fields = parse_yaml(read_text(path))
    if not isinstance(fields, dict):
        raise InputError(f"{path.name} must hold fields, such as `target: price`.")
    return validated(RECIPES[command], fields).model_dump(exclude_unset=True)
