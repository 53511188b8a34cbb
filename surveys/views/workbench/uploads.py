"""An upload's page: confirm its columns, and start training."""

import re
from typing import Any

from django import forms
from django.http import HttpResponseBase, QueryDict
from django.shortcuts import redirect, render

from explainers.common.errors import InputError, validated
from explainers.data.options import Column
from surveys.access import Request, member
from surveys.domain.jobs import training
from surveys.models import Job, Role, Upload
from surveys.views.workbench.forms import Form

PRESETS = [
    ("quick", "quick: for a laptop"),
    ("paper", "paper: published sizes"),
]
TYPES = ["number", "date", "category", "ignore"]
CASES = {"": "automatic", "keep": "keep: a and A differ", "ignore": "ignore: a and A are one"}
DIRECTIONS = {"": "either way", "up": "only up", "down": "only down"}
# As in a recipe. The rare ones are folded away.
RARE_OPTIONS = [
    "missing",
    "case",
    "min",
    "max",
    "direction",
    "formula",
    "at_most",
    "may_fill",
    "may_erase",
    "independent",
]
COLUMN_OPTIONS = ["type", "label", "unit", "fixed", *RARE_OPTIONS]
WHERE = {  # on the page, the option that would settle a problem
    "decimal": "That is “Decimal mark”, below.",
    "day_first": "That is “Dates”, below.",
    "missing": "They go under its “More”, below.",
    "case": "That is under its “More”, below.",
    "ignore": "For that, set its type to ignore.",
}

Entries = dict[str, Any]  # a column's summary, with what was entered for it


class TrainForm(Form):
    target = forms.ChoiceField(label="Column to predict")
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
    decimal = forms.ChoiceField(
        required=False,
        label="Decimal mark",
        choices=[("", "As the file shows"), (".", "Point: 1,234.5"), (",", "Comma: 1.234,5")],
    )
    day_first = forms.ChoiceField(
        required=False,
        label="Dates",
        choices=[
            ("", "As the file shows"),
            ("True", "Day first: 31/12/2024"),
            ("False", "Month first: 12/31/2024"),
        ],
    )

    def fit(self, upload: Upload) -> None:
        """Leaves only the fields that this upload has a use for."""
        names = [(column["name"], column["name"]) for column in upload.columns]
        if names:
            self.fields["target"] = forms.ChoiceField(
                choices=[("", "Choose a column"), *names],
                required=not upload.command,
                label="Column to predict",
            )
            return
        del self.fields["decimal"], self.fields["day_first"], self.fields["target"]
        if not upload.command:  # it was stored before zips were read on arrival
            self.fields["target"] = forms.CharField(required=False, label="Column to predict")


@member(Role.EDITOR)
def upload(request: Request, upload: Upload) -> HttpResponseBase:
    earlier = earlier_job(upload, request.GET.get("job", ""))
    recipe = earlier.arguments if earlier else {}
    command = earlier.kind if earlier else upload.command
    form = TrainForm(request.POST or None, initial=recipe | {"command": command})
    form.fit(upload)
    columns = entered(upload, request.POST) if request.POST else as_in_recipe(upload, recipe)

    def start(data: dict[str, Any]) -> HttpResponseBase:
        if any(open_problem(column, data) for column in columns):
            raise InputError("Training hasn't started: settle the columns named below first.")
        recipe = recipe_of(upload, data, columns)
        return redirect(training.start(upload.project, data["command"], upload, recipe))

    response = form.then(start)
    options = request.POST or recipe
    page = {
        "upload": upload,
        "form": form,
        "failure": earlier.error if earlier and not request.POST else "",
        "columns": [
            column | {"is_open": is_open(column), "open_problem": open_problem(column, options)}
            for column in columns
        ],
        "types": TYPES,
        "directions": DIRECTIONS,
        "cases": CASES,
    }
    return response or render(request, "workbench/upload.html", page)


def earlier_job(upload: Upload, number: str) -> Job | None:
    """The training whose entries the page starts from: the one asked for, or the latest."""
    jobs = training.trainings().filter(upload=upload)
    is_number = number.isdecimal() and len(number) < 10
    return (jobs.filter(pk=number) if is_number else jobs).first()


def entered(upload: Upload, sent: QueryDict) -> list[Entries]:
    keys = [*COLUMN_OPTIONS, "attribute"]
    return [
        column | {key: str(sent.get(f"{key}{i}", "")).strip() for key in keys}
        for i, column in enumerate(upload.columns)
    ]


def as_in_recipe(upload: Upload, recipe: dict[str, Any]) -> list[Entries]:
    columns = []
    for column in upload.columns:
        options = recipe.get("columns", {}).get(column["name"], {})
        entries = {key: as_typed(value) for key, value in options.items() if value is not None}
        entries["attribute"] = column["name"] in recipe.get("attributes", [])
        columns.append(column | entries)
    return columns


def as_typed(value: object) -> object:
    if isinstance(value, list):
        return "; ".join(value)
    return repr(value).removesuffix(".0") if isinstance(value, float) else value


def is_open(column: Entries) -> bool:
    is_needed = column.get("option") in RARE_OPTIONS
    return bool(is_needed or any(column.get(key) for key in RARE_OPTIONS))


def open_problem(column: Entries, options: Any) -> str:
    """Unless something has been entered for it. `options` are the form's or a recipe's."""
    if not column.get("problem") or column["type"]:
        return ""
    option = column["option"]
    if column.get(option) or options.get(option) not in ("", None):
        return ""
    return f"{column['problem']} {WHERE.get(option, '')}".strip()


def recipe_of(upload: Upload, data: dict[str, Any], columns: list[Entries]) -> dict[str, Any]:
    recipe = {key: value for key, value in data.items() if value != "" and key != "command"}
    changes = map(column_options, columns, upload.columns)
    recipe["columns"] = {
        column["name"]: options for column, options in zip(columns, changes, strict=True) if options
    }
    if upload.sheet:
        recipe["sheet"] = upload.sheet
    if data["command"] == "concepts":
        recipe["attributes"] = [column["name"] for column in columns if column["attribute"]]
        del recipe["preset"]
    return recipe


def words_in(entry: str) -> list[str]:
    """A comma parts them too, unless it is within a number."""
    return [word.strip() for word in re.split(r";|,(?![0-9])|(?<![0-9]),", entry) if word.strip()]


def column_options(column: Entries, inferred: dict[str, str]) -> dict[str, Any]:
    """Only what differs from the summary, so that the rest is read as the command would read it."""
    options = {
        key: column[key] for key in COLUMN_OPTIONS if column[key] not in ("", inferred.get(key))
    }
    if "missing" in options:
        options["missing"] = words_in(options["missing"])
    try:
        validated(Column, options)
    except InputError as error:
        problem = str(error).replace("min:", "Lowest").replace("max:", "Highest")
        raise InputError(f"Column {column['name']!r}: {problem}.") from error
    return options
