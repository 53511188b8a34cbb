"""Results, downloads and planning."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode

from analysis.plan import Assumptions
from explainers.common.errors import validated
from surveys import domain
from surveys.access import Request, logged_in, member, require
from surveys.models import Role, Study
from surveys.views.forms import SchemaForm
from surveys.views.shared import download


@member(Role.ANALYST)
def results(request: Request, study: Study) -> HttpResponse:
    body, figures = (
        domain.results.page(study) if study.participants.filter(test=False).exists() else ("", [])
    )
    page = {"study": study, "body": body, "figures": figures, "forms": ["csv", "xlsx", "parquet"]}
    tables = {
        "long": "One row for each scored answer",
        "wide": "One row for each participant",
        "events": "Everything entered",
    }
    return render(request, "workbench/results.html", page | {"tables": tables})


@member(Role.ANALYST)
def export(request: Request, study: Study, name: str) -> HttpResponseBase:
    if ids := "ids" in request.GET:
        require(request.user, study, Role.OWNER)
    return download(
        f"{study.slug}-{name}",
        lambda file: domain.downloads.write(study, name, file, request.user.username, ids),
    )


@member(Role.ANALYST)
def plan_from(request: Request, study: Study) -> HttpResponse:
    assumed = domain.planning.from_pilot(study)
    messages.info(
        request,
        "These are the pilot's estimates. Its effect is a noisy guess: better enter the smallest "
        "one that matters.",
    )
    return redirect(f"{reverse('power')}?{urlencode(assumed.model_dump(exclude_none=True))}")


@logged_in
def power(request: Request) -> HttpResponse:
    form: SchemaForm = SchemaForm(
        Assumptions,
        {},
        Assumptions().model_dump(exclude_none=True) | request.GET.dict() if request.GET else None,
    )
    for name in ["participant_sd", "item_sd", "effect_sd"]:
        form.fields[name].label = f"{name.split('_')[0].capitalize()} SD"

    def simulate(data: dict[str, forms.Field]) -> HttpResponse:
        assumed = validated(Assumptions, form.entered())
        curves = domain.planning.curves(assumed)
        header, rows = curves.tabulated()
        page = {
            "form": form,
            "curves": curves,
            "header": header,
            "rows": rows,
            "plot": domain.planning.plot(assumed),
        }
        return render(request, "workbench/power.html", page)

    return form.then(simulate) or render(request, "workbench/power.html", {"form": form})
