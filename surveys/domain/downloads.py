"""The files that can be made of a study, by name."""

from typing import IO

from explainers.common.errors import InputError
from surveys import domain
from surveys.domain.snapshots import snapshot
from surveys.models import Study

WITH_IDS = ("long", "wide", "events")


def write(study: Study, name: str, file: IO[bytes], who: str, ids: bool = False) -> None:
    """Writes the download called `name`, such as long.csv, report.html or groups.pdf."""
    with snapshot():
        write_file(Study.objects.get(pk=study.pk), name, file, ids)
    if ids and name.partition(".")[0] in WITH_IDS:
        domain.studies.log(study, who, f"Exported {name} with recruiters' ids")


def write_file(study: Study, name: str, file: IO[bytes], ids: bool) -> None:
    what, _, form = name.partition(".")
    if what in (*WITH_IDS, "codebook"):
        domain.tables.Tables(study, ids).write(file, what, form)
    elif what == "stimuli":
        domain.stimuli.write(study, file, form)
    elif name == "package.zip":
        domain.package.write(study, file)
    elif content := domain.results.file_of(study, what, form):
        file.write(content)
    else:
        raise InputError(f"This study has no download {name!r}.")
