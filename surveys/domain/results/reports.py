"""A study's report, and the files made from it."""

import pandas as pd

from analysis.reporting.plots import plots
from analysis.reporting.report import FORMS, Report
from analysis.tables.dataset import dataset_from
from explainers.common.figures import drawn
from explainers.common.progress import Progress, silent
from surveys.domain.results.tables import Tables
from surveys.models import Study
from surveys.snapshots import snapshot

CHANGED = "The design changed after opening. Variants are compared within each version."


@snapshot()
def report(study: Study, progress: Progress = silent) -> Report:
    study = Study.objects.get(pk=study.pk)  # as it is at the moment of the answers
    tables = Tables(study, progress=progress)
    people = []
    scored = []
    for piece in tables.pieces():
        people.append(piece.people)
        scored.append(tables.long(piece))
    answers = pd.concat(scored)
    answers["variant"] = pd.Categorical(answers["variant"], tables.columns.variants)
    remarks = (CHANGED,) if len(tables.surveys) > 1 else ()
    early = None if study.simulated else {"started": study.visits, "declined": study.declined}
    return Report(
        dataset_from(answers, tables.columns.protocol, decimal="."),
        pd.concat(people),
        study.title,
        remarks,
        early,
    )


def file_of(study: Study, what: str, form: str, progress: Progress) -> bytes | None:
    """The report or one of its plots, if it exists in that form."""
    if what == "report" and form in FORMS:
        return FORMS[form](report(study, progress)).encode()
    if form not in ("svg", "pdf"):
        return None
    plot = plots(report(study, progress)).get(what)
    return drawn(plot, form) if plot else None
