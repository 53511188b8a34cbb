"""Stores a file as it was sent, and has a worker read it. Nothing stays unless it can be read."""

from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.utils.text import slugify

from explainers.common.errors import InputError
from surveys import turns
from surveys.domain.jobs import asking, kinds
from surveys.models import Job, Project
from surveys.storage import provisional
from surveys.tokens import new_token

SUFFIXES = [".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".jsonl", ".ndjson", ".zip"]
LONGEST_NAME = 180  # bytes
LARGEST_FILE = 2 * 2**30


def name_of(file: "File[Any]") -> PurePath:
    given = PurePath(file.name or "")
    if given.suffix.lower() not in SUFFIXES:
        raise InputError(f"Upload a file that ends in one of {', '.join(SUFFIXES)}.")
    return given


def receive_table(project: Project, file: "File[Any]", who: str, sheet: str = "") -> Job:
    """It keeps its file's name, by which a study file can call it."""
    name = name_of(file).name
    if len(name.encode()) > LONGEST_NAME:
        raise InputError("Give the file a shorter name.")
    return receive(kinds.ReadTable(name=name, sheet=sheet), project, file, new_token(), who)


def receive_data(project: Project, file: "File[Any]", who: str, sheet: str = "") -> Job:
    given = name_of(file)
    name = (slugify(given.stem)[:100] or "data") + given.suffix.lower()
    return receive(kinds.ReadData(sheet=sheet), project, file, f"{new_token()}-{name}", who)


def receive_bundle(project: Project, file: "File[Any]", who: str) -> Job:
    return receive(kinds.ReadBundle(), project, file, f"{new_token()}.zip", who)


def receive(work: kinds.Action, project: Project, file: "File[Any]", name: str, who: str) -> Job:
    if file.size > LARGEST_FILE:
        raise InputError("The file is larger than the limit of 2 GiB.")
    with turns.stepping_aside(), provisional(f"uploads/{name}", file) as stored:
        return asking.start(work, project, who, stored)
