"""The files that can be made of a study, by name."""

from typing import IO

from explainers.errors import InputError
from surveys import domain
from surveys.models import Study


def write(study: Study, name: str, file: IO[bytes], who: str, ids: bool = False) -> None:
    """Writes the download called `name`, such as long.csv, report.html or groups.pdf."""
    what, _, form = name.partition(".")
    if what in ("long", "wide", "events", "codebook"):
        domain.tables.Tables(study, ids).write(file, what, form)
        if ids:
            domain.studies.log(study, who, f"Exported {name} with recruiters' ids")
    elif what == "stimuli":
        domain.stimuli.write(study, file, form)
    elif name == "package.zip":
        domain.package.write(study, file)
    elif content := domain.results.file_of(study, what, form):
        file.write(content)
    else:
        raise InputError(f"This study has no download {name!r}.")
