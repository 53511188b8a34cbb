"""Assembles a bundle, and writes it whole or not at all."""

import hashlib
import shutil
from pathlib import Path

import pandas as pd

from explainers.bundle.layout import EXPLANATIONS, ITEMS, MANIFEST, WEIGHTS
from explainers.bundle.manifest import Manifest
from explainers.bundle.reader import EXPLANATION_COLUMNS, Bundle, checked
from explainers.common.errors import InputError
from explainers.common.files import scratch, sweep


def assemble(
    manifest: Manifest, items: pd.DataFrame, parts: list[pd.DataFrame], weights: bytes | None = None
) -> Bundle:
    """`parts` are pieces of the table of explanations; each may lack the columns it doesn't use."""
    table = pd.concat([pd.DataFrame(columns=EXPLANATION_COLUMNS), *parts], ignore_index=True)
    table = table.astype({"item": "Int64", "rank": int, "uncertainty": float})
    files = {
        name: frame.to_parquet(index=False, compression="zstd")
        for name, frame in [(ITEMS, items), (EXPLANATIONS, table)]
    }
    files |= {WEIGHTS: weights} if weights else {}
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    manifest = manifest.model_copy(update={"files": digests})
    text = manifest.model_dump_json(indent=1).encode()
    return checked(Bundle(Manifest.identify(text), manifest, {MANIFEST: text} | files))


def check_destination(folder: Path, overwrite: bool) -> None:
    """Called before the work as well, so that nobody trains for minutes and is then refused."""
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if folder.is_file() or names - {MANIFEST, ITEMS, EXPLANATIONS, WEIGHTS, ".DS_Store"}:
        raise InputError(f"{folder} holds something other than a bundle. Name a new folder.")
    if names and not overwrite:
        raise InputError(
            f"{folder} already holds a bundle. Name a new folder, or pass --overwrite."
        )
    folder.parent.mkdir(parents=True, exist_ok=True)


def save(bundle: Bundle, folder: Path, overwrite: bool = False) -> None:
    check_destination(folder, overwrite)
    sweep(folder.parent)
    with scratch(folder.parent) as staging:
        staged = staging / "new"
        staged.mkdir()
        for name, data in bundle.files.items():
            (staged / name).write_bytes(data)
        if folder.exists():
            shutil.move(folder, staging / "old")
        staged.rename(folder)
