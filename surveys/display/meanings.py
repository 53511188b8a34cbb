"""What an aid's values mean, in words."""

from dataclasses import dataclass

import numpy as np

from explainers.bundle.manifest import PREDICTED, Aid
from explainers.bundle.reader import Bundle
from explainers.data.features import Category, Number
from surveys.display.parts import Key
from surveys.display.wording import Wording, fill


@dataclass(frozen=True)
class Telling:
    """One aid of a bundle, in a study's words."""

    bundle: Bundle
    aid: Aid
    words: Wording

    @property
    def caption(self) -> str:
        return self.words.term(self.aid.caption)

    @property
    def is_advice(self) -> bool:
        """A bundle's first prediction is the AI's answer, and any other stands beside it."""
        manifest = self.bundle.manifest
        return any(manifest.aids[name] is self.aid for name in manifest.aids_in("prediction")[:1])

    def heading(self, usual: str) -> str:
        return self.words.term(self.aid.label) or usual

    def statement(self, usual: str, value: str) -> str:
        """The usual sentence, unless the aid has a label to put before its value."""
        label = self.words.term(self.aid.label)
        return f"{label.removesuffix(':')}: {value}" if label else usual

    def answer(self, value: str) -> str:
        """A value of the target, with its label or unit."""
        target = self.bundle.manifest.target
        return target.readable(value, self.words.term) if target else self.words.term(value)

    def key(self, weights: np.ndarray) -> Key:
        """For the signs that these weights have."""
        above, below = self.directions()
        return Key(above if (weights > 0).any() else "", below if (weights < 0).any() else "")

    def are_unsigned(self, weights: np.ndarray) -> bool:
        """Like attention or Grad-CAM, they say only how much each part matters."""
        return not self.aid.towards and bool(weights.min() >= 0)

    def directions(self) -> Key:
        """The same for every item, so they never tell what the model predicts for one."""
        words = self.words
        towards = self.aid.towards
        target = self.bundle.manifest.target
        if not towards:
            return Key(words.above_zero, words.below_zero)
        if towards == PREDICTED and isinstance(target, Number):
            return Key(words.raises_prediction, words.lowers_prediction)
        if towards == PREDICTED:
            return Key(words.for_prediction, words.against_prediction)
        above = fill(words.speaks_for, answer=self.answer(towards))
        levels = target.levels if isinstance(target, Category) else []
        others = [level for level in levels if level != towards]
        if towards in levels and len(others) == 1:
            return Key(above, fill(words.speaks_for, answer=self.answer(others[0])))
        return Key(above, fill(words.speaks_against, answer=self.answer(towards)))
