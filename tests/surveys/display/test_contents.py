"""Items of any columns, as participants see them."""

import io

import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import ExifTags, Image, ImageCms

from explainers import InputError
from surveys.display import photos
from surveys.display.rendering import item_content
from tests.surveys.display.material import (
    MARKDOWN,
    PHOTO,
    PRICE,
    RECIPE,
    REVIEW,
    SERVED,
    WORDS,
    cells,
    item_html,
    noise,
    one_item,
    text_of,
)


def served_photo(file):
    (photo,) = item_content(one_item([PHOTO], cells(photo=file)), 0, WORDS).parts
    with default_storage.open(photo.source.removeprefix("/")) as stored:
        return stored.read()


def test_an_empty_cell_is_not_known():
    bundle = one_item([PRICE, SERVED, REVIEW], cells(price=2.5, item=None, review=None))
    assert text_of(item_html(bundle)) == "Price 2.5 € Served in not known Review not known"


def test_a_text_keeps_its_lines_and_stays_text():
    html = item_html(one_item([REVIEW], cells(review="<b>One</b>\n**two**")))
    assert 'dir="auto">&lt;b&gt;One&lt;/b&gt;\n**two**<' in html


def test_markdown_has_tables_and_code_that_the_keyboard_can_scroll():
    html = item_html(one_item([RECIPE], cells(recipe=MARKDOWN)))
    assert '<td class="to-right">30</td>' in html
    assert html.count('tabindex="0"') == 2


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("<script>go()</script>", "<script>go()</script>"),
        ("[docs](https://example.org)", "docs (https://example.org)"),
        ("<https://example.org>", "https://example.org"),
        ("![a dot](dot.png)", "![a dot](dot.png)"),
        ("# Title", "Title"),
    ],
)
def test_nothing_in_markdown_is_live_or_a_heading_of_the_page(markdown, text):
    html = item_html(one_item([RECIPE], cells(recipe=markdown)))
    assert text_of(html) == text
    assert not any(tag in html for tag in ["<script", "<a", "<img", "<h1"])


@pytest.mark.parametrize("form", ["JPEG", "PNG"])
def test_a_photo_is_upright_and_has_no_metadata(form):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.ImageDescription] = "an albatross"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    file = served_photo(noise(0, form=form, exif=exif, comment="an albatross", icc_profile=profile))
    image = Image.open(io.BytesIO(file))
    assert image.size == (90, 120)
    assert b"albatross" not in file
    assert "icc_profile" not in image.info


def test_only_a_photo_beyond_any_screen_is_scaled_down():
    assert Image.open(io.BytesIO(served_photo(noise(0, 2800, 200)))).size == (1400, 100)


def test_a_png_keeps_its_pixels():
    file = noise(0, form="PNG")
    assert (
        Image.open(io.BytesIO(served_photo(file))).tobytes()
        == Image.open(io.BytesIO(file)).tobytes()
    )


@pytest.mark.parametrize(
    ("pixels", "grey"),
    [(np.full((2, 2), 128 * 257, np.uint16), 128), (np.zeros((2, 2, 4), np.uint8), 255)],
)
def test_deep_and_transparent_pictures_look_as_they_would_on_the_page(pixels, grey):
    file = photos.served(photos.encoded(Image.fromarray(pixels), "PNG")).file
    assert Image.open(io.BytesIO(file)).convert("L").getpixel((0, 0)) == grey


def test_a_damaged_photo_is_refused_with_its_item():
    with pytest.raises(InputError, match="item 0: an image is damaged"):
        served_photo(noise(0)[:2000])
