"""One zip with every row and every file, which restores onto SQLite or PostgreSQL.

It names the migrations that it was made under. Restoring migrates to those, loads the rows and
migrates on, so a backup opens in every later release.
"""

import itertools
import json
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps as current_apps
from django.apps.registry import Apps
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from explainers.errors import InputError
from explainers.files import replacing
from surveys.models import Project

FORMAT = 1
APPS = ["auth", "surveys"]
BATCH = 2_000


def saved_models(apps: Apps) -> list[type[models.Model]]:
    """Sessions are left out, so everyone logs in again."""
    return [apps.get_model("auth", "User"), *apps.get_app_config("surveys").get_models()]


@contextmanager
def snapshot() -> Iterator[None]:
    """One consistent view of the database, which doesn't hold up anyone who writes."""
    begin = {
        "sqlite": "BEGIN DEFERRED",
        "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    }
    with connection.cursor() as cursor:
        cursor.execute(begin[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def rows_of(model: type[models.Model]) -> Iterator[dict[str, Any]]:
    rows = model._default_manager.order_by("pk").values()
    page = list(rows[:BATCH])
    while page:
        yield from page
        page = list(rows.filter(pk__gt=page[-1]["id"])[:BATCH])


def backup(path: Path) -> dict[str, int]:
    """Stored files never change and precede their rows, so the snapshot covers them too."""
    graph, counts, files = MigrationExecutor(connection).loader.graph, {}, set()
    with (
        replacing(path, private=True) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with snapshot():
            for model in saved_models(current_apps):
                name, counts[model._meta.label] = f"rows/{model._meta.label}.jsonl", 0
                with archive.open(name, "w", force_zip64=True) as entry:
                    for row in rows_of(model):
                        entry.write(json.dumps(row, default=str).encode() + b"\n")
                        counts[model._meta.label] += 1
                        files |= {row["file"]} if "file" in row else set()
        for name in sorted(files):
            with (
                default_storage.open(name) as stored,
                archive.open(f"files/{name}", "w", force_zip64=True) as entry,
            ):
                shutil.copyfileobj(stored, entry)
        leaves = [node for node in graph.leaf_nodes() if node[0] in APPS]
        archive.writestr(
            "backup.json", json.dumps({"format": FORMAT, "migrations": leaves, "rows": counts})
        )
    return counts | {"files": len(files)}


def restore(path: Path) -> dict[str, int]:
    if Project.objects.exists() or User.objects.exists():
        raise InputError(
            "This installation isn't empty. Restore into a new STUDYPLATFORM_HOME or database."
        )
    try:
        with zipfile.ZipFile(path) as archive:
            if "backup.json" not in archive.namelist() or archive.testzip():
                raise zipfile.BadZipFile
            return load(archive)
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is not a backup, or is damaged.") from error


def load(archive: zipfile.ZipFile) -> dict[str, int]:
    manifest, executor = json.loads(archive.read("backup.json")), MigrationExecutor(connection)
    targets = [(app, name) for app, name in manifest["migrations"]]
    if manifest["format"] != FORMAT or any(
        target not in executor.loader.graph.nodes for target in targets
    ):
        raise InputError("The backup was made by a newer release. Upgrade first.")
    files = [name for name in archive.namelist() if name.startswith("files/")]
    for name in files:
        with archive.open(name) as entry:
            default_storage.delete(
                name.removeprefix("files/")
            )  # or the copy would get another name
            default_storage.save(name.removeprefix("files/"), File(entry))
    executor.migrate(targets)
    saved = saved_models(executor.loader.project_state(targets).apps)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in saved:
            with archive.open(f"rows/{model._meta.label}.jsonl") as entry:
                while lines := list(itertools.islice(entry, BATCH)):
                    model._default_manager.bulk_create(model(**json.loads(line)) for line in lines)
        for statement in connection.ops.sequence_reset_sql(no_style(), saved):
            cursor.execute(statement)
    call_command("migrate", verbosity=0)
    return dict(manifest["rows"]) | {"files": len(files)}
