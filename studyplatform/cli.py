"""The command line. Each command imports what it needs when it runs, so that --help is instant."""

import atexit
import gc
from typing import Any

import click

from explainers.common.errors import InputError
from studyplatform.commands import analysis, demo, models, operating, serving, study


def with_flag(error: InputError, command: click.Command) -> str:
    for parameter in command.params:
        if parameter.name == error.option:
            flags = " or ".join([*parameter.opts, *parameter.secondary_opts])
            return f"{str(error).removesuffix('.')} with {flags}."
    return str(error)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except InputError as error:
            command = self.commands[str(ctx.invoked_subcommand)]
            raise click.ClickException(with_flag(error, command)) from error
        except OSError as error:
            raise click.ClickException(str(error)) from error
        except Exception as error:
            from django.db import OperationalError

            if isinstance(error, OperationalError):
                raise click.ClickException(f"The database can't be used: {error}") from error
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="studyplatform")
def main() -> None:
    """Measure whether explanations of a model help people."""
    # Nearly all objects belong to the libraries and are never garbage. Searching them while they
    # load, and again on the way out, would take a quarter of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


for command in [
    demo.demo,
    study.study,
    models.explain,
    models.concepts,
    models.replicate,
    analysis.analyze,
    analysis.power,
    analysis.plan_ranking,
    serving.serve,
    serving.worker,
    operating.backup,
    operating.restore,
    operating.forget_ids,
    *operating.DJANGO,
]:
    main.add_command(command)
