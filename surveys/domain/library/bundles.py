"""A project's bundles, kept as zips in Django's storage so that any machine can deliver them."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import pandas as pd
from cachetools import LRUCache, cached
from django.core.files import File
from django.db import transaction

from explainers.bundle.reader import Bundle, open_bundle
from explainers.common.errors import InputError
from explainers.items.converting import read_as
from explainers.items.importing import imported
from explainers.items.sources import is_bundle
from explainers.items.summary import summarise
from surveys import disk
from surveys.domain.library import references
from surveys.models import Project, StoredBundle
from surveys.nul import refuse_nul
from surveys.storage import provisional, reading
from surveys.tasktypes.base.block import BundleBlock
from surveys.tasktypes.base.table_block import TableBlock
from surveys.tokens import new_token


def add(project: Project, source: str | Path | IO[bytes]) -> StoredBundle:
    """For a bundle from outside: whatever can't be shown is refused now, not in a later study."""
    bundle = open_bundle(source)
    bundle.attached.require_as_listed()
    space = None
    if bundle.manifest.uncertainty or bundle.manifest.concepts:
        space = bundle.manifest.space  # their tasks show only what a model takes
    if space and (space.type == "table" or not bundle.manifest.concepts):  # photos have any size
        bundle.unpack(pd.concat([bundle.items["content"], bundle.explanations["content"].dropna()]))
    return store(project, bundle)


def add_path(project: Project, path: Path, sheet: str | None = None) -> StoredBundle:
    """A bundle or a plain table, which is named for its file or folder."""
    if is_bundle(path):
        return add(project, path)
    with imported(path, path.absolute().name, sheet) as bundle:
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
        aids=list(bundle.manifest.aids),
    )
    if bundle.manifest.table and not stored.pk:
        stored.columns = [column.model_dump() for column in summarise(bundle)]
    with ExitStack() as stack:
        if not (stored.pk and is_whole(stored)):
            name = f"bundles/{bundle.id}-{new_token()}.zip"
            disk.require_room(disk.temporary_folder(), bundle.size)
            zipped = stack.enter_context(tempfile.TemporaryFile())
            bundle.write_zip(zipped)
            stored.file = stack.enter_context(provisional(name, File(zipped)))
        with transaction.atomic():
            Project.objects.select_for_update(no_key=True).get(pk=project.pk)
            stored.pk = known.values_list("pk", flat=True).first()  # it may have just arrived
            stored.save()
            yield stored


def is_whole(stored: StoredBundle) -> bool:
    try:
        with reading(str(stored.file.name)) as file:
            bundle = open_bundle(file)
            bundle.attached.require_whole()
            return bundle.id == stored.digest
    except InputError:
        return False


def key_in_cache(stored: StoredBundle) -> str:
    """A table goes on reading from its file, which is replaced if it was damaged."""
    return str(stored.file.name) if stored.is_table else stored.digest


@cached(LRUCache(maxsize=8), key=key_in_cache, lock=threading.Lock())
def opened(stored: StoredBundle) -> Bundle:
    """A bundle is named by its content, so a cached copy is never stale."""
    with ExitStack() as stack:
        bundle = open_bundle(stack.enter_context(reading(str(stored.file.name))))
        if bundle.attached.files:  # they are read from the zip for as long as anything needs them
            weakref.finalize(bundle.attached, stack.pop_all().close)
        return bundle


def referred_to(project: Project, reference: str) -> Bundle:
    return opened(references.find(project, reference))


def of_block(project: Project, listed: list[str], block: BundleBlock) -> Bundle:
    """As the block reads it. `listed` is all that any variant lists."""
    bundle = referred_to(project, block.bundle)
    if isinstance(block, TableBlock):
        return read_as(bundle, block.reading(listed))
    if bundle.manifest.table and not block.takes_tables:
        raise InputError(f"{bundle.manifest.name!r} is a plain table, which this task can't use.")
    return bundle
