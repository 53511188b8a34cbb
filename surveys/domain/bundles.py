"""A project's bundles, kept as zips in Django's storage so that any machine can deliver them."""

from functools import lru_cache
from pathlib import Path
from typing import IO

import pandas as pd
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from explainers.bundle.reader import Bundle, open_bundle
from explainers.errors import InputError, listing
from surveys.models import Project, StoredBundle


def add(project: Project, source: str | Path | IO[bytes]) -> StoredBundle:
    """For a bundle from outside: whatever can't be shown is refused now, not in a later study."""
    bundle = open_bundle(source)
    if not bundle.manifest.concepts:
        bundle.unpack(pd.concat([bundle.items["content"], bundle.explanations["content"].dropna()]))
    return store(project, bundle)


def store(project: Project, bundle: Bundle) -> StoredBundle:
    """The file is complete before a row points at it, so nobody can open half a bundle."""
    if known := project.bundles.filter(digest=bundle.id).first():
        return known
    fields = {
        "name": bundle.manifest.name,
        "kinds": list(bundle.manifest.thresholds),  # none for a concept model
        "methods": list(bundle.manifest.methods),
        "file": default_storage.save(f"bundles/{bundle.id}.zip", ContentFile(bundle.zipped())),
    }
    return project.bundles.get_or_create(digest=bundle.id, defaults=fields)[0]


@lru_cache(maxsize=8)
def read(file: str) -> Bundle:
    """A stored file's name holds its content's hash, so a cached copy is never stale."""
    with default_storage.open(file) as stored:
        return open_bundle(stored)


def opened(stored: StoredBundle) -> Bundle:
    return read(str(stored.file.name))


def find(project: Project, reference: str) -> StoredBundle:
    """`name@id` is that very bundle; a bare name is the project's newest of that name."""
    bundles = list(project.bundles.all())
    for bundle in bundles:
        if reference in (bundle.reference, bundle.name, bundle.digest):
            return bundle
    raise InputError(
        f"The project has no bundle {reference!r}. It has {listing(bundles) or 'none yet'}. "
        "Upload the bundle, or make it under Models."
    )
