"""Where state lives, and how an empty home sets itself up."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock

from explainers.common.errors import InputError

PACKAGE = Path(__file__).parent
# A wheel carries templates/ and examples/ inside this package; a checkout has them beside it.
SHIPPED = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent


def named_home() -> Path:
    given = os.environ.get("STUDYPLATFORM_HOME") or platformdirs.user_data_dir("studyplatform")
    return Path(given).expanduser().resolve()


def home() -> Path:
    path = named_home()
    path.mkdir(0o700, parents=True, exist_ok=True)
    return path


def broker_file() -> Path:
    return home() / "broker.sqlite3"


def kept_secret(name: str, size: int) -> str:
    """A random value, made once and kept in a file that only this user can read."""
    path = home() / name
    with FileLock(home() / ".secrets.lock"):
        path.touch(0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(size))
        return path.read_text().strip()


def load_django() -> None:
    import django  # commands without a database, such as `explain`, never pay for it

    os.environ["DJANGO_SETTINGS_MODULE"] = "studyplatform.settings"
    django.setup()


def prepare() -> None:
    """Loads Django and brings the database up to date."""
    load_django()
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with FileLock(home() / ".migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)


def is_installed() -> bool:
    """Finds out without making anything, unless all that is stored lives on other machines."""
    if not os.environ.get("DATABASE_URL"):
        present = any(named_home().glob("*.sqlite3*"))
    else:
        present = named_home().is_dir() or bool(os.environ.get("S3_BUCKET"))
    if not present:
        return False
    load_django()
    from django.db import connection

    return "surveys_study" in connection.introspection.table_names()


def prepare_existing() -> None:
    """For commands that have nothing to do in an empty home, where a typo is the likely cause."""
    if not is_installed():
        raise InputError(nothing_installed())
    prepare()


def nothing_installed() -> str:
    settings = "STUDYPLATFORM_HOME"
    if os.environ.get("DATABASE_URL"):
        settings += " and DATABASE_URL"
    return f"There is no installation at {named_home()}. Check {settings}."
