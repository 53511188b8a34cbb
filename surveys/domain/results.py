"""A study's report, and the files made from it."""

import pandas as pd

from analysis.reporting import render
from analysis.reporting.plots import plots
from analysis.reporting.report import FORMS, Report
from analysis.tables.answers import tidy
from explainers.common.figures import drawn
from surveys.domain.snapshots import snapshot
from surveys.domain.tables import Tables
from surveys.models import Study

CHANGED = "The design changed after opening. Variants are compared within each version."


@snapshot()
def report(study: Study) -> Report:
    study = Study.objects.get(pk=study.pk)  # as it is at the moment of the answers
    tables = Tables(study)
    pieces = [(people, tables.long(people, answers)) for people, answers in tables.pieces()]
    people, answers = (pd.concat(part) for part in zip(*pieces, strict=True))
    answers["variant"] = pd.Categorical(answers["variant"], tables.variants)
    remarks = (CHANGED,) if len(tables.surveys) > 1 else ()
    early = None if study.simulated else {"started": study.visits, "declined": study.declined}
    return Report(tidy(answers), people, study.title, remarks, early)


def page(study: Study) -> tuple[str, list[str]]:
    """The report as HTML, and the names of its plots."""
    found = report(study)
    return render.fragment(found), list(plots(found))


def file_of(study: Study, what: str, form: str) -> bytes | None:
    """The report or one of its plots, if it exists in that form."""
    if what == "report" and form in FORMS:
        return FORMS[form](report(study)).encode()
    if form in ("svg", "pdf") and what in (available := plots(report(study))):
        return drawn(available[what], form)
    return None
