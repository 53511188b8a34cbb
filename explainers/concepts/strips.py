"""Strips of real MNIST digits, some degraded. They stand in for the paper's private knee X-rays.

As there, the attributes are ordinal and the target is a grade that follows from them.
"""

import numpy as np

from explainers.concepts.dataset import ConceptData
from explainers.data import mnist
from explainers.data.features import Category, Number
from explainers.data.schema import Picture

LENGTH = 6
DIGITS = np.array([4, 7, 9])
TRAINING_STRIPS = 8000
TEST_STRIPS = 1000
DEGRADED = 0.25  # a share of the digits
GRADE_STARTS = [34, 38, 42, 46]  # the sums of the digits at which grades 1 to 4 begin


def degraded(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Fainter, under noise, and with a band of rows wiped out."""
    top = rng.integers(5, 17, (len(images), 1, 1))
    rows = np.arange(28)[:, None]
    is_wiped = (rows >= top) & (rows < top + 3)
    faint = np.where(is_wiped, 0, 0.6 * images)
    return (faint + rng.normal(50, 38, images.shape)).clip(0, 255)


def dataset() -> ConceptData:
    rng = np.random.default_rng(0)
    source = mnist.bundled()
    is_test = source.ids >= mnist.TRAINING_IMAGES
    training_strips = rng.choice(np.flatnonzero(~is_test), (TRAINING_STRIPS, LENGTH))
    test_strips = rng.choice(np.flatnonzero(is_test), (TEST_STRIPS, LENGTH))
    chosen = np.concatenate([training_strips, test_strips])
    digits = source.targets[chosen]  # (n, LENGTH)
    tiles = source.values.reshape(-1, 28, 28)[chosen]  # (n, LENGTH, 28, 28)
    is_degraded = rng.random(chosen.shape) < DEGRADED
    tiles[is_degraded] = degraded(tiles[is_degraded], rng)
    space = Picture(height=28, width=28 * LENGTH, channels=1, ink=True)
    levels = [str(digit) for digit in DIGITS]
    return ConceptData(
        name="digit-strips",
        space=space,
        contents=space.pack(tiles.transpose(0, 2, 1, 3).reshape(len(tiles), -1)),
        attributes=[
            Category(name=f"digit{place}", label=f"Digit {place} from the left", levels=levels)
            for place in range(1, LENGTH + 1)
        ],
        levels=np.searchsorted(DIGITS, digits),
        target=Number(name="grade", label="Grade", decimals=1, step=0.1),
        targets=np.digitize(digits.sum(1), GRADE_STARTS).astype(float),
        is_test=is_test[chosen[:, 0]],
        about=f"The AI reads {LENGTH} handwritten digits, each a 4, 7 or 9, and gives the strip "
        "a grade from 0 to 4. The higher the digits add up to, the higher the grade.",
        noun="Strip",
        credit=mnist.CREDIT,
        notes=[
            "These strips stand in for the paper's private OAI knee X-rays. They say nothing "
            "about those."
        ],
    )
