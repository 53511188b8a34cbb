"""An image file as it is served: upright, no larger than a screen can use, and with no metadata."""

import base64
import hashlib
import io
import threading
from contextlib import suppress
from typing import NamedTuple

from cachetools import LRUCache, cached
from PIL import ExifTags, Image, ImageCms, ImageOps

from explainers.bundle.attachments import SIDEWAYS
from explainers.common.errors import InputError
from surveys import pictures
from surveys.display.parts import Photo

LARGEST = (1400, 2400)  # pixels: twice the width of a page's column, for dense screens
LARGEST_PNG = 400_000  # bytes; a larger one is a photograph, for which JPEG is many times smaller
MOST_EMBEDDED = 4_000  # bytes; a heatmap repeats its photo's source, so that must be short
SMALL = 64  # pixels on the longer side, up to which a picture is enlarged
ENLARGED = 192
TALLEST = 520  # as shown, unless that would make it narrower than a phone
PHONE = 300
CACHE_SIZE = 64 * 2**20  # bytes


class Served(NamedTuple):
    file: bytes
    width: int
    height: int


def embedded(image: bytes) -> str:
    return f"data:image/{pictures.format_of(image)};base64,{base64.b64encode(image).decode()}"


def source(image: bytes, most_embedded: int = MOST_EMBEDDED) -> str:
    return embedded(image) if len(image) <= most_embedded else pictures.keep(image)


def photo(original: bytes, label: str, ink: bool = False) -> Photo:
    file, width, height = served(original)
    enlarged = max(width, height) <= SMALL
    if enlarged:
        scale = float(ENLARGED // max(width, height))
    else:
        scale = min(1, max(TALLEST / height, PHONE / width))
    return Photo(
        form="photo",
        label=label,
        source=source(file),
        width=round(scale * width),
        height=round(scale * height),
        enlarged=enlarged,
        ink=ink,
    )


@cached(
    LRUCache(CACHE_SIZE, lambda made: len(made.file)),
    key=lambda original: hashlib.sha256(original).digest(),
    lock=threading.Lock(),
)
def served(original: bytes) -> Served:
    try:
        stored = Image.open(io.BytesIO(original))
        stored.draft(None, (LARGEST[0], LARGEST[0]))  # a large JPEG is quicker to decode smaller
        image = ImageOps.exif_transpose(stored)
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"an image is damaged ({error})") from error
    image = in_screen_colours(image)
    image.thumbnail(LARGEST, Image.Resampling.LANCZOS)
    image.info.clear()
    if pictures.format_of(original) == "png":
        lossless = encoded(image, "PNG")
        if len(lossless) <= LARGEST_PNG:
            return Served(lossless, *image.size)
    return Served(encoded(image, "JPEG", quality=88, optimize=True), *image.size)


def in_screen_colours(image: Image.Image) -> Image.Image:
    """As 8-bit sRGB on the page's white, so that it looks the same without its colour profile."""
    if image.mode == "I;16":
        return image.point(lambda value: value / 257).convert("L")
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # browsers ignore a broken one too
            screen = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), screen, outputMode="RGB"
            )
            image = converted or image
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def encoded(image: Image.Image, form: str, **options: object) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, form, **options)
    return buffer.getvalue()


def upright_over(layer: Image.Image, original: bytes) -> Image.Image:
    """A layer covers the upright image, unless it has just the size of a file stored sideways."""
    image = Image.open(io.BytesIO(original))
    tag = ExifTags.Base.Orientation
    orientation = image.getexif().get(tag)
    if orientation not in SIDEWAYS or layer.size != image.size or image.width == image.height:
        return layer
    layer.getexif()[tag] = orientation
    return ImageOps.exif_transpose(layer)
