"""How commands talk: results on standard output, everything else on standard error."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from explainers.common.progress import Progress

PATH = click.Path(path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")


def report(as_json: bool, data: object, text: str) -> None:
    click.echo(json.dumps(data, indent=1, allow_nan=False) if as_json else text)


def tell(lines: Sequence[str]) -> None:
    click.echo("\n".join(lines), err=True)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(len(row[i]) for row in [header, *rows]) for i in range(len(header))]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    from rich import console, progress

    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    bars = progress.Progress(
        *columns,
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
    )
    tasks: dict[str, progress.TaskID] = {}

    def advance(stage: str, done: float) -> None:
        if stage not in tasks:
            bars.start()
            for earlier in tasks.values():
                bars.update(earlier, completed=1)
            tasks[stage] = bars.add_task(stage, total=1)
        bars.update(tasks[stage], completed=done)

    try:
        yield advance
    finally:
        if tasks:
            bars.stop()
