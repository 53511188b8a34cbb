"""Results, downloads and planning."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from pydantic import BaseModel

from analysis.assumptions import Assumptions
from analysis.ranking_assumptions import RankingAssumptions
from explainers.common.errors import validated
from surveys.access import Request, logged_in, member, require
from surveys.domain.audit import log_download
from surveys.domain.jobs import kinds
from surveys.domain.jobs.fetching import Result
from surveys.domain.taking.survey import opened_specs
from surveys.models import Role, Study
from surveys.views.shared import download
from surveys.views.waiting import address_for, page_around, when_ready
from surveys.views.workbench.forms import SchemaForm, in_words

FORMS = ["csv", "xlsx", "parquet"]
TABLES = {
    "long": "One row for each scored answer",
    "wide": "One row for each participant",
    "events": "Everything entered",
}


@member(Role.ANALYST)
def results(request: Request, study: Study) -> HttpResponseBase:
    if not study.participants.filter(test=False).exists():
        return render(request, "workbench/results.html", {"study": study})

    def respond(report: Result) -> HttpResponseBase:
        page = {"study": study, "figures": report.outcome.plots, "forms": FORMS, "tables": TABLES}
        return page_around(request, "workbench/results.html", page | further_files(study), report)

    return when_ready(request, kinds.ResultsPage(), study, respond)


def further_files(study: Study) -> dict[str, object]:
    specs = opened_specs(study).values()
    tables = {"flags": "One row for each flag, with its evidence"}
    if any(spec.record for spec in specs):
        tables["pages"] = "One row for each page that a browser reported on"
    if any(spec.shares_out for spec in specs):
        tables["outputs"] = "One row for each output that is judged"
    has_winners = any("winner" in block.exports for spec in specs for block in spec.blocks)
    only_judges = all(spec.only_judges for spec in specs)
    return {"further_tables": tables, "has_preferences": has_winners, "only_judges": only_judges}


@member(Role.ANALYST)
def export(request: Request, study: Study, name: str) -> HttpResponseBase:
    ids = "ids" in request.GET
    if ids:
        require(request.user, study, Role.OWNER)

    def respond(result: Result) -> HttpResponseBase:
        if "job" in request.GET and "fetch" not in request.GET:
            result.file.close()
            return ready_page(request, study, name, f"{address_for(request, result.job)}&fetch")
        log_download(study, request.user.username, name, ids)
        return download(f"{study.slug}-{name}", result.file)

    return when_ready(request, kinds.Download(name=name, ids=ids), study, respond)


def ready_page(request: Request, study: Study, name: str, address: str) -> HttpResponse:
    """A download leaves the browser on the page that it came from, which showed the progress."""
    page = {"study": study, "name": name, "address": address}
    response = render(request, "workbench/ready.html", page)
    response.headers["Refresh"] = f"0; url={address}"
    return response


@member(Role.ANALYST)
def plan_from(request: Request, study: Study) -> HttpResponseBase:
    def respond(result: Result) -> HttpResponse:
        assumed = {name: value for name, value in result.json().items() if value is not None}
        messages.info(
            request,
            "These are the pilot's estimates for its first two variants or, with factors, the "
            "first factor's first two levels. Its effect is a noisy guess: better enter the "
            "smallest one that matters.",
        )
        return redirect(f"{reverse('power')}?{urlencode(assumed)}")

    return when_ready(request, kinds.Pilot(), study, respond)


@logged_in
def power(request: Request) -> HttpResponseBase:
    return planning_page(request, Assumptions, kinds.Power, "workbench/power.html")


@logged_in
def power_ranking(request: Request) -> HttpResponseBase:
    template = "workbench/power_ranking.html"
    return planning_page(request, RankingAssumptions, kinds.RankingPower, template)


def planning_page(
    request: Request, schema: type[BaseModel], kind: type[kinds.Reading], template: str
) -> HttpResponseBase:
    entered = schema().model_dump(exclude_none=True) | request.GET.dict()
    form = SchemaForm(schema, {}, entered if request.GET else None)
    for name in form.fields:
        if name.endswith("_sd"):
            form.fields[name].label = f"{in_words(name.removesuffix('_sd'))} SD"

    def simulate(_: dict[str, Any]) -> HttpResponseBase:
        fields = {"assumptions": validated(schema, form.entered()), "form": "html"}
        around = partial(page_around, request, template, {"form": form})
        return when_ready(request, kind.model_validate(fields), None, around)

    return form.then(simulate) or render(request, template, {"form": form})
