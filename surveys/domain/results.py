"""A study's report, and the files made from it."""

from typing import IO

import pandas as pd

from analysis import render
from analysis.answers import tidy
from analysis.plots import plots
from analysis.report import FORMS, Report
from explainers.errors import InputError, listing
from explainers.figures import drawn
from surveys import domain
from surveys.domain.tables import Tables
from surveys.models import Status, Study


def report(study: Study) -> Report:
    tables = Tables(study)
    pieces = [(people, tables.long(people, answers)) for people, answers in tables.pieces()]
    people, answers = (pd.concat(part) for part in zip(*pieces, strict=True))
    answers["variant"] = pd.Categorical(answers["variant"], tables.variants)
    remarks = []
    if not study.simulated and study.status == Status.CLOSED and tables.short_of_plan is not False:
        why = "before its planned size" if tables.short_of_plan else "with no size planned"
        remarks.append(
            f"The study was closed {why}. If the results decided when, its p-values are too small."
        )
    if len(tables.numbers) > 1:
        remarks.append(
            "The design changed after opening. Variants are compared within each version."
        )
    sizes = {
        str([cohort.places for cohort in survey.spec.cohorts.values()]) for survey in tables.surveys
    }
    if len(sizes) > 1:
        remarks.append(
            "The planned size was changed. If the results decided that, the p-values are too small."
        )
    early = None if study.simulated else {"started": study.visits, "declined": study.declined}
    return Report(tidy(answers), people, study.title, tuple(remarks), early)


def page(study: Study) -> tuple[str, list[str]]:
    """The report as HTML, and the names of its plots."""
    found = report(study)
    return render.fragment(found), list(plots(found))


def write(study: Study, name: str, file: IO[bytes], who: str, ids: bool = False) -> None:
    """Writes the download called `name`, such as long.csv, report.html or groups.pdf."""
    what, _, form = name.partition(".")
    if what in ("long", "wide", "events", "codebook"):
        Tables(study, ids).write(file, what, form)
        if ids:
            domain.studies.log(study, who, f"Exported {name} with recruiters' ids")
    elif name == "package.zip":
        domain.package.write(study, file)
    elif what == "report" and form in FORMS:
        file.write(FORMS[form](report(study)).encode())
    elif form in ("svg", "pdf") and what in (available := plots(report(study))):
        file.write(drawn(available[what], form))
    else:
        raise InputError(f"This study has no download {listing([name])}.")
