"""One zip with every row and every file, which restores onto SQLite or PostgreSQL.

It names the migrations that it was made under. Restoring migrates to those, loads the rows and
migrates on, so a backup opens in every later release.
"""

import itertools
import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.apps import apps as current_apps
from django.apps.registry import Apps
from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from pydantic import BaseModel

from explainers.common.errors import InputError, listing
from explainers.common.files import replacing
from surveys import disk, pictures
from surveys.domain.taking import identities
from surveys.models import IdentityKey, Job, Project, StoredBundle, Study, Upload, Version
from surveys.snapshots import snapshot
from surveys.storage import provisional

FORMAT = 1
APPS = ["auth", "surveys"]
UNSAVED = ["Receipt", "Scrub"]
BATCH = 2_000
# What a damaged zip raises as it is read, and what damaged rows raise as they are loaded.
UNREADABLE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, OSError, RuntimeError)
UNLOADABLE = (KeyError, ValueError, TypeError, ValidationError, SuspiciousFileOperation)


class Manifest(BaseModel):
    format: int
    migrations: list[tuple[str, str]]
    rows: dict[str, int]
    missing: dict[str, str] = {}


@dataclass(frozen=True)
class Contents:
    rows: dict[str, int]  # by model
    files: list[str]
    missing: dict[str, str]  # each file that was lost before the backup, and what it held
    carried_over: dict[str, str] = field(default_factory=dict)  # lost, but in the backup before


def saved_models(apps: Apps) -> list[type[models.Model]]:
    """Sessions are left out, so everyone logs in again."""
    ours = apps.get_app_config("surveys").get_models()
    saved = [model for model in ours if model.__name__ not in UNSAVED]
    return [apps.get_model("auth", "User"), *saved]


def is_empty() -> bool:
    return not (Project.objects.exists() or User.objects.exists())


def backup(path: Path) -> Contents:
    """Stored files never change and precede their rows, so the snapshot covers them too."""
    if path.exists() and (is_empty() or is_from_another_installation(path)):
        raise InputError(
            f"This installation is empty, or has none of the studies in {path}, so its backup "
            "doesn't replace that file. Check STUDYPLATFORM_HOME, or name another file."
        )
    migrations = latest_migrations()
    with (
        replacing(path, private=True) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with snapshot():
            rows = {}
            for model in saved_models(current_apps):
                rows[model._meta.label] = save_rows(model, archive, path)
            wanted = stored_files()
        missing = {}
        carried_over = {}
        for name, description in wanted.items():
            if is_sound(name):
                save_file(name, archive, path)
            elif holds(path, f"files/{name}"):
                carry_over(name, archive, path)
                carried_over[name] = description
            else:
                missing[name] = description
        manifest = Manifest(format=FORMAT, migrations=migrations, rows=rows, missing=missing)
        archive.writestr("backup.json", manifest.model_dump_json())
    files = [name for name in wanted if name not in missing]
    return Contents(rows, files, missing, carried_over)


def latest_migrations() -> list[tuple[str, str]]:
    leaves = MigrationExecutor(connection).loader.graph.leaf_nodes()
    return [(app, name) for app, name in leaves if app in APPS]


def is_from_another_installation(path: Path) -> bool:
    with suppress(*UNREADABLE), ZipFile(path) as earlier:
        with earlier.open("rows/surveys.Study.jsonl") as entry:
            secrets = {json.loads(line)["secret"] for line in entry}
        return bool(secrets) and secrets.isdisjoint(Study.objects.values_list("secret", flat=True))
    return False


def pages_of(model: type[models.Model]) -> Iterator[list[dict[str, Any]]]:
    rows = model._default_manager.order_by("pk").values()
    if model is Job:  # reports and exports can be made again
        rows = rows.filter(queue=Job.Queue.GPU)
    page = list(rows[:BATCH])
    while page:
        yield page
        page = list(rows.filter(pk__gt=page[-1]["id"])[:BATCH])


def save_rows(model: type[models.Model], archive: ZipFile, path: Path) -> int:
    count = 0
    with archive.open(f"rows/{model._meta.label}.jsonl", "w", force_zip64=True) as entry:
        for page in pages_of(model):
            disk.require_room(path.parent, 0)
            entry.writelines(json.dumps(row, default=str).encode() + b"\n" for row in page)
            count += len(page)
    return count


def stored_files() -> dict[str, str]:
    """Each file's name, and what it holds."""
    files = {}
    for key in IdentityKey.objects.all():
        files[key.file] = "the key by which ids are recognised"
    for bundle in StoredBundle.objects.select_related("project"):
        files[str(bundle.file.name)] = f"the bundle {bundle.reference} of {bundle.project}"
    for upload in Upload.objects.select_related("project").defer("columns"):
        files[str(upload.file.name)] = f"the upload {upload.name} of {upload.project}"
    for slug, design in Version.objects.values_list("study__slug", "design").iterator(1):
        files |= dict.fromkeys(pictures.files_of(design), f"a picture of the study {slug}")
    return files


def save_file(name: str, archive: ZipFile, path: Path) -> None:
    with default_storage.open(name) as stored:
        disk.require_room(path.parent, stored.size)
        add_member(archive, f"files/{name}", stored)


def carry_over(name: str, archive: ZipFile, path: Path) -> None:
    """The backup that this one replaces may hold the last copy of a file."""
    member = f"files/{name}"
    with ZipFile(path) as earlier, earlier.open(member) as kept:
        disk.require_room(path.parent, earlier.getinfo(member).file_size)
        add_member(archive, member, kept)


def add_member(archive: ZipFile, member: str, source: IO[bytes]) -> None:
    with archive.open(member, "w", force_zip64=True) as entry:
        shutil.copyfileobj(source, entry)


def is_sound(name: str) -> bool:
    """Keys, bundles and pictures can be checked. An upload only has to be there, and not empty."""
    with suppress(*UNREADABLE), default_storage.open(name) as stored:
        if name.startswith("keys/"):
            return identities.is_intact(name, stored.read())
        if name.startswith("bundles/"):
            return ZipFile(stored).testzip() is None
        if name.startswith(pictures.FOLDER):
            return pictures.file_for(stored.read()) == name
        return bool(stored.read(1))
    return False


def holds(path: Path, member: str) -> bool:
    """Whether there is a zip with a sound copy of it."""
    with suppress(*UNREADABLE), ZipFile(path) as archive, archive.open(member) as entry:
        while entry.read(disk.MIB):
            pass
        return True
    return False


def restore(path: Path) -> Contents:
    """All or nothing: after a failure the installation is still empty."""
    if not is_empty():
        raise InputError(
            "This installation isn't empty. Restore into a new STUDYPLATFORM_HOME or database."
        )
    with path.open("rb") as file:
        try:
            archive = ZipFile(file)
            manifest = Manifest.model_validate_json(archive.read("backup.json"))
            damaged = archive.testzip()
            if damaged:
                raise BadZipFile(damaged)
        except UNREADABLE as error:
            raise InputError(f"{path} is not a backup, or is damaged.") from error
        try:
            return load(archive, manifest)
        except InputError:
            raise
        except (*UNLOADABLE, DataError, IntegrityError) as error:
            raise InputError(f"{path} is damaged, and nothing was restored: {error}") from error


def load(archive: ZipFile, manifest: Manifest) -> Contents:
    executor = MigrationExecutor(connection)
    known = executor.loader.graph.nodes
    if manifest.format != FORMAT or any(target not in known for target in manifest.migrations):
        raise InputError("The backup was made by a newer release. Upgrade first.")
    members = [name for name in archive.namelist() if name.startswith("files/")]
    files = [name.removeprefix("files/") for name in members]
    executor.migrate(manifest.migrations)
    try:
        with transaction.atomic():
            apps = executor.loader.project_state(manifest.migrations).apps
            load_rows(archive, manifest, apps)
            absent = named_files(apps) - {*files, *manifest.missing}
            if absent:
                raise ValueError(f"it lacks {listing(sorted(absent))}")
            load_files(archive, files)
    finally:
        call_command("migrate", verbosity=0)
    return Contents(manifest.rows, files, manifest.missing)


def load_rows(archive: ZipFile, manifest: Manifest, apps: Apps) -> None:
    saved = saved_models(apps)
    for model in saved:
        label = model._meta.label
        with archive.open(f"rows/{label}.jsonl") as entry:
            while lines := list(itertools.islice(entry, BATCH)):
                model._default_manager.bulk_create(model(**json.loads(line)) for line in lines)
        if model._default_manager.count() != manifest.rows[label]:
            raise ValueError(f"{label} should have {manifest.rows[label]:,} rows")
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), saved):
            cursor.execute(statement)


def named_files(apps: Apps) -> set[str]:
    names: set[str] = set()
    for model in saved_models(apps):
        if hasattr(model, "file"):
            names.update(model._default_manager.values_list("file", flat=True))
    for design in apps.get_model("surveys", "Version").objects.values_list("design").iterator(1):
        names.update(pictures.files_of(design))
    return names


def load_files(archive: ZipFile, files: list[str]) -> None:
    with ExitStack() as loaded:
        for name in files:
            default_storage.delete(name)  # or the copy would get another name
            with archive.open(f"files/{name}") as entry:
                content = File(entry)
                content.size = archive.getinfo(f"files/{name}").file_size
                loaded.enter_context(provisional(name, content))
