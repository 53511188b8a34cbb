"""Strips of real MNIST digits, some degraded. They stand in for the paper's private knee X-rays.

As there, the attributes are ordinal and the target is a grade that follows from them.
"""

import numpy as np

from explainers.concepts.dataset import ConceptData
from explainers.data.mnist import CREDIT, FILES, TRAINING_IMAGES
from explainers.data.schema import Category, Number, Picture

LENGTH = 6
DIGITS = np.array([4, 7, 9])
COUNTS = {"train": 8000, "test": 1000}
DEGRADED = 0.25


def degraded(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Fainter, under noise, and with a band of rows wiped out."""
    top = rng.integers(5, 17, (len(images), 1, 1))
    band = (np.arange(28)[:, None] >= top) & (np.arange(28)[:, None] < top + 3)
    return (0.6 * images * ~band + rng.normal(50, 38, images.shape)).clip(0, 255)


def dataset() -> ConceptData:
    rng = np.random.default_rng(0)
    with np.load(FILES / "mnist479.npz") as data:
        images, digits, is_test = (
            data["images"],
            data["digits"],
            data["positions"] >= TRAINING_IMAGES,
        )
    pools = {"train": np.flatnonzero(~is_test), "test": np.flatnonzero(is_test)}
    chosen = np.concatenate(
        [rng.choice(pools[part], (count, LENGTH)) for part, count in COUNTS.items()]
    )
    tiles, spoilt = images[chosen], rng.random(chosen.shape) < DEGRADED
    tiles[spoilt] = degraded(tiles[spoilt], rng)
    space = Picture(height=28, width=28 * LENGTH, channels=1, ink=True)
    levels = [str(digit) for digit in DIGITS]
    return ConceptData(
        name="digit-strips",
        space=space,
        contents=space.pack(tiles.transpose(0, 2, 1, 3).reshape(len(tiles), -1)),
        attributes=[
            Category(name=f"digit{i}", label=f"Digit {i} from the left", levels=levels)
            for i in range(1, LENGTH + 1)
        ],
        levels=np.searchsorted(DIGITS, digits[chosen]),
        target=Number(name="grade", label="Grade", decimals=1, step=0.1),
        targets=np.digitize(digits[chosen].sum(1), [34, 38, 42, 46]).astype(float),
        is_test=is_test[chosen[:, 0]],
        about=f"The AI reads {LENGTH} handwritten digits, each a 4, 7 or 9, and gives the strip "
        "a grade "
        "from 0 to 4. The higher the digits add up to, the higher the grade.",
        noun="Strip",
        credit=CREDIT,
        notes=[
            "These strips stand in for the paper's private OAI knee X-rays. They say nothing "
            "about those."
        ],
    )
