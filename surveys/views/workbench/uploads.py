"""An upload's page: confirm its columns, and start training."""

from typing import Any

from django import forms
from django.http import HttpResponseBase, QueryDict
from django.shortcuts import redirect, render

from surveys.access import Request, member
from surveys.domain.jobs import training
from surveys.models import Role, Upload
from surveys.views.workbench.forms import Form

PRESETS = [
    ("quick", "quick: for a laptop"),
    ("paper", "paper: published sizes"),
]
TYPES = ["number", "category", "ignore"]
COLUMN_OPTIONS = ["type", "label", "unit", "min", "max", "fixed"]  # as in a recipe


class TrainForm(Form):
    target = forms.CharField(
        required=False, label="Column to predict", help_text="Only for a zip with a labels.csv."
    )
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


@member(Role.EDITOR)
def upload(request: Request, upload: Upload) -> HttpResponseBase:
    form = TrainForm(request.POST or None)
    if upload.columns:
        names = [(column["name"], column["name"]) for column in upload.columns]
        choices = [("", "Choose a column"), *names]
        form.fields["target"] = forms.ChoiceField(choices=choices, label="Column to predict")
    columns = entered_columns(upload, request.POST) if request.POST else upload.columns

    def start(data: dict[str, Any]) -> HttpResponseBase:
        recipe = recipe_of(upload, data, columns)
        return redirect(training.start(upload.project, data["command"], upload, recipe))

    page = {"upload": upload, "form": form, "columns": columns, "types": TYPES}
    return form.then(start) or render(request, "workbench/upload.html", page)


def entered_columns(upload: Upload, sent: QueryDict) -> list[dict[str, str]]:
    keys = [*COLUMN_OPTIONS, "attribute"]
    return [
        column | {key: str(sent.get(f"{key}{i}", "")).strip() for key in keys}
        for i, column in enumerate(upload.columns)
    ]


def recipe_of(
    upload: Upload, data: dict[str, Any], columns: list[dict[str, str]]
) -> dict[str, Any]:
    recipe = {key: value for key, value in data.items() if value != "" and key != "command"}
    recipe["columns"] = {
        column["name"]: {key: column[key] for key in COLUMN_OPTIONS if column[key]}
        for column in columns
    }
    if upload.sheet:
        recipe["sheet"] = upload.sheet
    if data["command"] == "concepts":
        recipe["attributes"] = [column["name"] for column in columns if column["attribute"]]
        del recipe["preset"]
    return recipe
