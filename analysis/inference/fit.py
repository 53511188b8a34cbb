"""What fitting a mixed model yields, whether it is logistic or linear."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Fit:
    estimate: np.ndarray  # (terms,)
    se: np.ndarray  # (terms,)
    sd: dict[str, float]  # of participant, item and, in a linear model, residual
