"""From data to a bundle: uploads, jobs and model cards."""

import shutil
from typing import Any

from django import forms
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from explainers.data.builtin import NAMES
from surveys import domain
from surveys.access import Request, logged_in, member
from surveys.models import Job, Role, StoredBundle, Upload
from surveys.receipts import repeatable
from surveys.storage import reading
from surveys.studyfile.wording import Wording
from surveys.views.forms import Form
from surveys.views.shared import choose_project, download, paged, posted

PRESETS = [
    ("quick", "quick: for a laptop"),
    ("paper", "paper: published sizes"),
]
TYPES = ["number", "category", "ignore"]


class DataForm(Form):
    file = forms.FileField(
        label="Data file", help_text="CSV, Excel or Parquet, or a zip of images."
    )
    sheet = forms.CharField(
        required=False, max_length=200, help_text="Only for a workbook with several tables."
    )


class BundleForm(Form):
    file = forms.FileField(label="Bundle", help_text="A bundle's folder, as a zip.")


class BuiltinForm(Form):
    dataset = forms.ChoiceField(
        choices=[(name, name) for names in NAMES.values() for name in names], label="Dataset"
    )
    preset = forms.ChoiceField(choices=PRESETS)
    seed = forms.IntegerField(initial=0, min_value=0)


class TrainForm(Form):
    command = forms.ChoiceField(
        label="Model",
        choices=[
            ("explain", "Bayesian network"),
            ("concepts", "Concept model"),
        ],
    )
    about = forms.CharField(
        required=False,
        max_length=500,
        label="What the model does",
        help_text="One plain sentence for participants.",
    )
    noun = forms.CharField(
        required=False,
        max_length=50,
        label="What one item is called",
        help_text="Such as Person or House.",
    )
    preset = forms.ChoiceField(choices=PRESETS)
    seed = forms.IntegerField(initial=0, min_value=0)


@logged_in
def models(request: Request) -> HttpResponse:
    mine = domain.accounts.projects_of(request.user)
    jobs = list(
        Job.objects.filter(project__in=mine)
        .exclude(status=Job.Status.DONE)
        .select_related("project")[:50]
    )
    page = {
        "jobs": jobs,
        "pending": any(job.pending for job in jobs),
        "page": paged(
            request, StoredBundle.objects.filter(project__in=mine).select_related("project")
        ),
        "uploads": Upload.objects.filter(
            project__in=domain.accounts.projects_of(request.user, Role.EDITOR)
        ).defer("columns")[:20],
    }
    return render(request, "workbench/models.html", page)


def start_builtin(data: dict[str, Any]) -> Job:
    command = next(command for command, names in NAMES.items() if data["dataset"] in names)
    recipe = {"seed": data["seed"]} | ({"preset": data["preset"]} if command == "explain" else {})
    return domain.jobs.start(data["project"], command, data["dataset"], recipe)


@logged_in
def new_model(request: Request) -> HttpResponse:
    ways = {
        "data": (
            DataForm,
            lambda data: domain.uploads.add(data["project"], data["file"], data["sheet"] or None),
        ),
        "builtin": (BuiltinForm, start_builtin),
        "bundle": (BundleForm, lambda data: domain.bundles.add(data["project"], data["file"])),
    }
    page: dict[str, Any] = {
        "projects": domain.accounts.projects_of(request.user, Role.EDITOR).exists()
    }
    for name, (kind, act) in ways.items():
        page[name] = form = kind(
            sent := posted(request, name), request.FILES if sent else None, prefix=name
        )
        choose_project(form, request)
        if done := form.then(lambda data, act=act: redirect(act(data))):  # type: ignore[misc]
            return done
    repeatable(request)  # the disk may have room next time
    return render(request, "workbench/new_model.html", page)


@member(Role.EDITOR)
def upload(request: Request, upload: Upload) -> HttpResponse:
    form = TrainForm(request.POST or None)
    choices = [("", "Choose a column")] + [(c["name"], c["name"]) for c in upload.columns]
    form.fields = {
        "target": forms.ChoiceField(choices=choices, label="Column to predict")
        if upload.columns
        else forms.CharField(
            required=False, label="Column to predict", help_text="Only for a zip with a labels.csv."
        )
    } | form.fields
    keys = ["type", "label", "unit", "min", "max", "fixed", "attribute"]
    columns = [
        column
        | ({key: request.POST.get(f"{key}{i}", "").strip() for key in keys} if request.POST else {})
        for i, column in enumerate(upload.columns)
    ]

    def start(data: dict[str, Any]) -> HttpResponse:
        command, recipe = (
            data["command"],
            {key: value for key, value in data.items() if value != "" and key != "command"},
        )
        recipe["columns"] = {
            c["name"]: {key: c[key] for key in keys[:-1] if c[key]} for c in columns
        }
        recipe |= {"sheet": upload.sheet} if upload.sheet else {}
        if command == "concepts":
            recipe["attributes"] = [column["name"] for column in columns if column["attribute"]]
            del recipe["preset"]
        return redirect(domain.jobs.start(upload.project, command, upload, recipe))

    page = {"upload": upload, "form": form, "columns": columns, "types": TYPES}
    return form.then(start) or render(request, "workbench/upload.html", page)


@member(Role.ANALYST)
def job(request: Request, job: Job) -> HttpResponse:
    if request.method == "POST":
        (domain.jobs.cancel if posted(request, "cancel") else domain.jobs.retry)(job)
        return redirect(job)
    idle = (
        job.status == Job.Status.QUEUED
        and not Job.objects.filter(status=Job.Status.RUNNING).exists()
    )
    return render(
        request,
        "workbench/job.html",
        {"job": job, "idle": idle, "silent": domain.jobs.is_silent(job)},
    )


@member(Role.ANALYST)
def card(request: Request, bundle: StoredBundle) -> HttpResponse:
    page = {
        "bundle": bundle,
        "manifest": domain.bundles.opened(bundle).manifest,
        "words": Wording(),
    }
    return render(
        request, "workbench/card.html", page | {"card": domain.cards.card(str(bundle.file.name))}
    )


@member(Role.ANALYST)
def card_plot(request: Request, bundle: StoredBundle, name: str) -> HttpResponse:
    if name not in domain.cards.card(str(bundle.file.name)).plots:
        raise Http404
    return HttpResponse(domain.cards.plot(str(bundle.file.name), name), "image/svg+xml")


@member(Role.EDITOR)
def bundle_zip(request: Request, bundle: StoredBundle) -> HttpResponseBase:
    with reading(str(bundle.file.name)) as stored:
        return download(
            f"bundle-{bundle.digest[:12]}.zip", lambda file: shutil.copyfileobj(stored, file)
        )
