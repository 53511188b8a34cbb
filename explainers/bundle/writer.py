"""Assembles a bundle, and writes it whole or not at all."""

import hashlib
import io
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from explainers.bundle.attachments import Attachments
from explainers.bundle.layout import (
    AIDS,
    ATTACHED,
    ATTACHED_FOLDER,
    EXPLANATIONS,
    ITEMS,
    MANIFEST,
    WEIGHTS,
)
from explainers.bundle.manifest import Manifest
from explainers.bundle.reader import Bundle, from_files
from explainers.bundle.tables import EXPLANATION_COLUMNS, Tables, aids_with_outputs, from_contents
from explainers.common.errors import InputError
from explainers.common.files import scratch, sweep

REPLACEABLE = {MANIFEST, ITEMS, AIDS, ATTACHED, ATTACHED_FOLDER, EXPLANATIONS, WEIGHTS, ".DS_Store"}


def assemble(
    manifest: Manifest, items: pd.DataFrame, parts: list[pd.DataFrame], weights: bytes | None = None
) -> Bundle:
    """From rows with a `content`, as `Bundle.items` and `Bundle.explanations` give them.

    `parts` are pieces of the explanations, and each may lack the columns that it doesn't use.
    The items' `prediction` and `confidence` become aids.
    """
    explanations = pd.concat([pd.DataFrame(columns=EXPLANATION_COLUMNS), *parts], ignore_index=True)
    manifest = manifest.model_copy(update={"aids": aids_with_outputs(manifest, items)})
    return assemble_tables(manifest, from_contents(manifest, items, explanations), weights)


def assemble_tables(
    manifest: Manifest,
    tables: Tables,
    weights: bytes | None = None,
    attached: Attachments | None = None,
) -> Bundle:
    """From the typed tables. The result is read back, so it passes every check of the reader."""
    files = {ITEMS: as_parquet(tables.items), AIDS: as_parquet(tables.aids)}
    if weights:
        files[WEIGHTS] = weights
    if attached and attached.files:
        files[ATTACHED] = as_parquet(attached.listing())
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    text = manifest.model_copy(update={"files": digests}).model_dump_json(indent=1)
    bundle = from_files({MANIFEST: text.encode()} | files)
    return replace(bundle, attached=attached) if attached else bundle


def as_parquet(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(table, buffer, compression="zstd")
    return buffer.getvalue()


def check_destination(folder: Path, overwrite: bool) -> None:
    """Called before the work as well, so that nobody trains for minutes and is then refused."""
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    has_foreign_folder = ATTACHED_FOLDER in names and ATTACHED not in names
    if folder.is_file() or names - REPLACEABLE or has_foreign_folder:
        raise InputError(f"{folder} holds something other than a bundle. Name a new folder.")
    if names and not overwrite:
        raise InputError(
            f"{folder} already holds a bundle. Name a new folder, or overwrite it.",
            option="overwrite",
        )
    folder.parent.mkdir(parents=True, exist_ok=True)


def save(bundle: Bundle, folder: Path, overwrite: bool = False) -> None:
    check_destination(folder, overwrite)
    sweep(folder.parent)
    with scratch(folder.parent) as staging:
        staged = staging / "new"
        staged.mkdir()
        for name, data in bundle.stored_files():
            (staged / name).parent.mkdir(exist_ok=True)
            (staged / name).write_bytes(data)
        if folder.exists():
            shutil.move(folder, staging / "old")
        staged.rename(folder)
