"""A small bundle with every form of column and of aid, in parts that a test can spoil."""

import io
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from PIL import Image

from explainers.bundle.manifest import Manifest
from explainers.bundle.tables import Tables
from explainers.bundle.writer import assemble_tables
from explainers.concepts.head import Head

TARGET = {"type": "category", "name": "verdict", "label": "Verdict", "levels": ["bad", "good"]}
BITTER = {"name": "bitter", "label": "Bitter", "levels": ["0", "1"]}
COLUMNS = [
    {"form": "number", "name": "price", "label": "Price", "unit": "€", "decimals": 1, "step": 0.1},
    {"form": "category", "name": "item", "label": "Served in", "levels": ["bottle", "can"]},
    {"form": "text", "name": "review", "label": "Review"},
    {"form": "markdown", "name": "recipe", "label": "Recipe"},
    {"form": "image", "name": "photo", "label": "Photo"},
]
AIDS = {
    "advice": {"form": "prediction"},
    "sureness": {"form": "confidence"},
    "cheaper": {"form": "change"},
    "similar": {"form": "example"},
    "weights": {"form": "attribution", "caption": "Above zero speaks for good."},
    "highlights": {"form": "spans", "of": "review"},
    "saliency": {"form": "heatmap", "of": "photo"},
    "coarse": {"form": "heatmap", "of": "photo", "grid": {"height": 1, "width": 2}},
    "reason": {"form": "text"},
    "suggest": {"form": "concepts"},
}


def photo(height, width, form="PNG"):
    buffer = io.BytesIO()
    Image.new("RGB", (width, height), "goldenrod").save(buffer, form)
    return buffer.getvalue()


def as_table(rows):
    names = dict.fromkeys(name for row in rows for name in row)
    return pa.table({name: [row.get(name) for row in rows] for name in names})


@dataclass
class Parts:
    manifest: dict
    items: list[dict]
    aids: dict[str, dict]  # one row of each, under a name by which a test finds it
    weights: bytes | None

    def assemble(self):
        no_aids = pa.table({"aid": [], "item": [], "rank": []})
        rows = [{"aid": name, "rank": 0} | row for name, row in self.aids.items()]
        tables = Tables(as_table(self.items), as_table(rows) if rows else no_aids)
        return assemble_tables(Manifest.parse(self.manifest), tables, self.weights)


def plain():
    """Items and nothing else."""
    manifest = {
        "format": 2,
        "name": "reviews",
        "about": "The AI reads a review of a beer.",
        "noun": "Beer",
        "columns": [dict(column) for column in COLUMNS],
    }
    first = {
        "item": 3,
        "column:price": 2.5,
        "text:price": "2.50",
        "column:item": "can",
        "column:review": "Très bon 🍺",
        "column:recipe": "| Hops | 3 |",
        "column:photo": photo(2, 3),
    }
    second = {
        "item": 7,
        "column:price": 4.0,
        "column:item": "bottle",
        "column:review": "Flat and sour",
        "column:recipe": "`boil()`",
        "column:photo": photo(8, 8, "JPEG"),
    }
    return Parts(manifest, [first, second], {}, None)


def full():
    """With a target, every aid and both capabilities. Item 7 is the rejected one."""
    parts = plain()
    first, second = parts.items
    cells = {name: cell for name, cell in second.items() if name != "item"}
    parts.aids = {
        "advice": {"item": 3, "prediction": "good"},
        "sureness": {"item": 3, "confidence": 0.9},
        "cheaper": cells | {"item": 7, "column:price": 1.0, "kind": "total", "uncertainty": 0.2},
        "similar": cells | {"item": 3},
        "weights": {"item": 3, "scores": [0.5, -0.25, 1.0, 0.0, 0.0]},
        "highlights": {"item": 3, "spans": [{"start": 5, "end": 10, "weight": 0.75}]},
        "saliency": {"item": 3, "heatmap": [[0.0, 0.5, 1.0], [0.0, -0.5, 0.0]]},
        "coarse": {"item": 7, "heatmap": [[0.0, 1.0]]},
        "reason": {"item": 3, "text": "It says “bon”."},
        "suggest": {"item": 3, "scores": [0.0]},
    }
    first |= {"target": "good", "total": 0.1, "chances": [0.8, 0.2], "levels": [0]}
    second |= {"target": "bad", "total": 0.6, "chances": [0.4, 0.6], "levels": [1]}
    parts.manifest |= {
        "target": TARGET,
        "aids": {name: dict(aid) for name, aid in AIDS.items()},
        "uncertainty": {"thresholds": {"total": 0.5}},
        "concepts": {"attributes": [BITTER]},
    }
    parts.weights = Head({"weight0": np.eye(2)[::-1], "bias0": np.zeros(2)}).dump()
    return parts
