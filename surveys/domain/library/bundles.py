"""A project's bundles, kept as zips in Django's storage so that any machine can deliver them."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import pandas as pd
from cachetools import LRUCache, cached
from django.core.files.base import ContentFile
from django.db import transaction

from explainers.bundle.reader import Bundle, open_bundle
from explainers.common.errors import InputError
from explainers.items.converting import read_as
from surveys.domain.library import references
from surveys.models import Project, StoredBundle
from surveys.nul import refuse_nul
from surveys.storage import provisional, reading
from surveys.tasktypes.base.block import ItemBlock
from surveys.tasktypes.base.table_block import TableBlock
from surveys.tokens import new_token


def add(project: Project, source: str | Path | IO[bytes]) -> StoredBundle:
    """For a bundle from outside: whatever can't be shown is refused now, not in a later study."""
    bundle = open_bundle(source)
    is_table = bundle.manifest.space.type == "table"  # it refuses columns that no page shows
    if is_table or not bundle.manifest.concepts:  # a concept model's photos have any size
        bundle.unpack(pd.concat([bundle.items["content"], bundle.explanations["content"].dropna()]))
    return store(project, bundle)


def store(project: Project, bundle: Bundle) -> StoredBundle:
    with written(project, bundle) as stored:
        return stored


@contextmanager
def written(project: Project, bundle: Bundle) -> Iterator[StoredBundle]:
    """Stores the file and then its row. If the block fails, neither is kept.

    If the project has the bundle but its file is lost or damaged, the row gets this one.
    """
    refuse_nul(bundle.manifest.model_dump(), "A name or a level in the data")
    known = project.bundles.filter(digest=bundle.id)
    stored = known.first() or StoredBundle(
        project=project,
        digest=bundle.id,
        name=bundle.manifest.name,
        capabilities=sorted(bundle.manifest.capabilities),
        kinds=list(bundle.manifest.thresholds),
        methods=list(bundle.manifest.methods),
    )
    with ExitStack() as stack:
        if not (stored.pk and is_whole(stored)):
            name = f"bundles/{bundle.id}-{new_token()}.zip"
            stored.file = stack.enter_context(provisional(name, ContentFile(bundle.zipped())))
        with transaction.atomic():
            Project.objects.select_for_update(no_key=True).get(pk=project.pk)
            stored.pk = known.values_list("pk", flat=True).first()  # it may have just arrived
            stored.save()
            yield stored


def is_whole(stored: StoredBundle) -> bool:
    try:
        with reading(str(stored.file.name)) as file:
            return open_bundle(file).id == stored.digest
    except InputError:
        return False


@cached(LRUCache(maxsize=8), key=lambda stored: stored.digest, lock=threading.Lock())
def opened(stored: StoredBundle) -> Bundle:
    """A bundle is named by its content, so a cached copy is never stale."""
    with reading(str(stored.file.name)) as file:
        return open_bundle(file)


def referred_to(project: Project, reference: str) -> Bundle:
    return opened(references.find(project, reference))


def of_block(project: Project, listed: list[str], block: ItemBlock) -> Bundle:
    """As the block reads it. `listed` is all that any variant lists."""
    bundle = referred_to(project, block.bundle)
    return read_as(bundle, block.reading(listed)) if isinstance(block, TableBlock) else bundle
