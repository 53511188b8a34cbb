"""From what a user names as DATA to a dataset."""

from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from explainers.common.errors import InputError, listing
from explainers.common.sheets import Columns, as_text, read_columns
from explainers.data import builtin, images, mnist, tables
from explainers.data.dataset import Dataset
from explainers.data.options import DataOptions

Source: TypeAlias = str | Path | pd.DataFrame


def read(source: Source, options: DataOptions) -> Dataset:
    if isinstance(source, pd.DataFrame):
        return tables.dataset("table", Columns.of(as_text(source)), options)
    if str(source) in builtin.TABLES:
        table = builtin.TABLES[str(source)]
        text = read_columns(builtin.FILES / table.file)
        dataset = tables.dataset(str(source), text, options.over(table.options))
        return replace(dataset, credit=table.credit)
    if Path(source).is_file():
        return tables.dataset(Path(source).stem, read_columns(Path(source), options.sheet), options)
    dataset = read_pictures(source, options)
    if options.target or options.columns:
        raise InputError(f"{source} holds images, which have no target or other columns to name.")
    return replace(dataset, about=options.about or dataset.about, noun=options.noun or dataset.noun)


def read_pictures(source: str | Path, options: DataOptions) -> Dataset:
    if source in builtin.MODIFIED_MNIST:
        return mnist.modified(str(source))
    folder = Path(source)
    if folder.is_dir() and mnist.holds_mnist(folder):
        return mnist.whole(folder)
    if folder.is_dir():
        return images.dataset(folder, options)
    if source == "mnist":
        return mnist.download()
    raise InputError(
        f"{source} is not a file, a folder or one of {listing(builtin.NAMES['explain'])}."
    )
