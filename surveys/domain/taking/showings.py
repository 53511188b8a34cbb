"""A block as one variant gets it."""

from dataclasses import dataclass
from functools import cached_property
from random import Random

from surveys.display.wording import Wording
from surveys.studyfile.schema import StudyFile
from surveys.studyfile.tailoring import tailored
from surveys.tasktypes.base.block import ItemBlock
from surveys.tasktypes.base.followup import FollowUp
from surveys.tasktypes.base.frozen import FrozenBlock
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.base.steps import Step

FOLLOW_UP = "+"  # added to a question's key, for the page that comes after it


@dataclass(frozen=True, eq=False)
class Showing:
    block: FrozenBlock  # one draw, with that variant's settings
    words: Wording

    @property
    def queries(self) -> list[Query]:
        settings = self.block.settings
        return settings.ask if isinstance(settings, ItemBlock) else []

    @cached_property
    def steps(self) -> dict[str, Step]:
        steps = self.block.steps(self.words)
        follow_ups = {
            key + FOLLOW_UP: FollowUp(self.words, self.block.name, step.scored_item, self.queries)
            for key, step in steps.items()
            if self.queries and step.scored_item
        }
        return steps | follow_ups

    def step(self, key: str) -> Step:
        return self.steps.get(key) or self.block.step_for(key, self.words)

    def order(self, question_set: int, rng: Random) -> list[str]:
        keys = []
        for key in self.block.order(question_set, rng):
            keys.append(key)
            if key + FOLLOW_UP in self.steps:
                keys.append(key + FOLLOW_UP)
        return keys

    def previewed(self, most: int | None) -> list[Step]:
        """The pages on which variants differ, and one that follows a question."""
        follow_ups = [step for step in self.steps.values() if isinstance(step, FollowUp)]
        return [self.step(key) for key in self.block.previewed()[:most]] + follow_ups[:1]

    @cached_property
    def seconds(self) -> float:
        keys = self.order(0, Random(0))  # noqa: S311
        follow_ups = sum(key.endswith(FOLLOW_UP) for key in keys)
        guess = self.block.seconds() + follow_ups * sum(query.seconds() for query in self.queries)
        return max(guess, self.block.settings.least_seconds * len(keys))


def showings_of(block: FrozenBlock, spec: StudyFile) -> dict[str, list[Showing]]:
    """For each variant or arm that gets it, one for each draw. Those alike share them."""
    given = tailored(block.settings, spec.layout)
    distinct = {id(settings): settings for settings in given.values()}
    made = {}
    for key, settings in distinct.items():
        words = settings.words(spec.wording)
        draws = range(block.draw_count)
        made[key] = [Showing(block.shown_as(settings, draw), words) for draw in draws]
    return {audience: made[id(settings)] for audience, settings in given.items()}
