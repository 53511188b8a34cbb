"""Test-time intervention: which attributes to correct first, and what a simulated oracle gains."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from explainers.concepts.head import Layout
from explainers.concepts.setups import Bottleneck

Rule = Callable[[Bottleneck, Layout], np.ndarray]  # -> a priority (n, attributes), zero or more


def at_random(model: Bottleneck, layout: Layout) -> np.ndarray:
    return np.ones_like(model.doubt)


def by_softmax(model: Bottleneck, layout: Layout) -> np.ndarray:
    """The least decided first, as in the paper's text. Its equation 2 says the opposite."""
    return np.column_stack([1 - part.max(1) for part in layout.parts(model.chances)]).clip(min=0)


def by_dropout(model: Bottleneck, layout: Layout) -> np.ndarray:
    return model.doubt


def by_expected_change(model: Bottleneck, layout: Layout) -> np.ndarray:
    """The squared change in the prediction if an attribute were known, averaged over its levels."""

    def prediction(bottleneck: np.ndarray) -> np.ndarray:
        outputs = model.head(bottleneck)
        return outputs if outputs.shape[1] == 1 else np.asarray(softmax(outputs, axis=1))

    current = prediction(model.chances)
    change = np.zeros_like(model.doubt)
    for attribute, chances in enumerate(layout.parts(model.chances)):
        for level, chance in enumerate(chances.T):
            known = np.full(len(layout.sizes), -1)
            known[attribute] = level
            if_known = prediction(layout.corrected(model.chances, known))
            change[:, attribute] += chance * ((if_known - current) ** 2).sum(1)
    return change


RULES: dict[str, Rule] = {
    "random": at_random,
    "softmax": by_softmax,
    "dropout": by_dropout,
    "change": by_expected_change,
}


def ranks(priority: np.ndarray, exponent: float, rng: np.random.Generator) -> np.ndarray:
    """Each attribute's turn, when they are drawn with chance priority^exponent (equation 3).

    An exponent of 0 is random and infinity is greedy. Adding Gumbel noise to the logarithms and
    sorting is the same as drawing one at a time without replacement.
    """
    keys = min(exponent, 1e9) * np.log(priority + 1e-300) + rng.gumbel(size=priority.shape)
    return (-keys).argsort(1).argsort(1)


def oracle_answers(
    levels: np.ndarray, layout: Layout, rate: float, rng: np.random.Generator
) -> np.ndarray:
    """The true levels (n, attributes), each replaced by some wrong one at this rate."""
    wrong = (levels + rng.integers(1, layout.sizes, levels.shape)) % layout.sizes
    return np.where(rng.random(levels.shape) < rate, wrong, levels)


def after_corrections(
    model: Bottleneck, layout: Layout, turns: np.ndarray, answers: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Predictions (counts, n) once so many of each item's attributes are set as answered."""
    corrected = (
        layout.corrected(model.chances, np.where(turns < count, answers, -1)) for count in counts
    )
    return np.array([model.head.predict(bottleneck) for bottleneck in corrected])
