"""Small bundles of any columns and aids, and the HTML that they become."""

import io
import re
from html import unescape

import numpy as np
from django.template.loader import render_to_string
from PIL import Image

from explainers.bundle.manifest import Manifest
from explainers.bundle.tables import Tables
from explainers.bundle.writer import assemble_tables
from surveys.display.aids import shown_aids
from surveys.display.rendering import item_content
from surveys.display.wording import Wording
from tests.explainers.bundle.reviews import AIDS, COLUMNS, TARGET, as_table

WORDS = Wording()
PRICE, SERVED, REVIEW, RECIPE, PHOTO = COLUMNS
MARKDOWN = "# Brew\n\n| Hops | Grams |\n|--|--:|\n| Saaz | 30 |\n\n```\n" + "boil() " * 30 + "\n```"


def noise(seed, width=120, height=90, form="JPEG", **options):
    """An image that is too large to embed."""
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, form, **options)
    return buffer.getvalue()


def cells(**values):
    return {f"column:{name}": value for name, value in values.items()}


def bundle_of(columns, items, aids, rows, target=TARGET):
    fields = {"format": 2, "name": "beers", "about": "Beers.", "noun": "Beer"}
    manifest = Manifest.parse(fields | {"columns": columns, "aids": aids, "target": target})
    return assemble_tables(manifest, Tables(as_table(items), as_table(rows)))


def one_item(columns, item, aid=None, rows=({"text": "None."},), target=TARGET):
    """Item 0 has these ranks of the aid called `aid`, and item 1 has none."""
    ranked = [{"aid": "aid", "item": 0, "rank": rank} | row for rank, row in enumerate(rows)]
    items = [{"item": number} | item for number in range(2)]
    return bundle_of(columns, items, {"aid": aid or {"form": "text"}}, ranked, target)


def shown(bundle):
    (explanation,) = shown_aids(bundle, "aid", [0], WORDS)[0]
    return explanation


def item_html(bundle):
    page = {"stimulus": item_content(bundle, 0, WORDS), "words": WORDS}
    return render_to_string("participant/stimulus.html", page)


def aid_html(bundle):
    return render_to_string("explanations/any.html", {"shown": shown(bundle), "words": WORDS})


def text_of(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def beer(number):
    review = f"Très bon 🍺 and never flat, says taster {number}"
    return cells(
        price=number + 1.0, item="can", review=review, recipe=MARKDOWN, photo=noise(number)
    )


def aid_rows(number):
    other = beer(100 + number) | {"prediction": "bad", "target": "good"}
    spans = [{"start": 5, "end": 8, "weight": 1.0}, {"start": 21, "end": 25, "weight": -0.5}]
    return {
        "advice": {"prediction": ["bad", "good"][number % 2]},
        "sureness": {"confidence": 0.9},
        "cheaper": other,
        "similar": other,
        "weights": {"scores": [0.5, -0.25, 1.0, 0.0, 0.0]},
        "highlights": {"spans": spans},
        "coarse": {"heatmap": [[-0.5, 1.0]]},
        "reason": {"text": "It says “bon”."},
        "notes": {"text": MARKDOWN},
        "plot": {"image": noise(200 + number, form="PNG")},
    }


EVERY_AID = list(aid_rows(0))


def beers():
    """Eight items with a column and an aid of every form."""
    items = [{"item": n, "target": ["bad", "good"][n % 2]} | beer(n) for n in range(8)]
    rows = [
        {"aid": name, "item": number, "rank": 0} | row
        for number in range(8)
        for name, row in aid_rows(number).items()
    ]
    known = AIDS | {"notes": {"form": "markdown"}, "plot": {"form": "image"}}
    return bundle_of(COLUMNS, items, {name: known[name] for name in EVERY_AID}, rows)
