"""A study's report, and the files made from it."""

import pandas as pd

from analysis import render
from analysis.answers import tidy
from analysis.plots import plots
from analysis.report import FORMS, Report
from explainers.figures import drawn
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


def file_of(study: Study, what: str, form: str) -> bytes | None:
    """The report or one of its plots, if it exists in that form."""
    if what == "report" and form in FORMS:
        return FORMS[form](report(study)).encode()
    if form in ("svg", "pdf") and what in (available := plots(report(study))):
        return drawn(available[what], form)
    return None
