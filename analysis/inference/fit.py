"""What a mixed model is fitted to and what it yields, whether it is logistic or linear."""

from dataclasses import dataclass

import numpy as np

Levels = dict[str, np.ndarray]  # codes (answers,) by name: a factor, and perhaps one nested in it


@dataclass(frozen=True)
class RandomEffects:
    people: Levels
    items: Levels  # empty where there are no items


@dataclass(frozen=True)
class Fit:
    estimate: np.ndarray  # (terms,)
    se: np.ndarray  # (terms,)
    sd: dict[str, float]  # of each random effect and, in a linear model, of the residual
