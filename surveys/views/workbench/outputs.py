"""A new study of a table of several systems' outputs."""

from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from explainers.items.reading import ColumnSummary, usual_column
from surveys.access import Request, member
from surveys.domain.design import from_tables
from surveys.models import Role, StoredBundle
from surveys.views.workbench.forms import Form, Lines, one_of, ticks

TASKS = {"compare": "Compare two outputs side by side", "rate": "Rate one output at a time"}
USUAL_RATERS = 3


def looks_like_outputs(table: list[ColumnSummary]) -> bool:
    names = [column.name for column in table]
    return all(usual_column(field, names) for field in ["system", "output"])


class OutputsForm(Form):
    title = forms.CharField(max_length=200, help_text="Participants see it.")
    task = forms.ChoiceField(
        choices=list(TASKS.items()), widget=forms.RadioSelect, initial="compare", label="People"
    )
    criteria = Lines(
        required=False,
        label="Questions",
        help_text="One on each line, such as: Which is more helpful? With none, people judge each "
        "as a whole.",
    )
    reason = forms.BooleanField(required=False, label="Offer a box for a reason")
    raters = forms.IntegerField(
        min_value=1,
        max_value=100,
        initial=USUAL_RATERS,
        help_text="How many different people judge each pair or output.",
    )

    def __init__(self, table: list[ColumnSummary], data: QueryDict | None) -> None:
        names = [column.name for column in table]
        usual = {field: usual_column(field, names) for field in ["item", "system", "output"]}
        prose = [column for column in table if column.form in ("text", "markdown", "image")]
        shown = [column.name for column in prose if column.role == "show"]
        show = [name for name in shown if name not in usual.values()] if usual["output"] else []
        super().__init__(data, initial=usual | {"show": show})
        self.fields |= {
            "show": ticks(
                names,
                [],
                label="The prompt",
                help_text="Shown above the outputs. Nothing here should tell whose they are.",
            ),
            "item": one_of(names, None, "None", label="The prompt's id"),
            "system": one_of(names, None, "None", label="The system's name"),
            "output": one_of(names, None, "None", label="The output"),
            "systems": ticks(names, [], label="Each system's outputs"),
            "judge": one_of(names, None, "None", label="An automatic judge's score or choice"),
            "truth": one_of(names, None, "None", label="A known answer, for a few checks"),
        }
        self.sections = {
            "show": "Columns",
            "system": "With a row for each output",
            "systems": "Or with a column for each system",
            "judge": "Optional",
        }


@member(Role.EDITOR)
def of_table(request: Request, bundle: StoredBundle) -> HttpResponse:
    if not bundle.is_table:
        return redirect(bundle)
    table = from_tables.summaries(bundle)
    form = OutputsForm(table, request.POST or None)

    def create(data: dict[str, Any]) -> HttpResponse:
        block = {name: value for name, value in data.items() if value and name != "title"}
        study = from_tables.create_judging(bundle, block, data["title"], request.user.username)
        return redirect("design", study.slug)

    page = {"bundle": bundle, "form": form, "columns": table}
    return form.then(create) or render(request, "workbench/table_outputs.html", page)
