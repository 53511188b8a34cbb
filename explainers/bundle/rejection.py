"""Which items count as uncertain."""

import numpy as np

REJECTED_ABOVE = 0.8


def threshold(uncertainties: np.ndarray) -> float:
    """The 80th percentile, moved midway to the next value so that no item sits right on it."""
    cut = np.quantile(uncertainties, REJECTED_ABOVE, method="lower")
    tied = uncertainties <= cut + abs(cut) * 1e-5  # equal rows can differ in the last digits
    if tied.all():
        return float(cut + abs(cut) / 100)
    return float((uncertainties[tied].max() + uncertainties[~tied].min()) / 2)
