"""A folder with a subfolder of images for each class."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from explainers.common.errors import InputError
from explainers.data.dataset import Dataset, Rows, hold_out
from explainers.data.features import Category
from explainers.data.options import DataOptions
from explainers.data.schema import Picture

LONGEST_SIDE = 48
MOST_FILES = 200_000
SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff"}


def image_files(folder: Path) -> list[Path]:
    """Leaves out what operating systems add, such as Thumbs.db and ._copies."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
    )


def open_image(path: Path) -> Image.Image:
    """Upright and in RGB, with anything transparent on white."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file)
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
            image = Image.fromarray((np.asarray(image) // 256).astype(np.uint8))
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} can't be read as an image: {error}") from error


def dataset(folder: Path, options: DataOptions) -> Dataset:
    files = [path for path in image_files(folder) if path.parent != folder]
    classes = [path.relative_to(folder).parts[0] for path in files]
    levels, targets = np.unique(classes, return_inverse=True)
    if len(levels) < 2:
        raise InputError(f"{folder} needs a subfolder of images for each of two or more classes.")
    if len(files) > MOST_FILES:
        raise InputError(f"{folder} has {len(files):,} images; the limit is {MOST_FILES:,}.")
    is_test = hold_out(len(files), options.test_share)

    first = open_image(files[0])
    first.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    pixels = np.array([ImageOps.fit(open_image(path), first.size) for path in files])
    is_grey = (pixels == pixels[..., :1]).all()
    space = Picture(height=first.height, width=first.width, channels=1 if is_grey else 3)
    values = pixels[..., : space.channels].transpose(0, 3, 1, 2).reshape(len(files), -1)
    rows = Rows(np.arange(len(files)), values, targets)
    return Dataset(
        name=folder.resolve().name,
        space=space,
        target=Category(name="class", label="Class", levels=levels.tolist()),
        train=rows[~is_test],
        test=rows[is_test],
        contents=space.pack(values[is_test]),
        about="The AI looks at a picture and decides what it shows.",
        noun="Picture",
        notes=[f"The model and participants see images at {first.width} x {first.height} pixels."],
    )
