"""A frozen block whose items, or the words beside them, aren't the same for everyone."""

import json
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any, Self

from surveys.display.wording import Wording
from surveys.tasktypes.base.block import Block
from surveys.tasktypes.base.frozen import FrozenBlock, FrozenItems, ItemGroup, Use
from surveys.tasktypes.base.steps import Step


def wording_key(settings: Block) -> str:
    return json.dumps(settings.wording, sort_keys=True)


class Draws(FrozenItems):
    """Each draw is a whole frozen block of the task type, with its own context.

    Within subjects there is one for each period. A matched pair of blocks both hold the same two.
    """

    draws: Sequence[FrozenItems]
    reworded: dict[str, Sequence[FrozenItems]]  # the same draws, by `wording_key`
    own: int | None  # in a matched pair, the draw that this block's pins and seed decide

    @classmethod
    def of(
        cls,
        draws: Sequence[FrozenItems],
        reworded: dict[str, Sequence[FrozenItems]],
        own: int | None,
    ) -> Self:
        first = draws[0]
        steered = draws if own is None else [draws[own]]
        by_set = zip(*(draw.sets for draw in steered), strict=True)
        return cls(
            settings=first.settings,
            name=first.name,
            about=first.about,
            offers=first.offers,
            sets=[[question for part in parts for question in part] for parts in by_set],
            draws=draws,
            reworded=reworded,
            own=own,
        )

    @property
    def draw_count(self) -> int:
        return len(self.draws)

    def shown_as(self, settings: Block, draw: int) -> FrozenBlock:
        chosen = self.reworded.get(wording_key(settings), self.draws)[draw]
        sized = settings.model_copy(update={"questions": len(chosen.sets[0])})
        return chosen.model_copy(
            update={"name": self.name, "measures": self.measures, "settings": sized}
        )

    def steps(self, words: Wording) -> dict[str, Step]:
        return self.shown_as(self.settings, 0).steps(words)

    def order(self, question_set: int, rng: Random) -> list[str]:
        return self.shown_as(self.settings, 0).order(question_set, rng)

    def seconds(self) -> float:
        return self.shown_as(self.settings, 0).seconds()

    def facts(self) -> list[str]:
        parts = enumerate(self.draws, 1)
        return [f"in part {number}, {fact}" for number, draw in parts for fact in draw.facts()]

    def item_groups(self) -> list[ItemGroup]:
        """In the order of their pins: part by part, and the questions set by set."""
        if self.own is not None:
            return self.draws[self.own].item_groups()
        merged = []
        for groups in zip(*(draw.item_groups() for draw in self.draws), strict=True):
            uses = [use for group in groups for use in group.uses]
            if groups[0].pin_field == "pin_questions":
                uses = self.set_by_set(uses)
            merged.append(replace(groups[0], uses=uses))
        return merged

    def set_by_set(self, uses: list[Use]) -> list[Use]:
        by_item = {use.item: use for use in uses}
        return [by_item[question.item] for questions in self.sets for question in questions]

    def stored(self) -> dict[str, Any]:
        reworded = {key: [draw.stored() for draw in draws] for key, draws in self.reworded.items()}
        return {
            "name": self.name,
            "measures": self.measures,
            "draws": [draw.stored() for draw in self.draws],
            "reworded": reworded,
            "own": self.own,
        }
