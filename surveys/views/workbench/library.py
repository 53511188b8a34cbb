"""A project's models: their list, adding one, and a model card."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from explainers.data.builtin import NAMES
from surveys.access import Request, logged_in, member
from surveys.domain.accounts import members
from surveys.domain.design import templates
from surveys.domain.jobs import kinds, training
from surveys.domain.library import receiving
from surveys.models import Job, Role, StoredBundle, Upload
from surveys.receipts import repeatable
from surveys.storage import reading
from surveys.views.shared import choose_project, download, paged, posted
from surveys.views.waiting import page_around, when_done, when_ready
from surveys.views.workbench.forms import Form
from surveys.views.workbench.uploads import PRESETS

Adding = Callable[[Request, dict[str, Any]], HttpResponse]


class DataForm(Form):
    file = forms.FileField(
        label="Data file", help_text="CSV, Excel, Parquet or JSON Lines, or a zip of images."
    )
    sheet = forms.CharField(
        required=False, max_length=200, help_text="Only for a workbook with several tables."
    )


class TableForm(DataForm):
    file = forms.FileField(
        label="Table",
        help_text="A row for each item, with your model's outputs: CSV, Excel, Parquet or JSON "
        "Lines, or a zip of one with its images.",
    )


class BundleForm(Form):
    file = forms.FileField(label="Bundle", help_text="A bundle's folder, as a zip.")


class BuiltinForm(Form):
    dataset = forms.ChoiceField(
        choices=[(name, name) for names in NAMES.values() for name in names], label="Dataset"
    )
    preset = forms.ChoiceField(choices=PRESETS)
    seed = forms.IntegerField(initial=0, min_value=0)


@logged_in
def models(request: Request) -> HttpResponse:
    readable = members.projects_of(request.user)
    editable = members.projects_of(request.user, Role.EDITOR)
    unfinished = training.trainings().filter(project__in=readable).exclude(status=Job.Status.DONE)
    jobs = list(unfinished.select_related("project")[:50])
    bundles = StoredBundle.objects.filter(project__in=readable).select_related("project")
    page = {
        "jobs": jobs,
        "pending": any(job.pending for job in jobs),
        "page": paged(request, bundles),
        "uploads": Upload.objects.filter(project__in=editable).defer("columns")[:20],
    }
    return render(request, "workbench/models.html", page)


def add_data(request: Request, data: dict[str, Any]) -> HttpResponse:
    job = receiving.receive_data(
        data["project"], data["file"], request.user.username, data["sheet"]
    )
    return when_done(request, job)


def add_table(request: Request, data: dict[str, Any]) -> HttpResponse:
    job = receiving.receive_table(
        data["project"], data["file"], request.user.username, data["sheet"]
    )
    return when_done(request, job)


def add_bundle(request: Request, data: dict[str, Any]) -> HttpResponse:
    job = receiving.receive_bundle(data["project"], data["file"], request.user.username)
    return when_done(request, job)


def start_builtin(request: Request, data: dict[str, Any]) -> HttpResponse:
    command = next(command for command, names in NAMES.items() if data["dataset"] in names)
    recipe = {"seed": data["seed"]}
    if command == "explain":
        recipe["preset"] = data["preset"]
    return redirect(training.start(data["project"], command, data["dataset"], recipe))


WAYS: dict[str, tuple[type[Form], Adding]] = {
    "table": (TableForm, add_table),
    "data": (DataForm, add_data),
    "builtin": (BuiltinForm, start_builtin),
    "bundle": (BundleForm, add_bundle),
}


def sent_form(request: Request, way: str) -> Form:
    sent = posted(request, way)
    form = WAYS[way][0](sent, request.FILES if sent else None, prefix=way)
    choose_project(form, request)
    return form


@logged_in
def new_model(request: Request) -> HttpResponseBase:
    page: dict[str, Any] = {"projects": members.projects_of(request.user, Role.EDITOR).exists()}
    for name, (_, add) in WAYS.items():
        form = sent_form(request, name)
        if response := form.then(partial(add, request)):
            return response
        page[name] = form
    repeatable(request)  # the disk may have room next time
    return render(request, "workbench/new_model.html", page)


@member(Role.ANALYST)
def card(request: Request, bundle: StoredBundle) -> HttpResponseBase:
    page = {"bundle": bundle, "templates": templates.suited_to(bundle)}
    around = partial(page_around, request, "workbench/card.html", page)
    return when_ready(request, kinds.Card(bundle=bundle.pk, form="html"), bundle.project, around)


@member(Role.EDITOR)
def bundle_zip(request: Request, bundle: StoredBundle) -> HttpResponseBase:
    return download(f"bundle-{bundle.digest[:12]}.zip", reading(str(bundle.file.name)))
