"""The files that can be made of a study, by name."""

from typing import IO

from explainers.common.errors import InputError
from explainers.common.progress import Progress, silent
from surveys.domain.design import drawing, preregistration
from surveys.domain.results import outputs, package, quality, reports, stimuli
from surveys.domain.results.tables import LAYOUTS, Tables
from surveys.models import Study
from surveys.snapshots import snapshot


def write(
    study: Study, name: str, file: IO[bytes], ids: bool = False, progress: Progress = silent
) -> None:
    """Writes the download called `name`, such as long.csv, report.html or groups.pdf."""
    what, _, form = name.partition(".")
    if what == "stimuli" and not study.current_id:
        drawing.of_draft(study)  # whoever has seen these items must find them again
    if name == "preregistration.md":
        file.write(preregistration.of_study(study).encode())
        return
    with snapshot():
        study = Study.objects.get(pk=study.pk)
        if what in LAYOUTS:
            Tables(study, ids, progress).write(file, what, form)
        elif what in quality.TABLES:
            quality.write(Tables(study, progress=progress), what, file, form)
        elif what == "outputs":
            outputs.write(Tables(study), file, form)
        elif name == "preferences.jsonl":
            outputs.write_preferences(Tables(study, progress=progress), file)
        elif what == "stimuli":
            stimuli.write(study, file, form)
        elif name == "package.zip":
            package.write(study, file, progress)
        elif content := reports.file_of(study, what, form, progress):
            file.write(content)
        else:
            raise InputError(f"This study has no download {name!r}.")
