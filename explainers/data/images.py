"""A folder with a subfolder of images for each class."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from explainers.common.errors import InputError
from explainers.data.dataset import Dataset, Rows, hold_out, require_enough
from explainers.data.features import Category
from explainers.data.image_folders import classified
from explainers.data.options import DataOptions
from explainers.data.schema import Picture

LONGEST_SIDE = 48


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
    found = classified(folder)
    files = list(found.classes)
    levels, targets = np.unique(list(found.classes.values()), return_inverse=True)
    require_enough(len(files))
    is_test = hold_out(len(files), options.test_share) if found.is_test is None else found.is_test

    first = open_image(files[0])
    first.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    pixels = np.array([ImageOps.fit(open_image(path), first.size) for path in files])
    is_grey = (pixels == pixels[..., :1]).all()
    space = Picture(height=first.height, width=first.width, channels=1 if is_grey else 3)
    values = pixels[..., : space.channels].transpose(0, 3, 1, 2).reshape(len(files), -1)
    rows = Rows(np.arange(len(files)), values, targets)
    size_note = f"The model and participants see images at {first.width} x {first.height} pixels."
    return Dataset(
        name=folder.resolve().name,
        space=space,
        target=Category(name="class", label="Class", levels=levels.tolist()),
        train=rows[~is_test],
        test=rows[is_test],
        contents=space.pack(values[is_test]),
        about="The AI looks at a picture and decides what it shows.",
        noun="Picture",
        notes=[size_note, *found.notes],
    )
