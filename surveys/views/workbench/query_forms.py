"""The forms for a question and for a scale."""

from typing import Any

from django import forms
from django.http import QueryDict

from surveys.domain.design.editing import Document
from surveys.tasktypes.base.query import TYPES_WITH, Query
from surveys.tasktypes.questionnaire.scales import RatingScale
from surveys.views.workbench.forms import Lines, Pairs, SchemaForm, one_of, ticks

CONDITION = ["question", "is", "above", "below"]
CHECKS = ["correct", "attention", "screen_out", "screen_below", "screen_above"]
TYPE_LABELS = {
    "choice": "Choice: one option",
    "multiple": "Multiple: any of the options",
    "likert": "Likert: one point on a scale",
    "matrix": "Matrix: several statements on one Likert scale",
    "ranking": "Ranking: the options in order",
    "number": "Number",
    "slider": "Slider",
    "text": "Text",
}


class Rows(Pairs):
    pattern = "name = statement"

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "\n".join(f"{row['name']} = {row['text']}" for row in value)

    def clean(self, value: Any) -> Any:
        return [{"name": name, "text": text} for name, text in self.pairs(value)]


class QueryForm(SchemaForm):
    """The page hides the settings that the chosen type doesn't have, and saving drops them."""

    def __init__(
        self, current: Document, data: QueryDict | None, earlier: list[str], checks: bool
    ) -> None:
        super().__init__(Query, current, data, ["if"] if checks else ["if", *CHECKS])
        self.types = TYPES_WITH | {"attention": TYPES_WITH["correct"]}
        self.fields["type"] = forms.ChoiceField(choices=list(TYPE_LABELS.items()))
        self.fields["rows"] = Rows(
            required=False,
            help_text="One on each line, as: name = statement. Each name is a column in exports.",
        )
        self.sections["correct"] = "Checks and screening"
        if earlier or current.get("if"):
            self.add_condition(current.get("if") or {}, earlier)

    def add_condition(self, condition: Document, earlier: list[str]) -> None:
        self.sections["if_question"] = "When it is asked"
        self.initial = {**self.initial, **{f"if_{key}": value for key, value in condition.items()}}
        self.fields["if_question"] = one_of(
            earlier,
            condition.get("question"),
            blank="Nothing: always ask it",
            label="It depends on the answer to",
        )
        self.fields["if_is"] = Lines(
            required=False, label="Ask if that is any of", help_text="One option on each line."
        )
        self.fields["if_above"] = forms.FloatField(
            required=False,
            label="Or if it is a number above",
            help_text="Likert answers and ranks count from 1.",
        )
        self.fields["if_below"] = forms.FloatField(required=False, label="And, or instead, below")

    def entered(self) -> Document:
        part = super().entered()
        for setting, types in self.types.items():
            if self.cleaned_data["type"] not in types and self.holds(part, setting):
                del part[setting]
        if self.cleaned_data.get("if_question"):
            given = {key: self.cleaned_data[f"if_{key}"] for key in CONDITION}
            part["if"] = {key: value for key, value in given.items() if value not in (None, [])}
        elif part.get("if"):
            del part["if"]
        return part

    def holds(self, part: Document, setting: str) -> bool:
        return setting in part and part[setting] != self.defaults[setting]


def scale_form(current: Document, data: QueryDict | None, ratings: list[str]) -> SchemaForm:
    form = SchemaForm(RatingScale, current, data)
    for name in ["questions", "reverse"]:
        hint = RatingScale.model_fields[name].description
        form.fields[name] = ticks(ratings, current.get(name, []), help_text=hint)
    return form
