"""Small tables of a model's outputs."""

import io

import numpy as np
import pandas as pd
from PIL import Image

import explainers
from explainers.bundle.reader import open_bundle
from explainers.items.converting import read_as
from explainers.items.reading import Reading


def reviews(count=12):
    """The AI is wrong about every fourth. The highlight is on the word that says it all."""
    words = ["great", "awful"] * (count // 2)
    truths = ["positive", "negative"] * (count // 2)
    wrong = {"positive": "negative", "negative": "positive"}
    return pd.DataFrame(
        {
            "review": [f"A {word} beer, says taster number {i}." for i, word in enumerate(words)],
            "sentiment": truths,
            "prediction": [wrong[t] if i % 4 == 3 else t for i, t in enumerate(truths)],
            "confidence": np.linspace(0.6, 0.99, count).round(2),
            "highlights": [[[2, 7, 1 if word == "great" else -1]] for word in words],
        }
    )


def photo(seed=0, width=40, height=24):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    return Image.fromarray(pixels)


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


class Reader:
    """Stores a frame or a path, and reads it as a block would."""

    def __init__(self, folder):
        self.out = folder / "stored"

    def __call__(self, table, **reading):
        explainers.write_table(self.out, table, overwrite=True)
        return read_as(open_bundle(self.out), Reading(**reading))


def marked(bundle, aid="highlights"):
    """The text under each span, item by item."""
    rows = bundle.aid(aid)
    of = bundle.manifest.aids[aid].of
    texts = [bundle.cells(bundle.items["content"][item])[of] for item in rows["item"]]
    return [
        [text[span["start"] : span["end"]] for span in spans]
        for text, spans in zip(texts, rows["spans"], strict=True)
    ]
