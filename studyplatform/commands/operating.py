"""Commands that look after an installation."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from studyplatform.commands.output import PATH, json_option, report, tell
from studyplatform.home import load_django, named_home, prepare, prepare_existing

if TYPE_CHECKING:
    from surveys.domain.backup import Contents


def report_contents(contents: "Contents", as_json: bool, sentence: str) -> None:
    """`sentence` has a place for the counts."""
    troubles = {
        "These files are missing or damaged, and the backup doesn't have them:": contents.missing,
        "These files are missing or damaged. The backup keeps an old copy:": contents.carried_over,
    }
    for heading, files in troubles.items():
        if files:
            tell([heading, *(f"  {name}: {what}" for name, what in files.items())])
    counts = (
        f"{contents.rows['surveys.Study']:,} studies, {contents.rows['surveys.Answer']:,} answers "
        f"and {len(contents.files):,} files"
    )
    data = contents.rows | {"files": len(contents.files), "missing": list(contents.missing)}
    report(as_json, data, sentence.replace("{}", counts, 1))


@click.command()
@click.argument("file", type=PATH)
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Write the database and all files to one zip. Safe while the server runs."""
    prepare_existing()
    from surveys.domain.backup import backup as write_backup

    report_contents(write_backup(file), as_json, f"Wrote {{}} to {file}.")


@click.command()
@click.argument("file", type=PATH)
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Load a backup into an empty installation."""
    file.stat()  # a mistyped name must not leave an empty home behind
    prepare()
    from surveys.domain.backup import restore as load_backup

    report_contents(load_backup(file), as_json, "Restored {}.")


@click.command("forget-ids")
def forget_ids() -> None:
    """Give up an identity key that is lost. Whoever took part can then join again."""
    prepare_existing()
    from surveys.domain.taking import identities

    identities.forget()
    tell(["The next participant with an id gets a new key."])


def load_without_home() -> None:
    """Settings can be checked before there is an installation, and that doesn't make one."""
    if not named_home().exists():
        stand_in = click.get_current_context().with_resource(tempfile.TemporaryDirectory())
        os.environ["STUDYPLATFORM_HOME"] = stand_in
    load_django()


def django_command(name: str, set_up: Callable[[], None], text: str = "") -> click.Command:
    @click.command(
        name,
        help=text,
        hidden=not text,
        add_help_option=False,
        context_settings={"ignore_unknown_options": True},
    )
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def run(arguments: tuple[str, ...]) -> None:
        from django.core.management import execute_from_command_line

        set_up()
        execute_from_command_line(["studyplatform", name, *arguments])

    return run


DJANGO = [
    django_command("createsuperuser", prepare, "Make an account that may do everything."),
    django_command("changepassword", prepare_existing, "Set an account's password."),
    django_command(
        "check", load_without_home, "Check the settings; add --deploy before going public."
    ),
    django_command("migrate", load_django),
    django_command("makemigrations", load_django),
    django_command("shell", prepare),
]
