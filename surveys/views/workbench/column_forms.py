"""The form in which a researcher confirms or sets the role and form of each column of a table."""

from collections.abc import Iterable
from typing import Any, get_args

from django import forms
from django.http import QueryDict

from explainers.bundle.manifest import PREDICTED
from explainers.common.errors import InputError, listing, validated
from explainers.common.vocabulary import simplified
from explainers.items.reading import (
    ADVICE_NAMES,
    ColumnForm,
    ColumnRole,
    ColumnSetting,
    ColumnSummary,
    Reading,
)
from surveys.fields import Line
from surveys.views.workbench.forms import Form, Pairs, one_of

ROLES: dict[ColumnRole, str] = {
    "show": "Shown to everyone",
    "truth": "The right answer",
    "advice": "The AI's answer",
    "aid": "An aid, for some variants",
    "options": "Each item's own options",
    "unused": "Not used",
}
FORM_NAMES = {
    "markdown": "Markdown",
    "attribution": "feature scores",
    "spans": "highlights",
    "example": "similar examples",
    "change": "a changed item",
}
SPEAKS_FOR = "Above zero speaks for"
PROBABILITY_OF = "Probability of"
TOWARDS_LABELS = {
    "spans": SPEAKS_FOR,
    "attribution": SPEAKS_FOR,
    "heatmap": SPEAKS_FOR,
    "confidence": PROBABILITY_OF,
}
SHORT_EXAMPLE = 25  # characters


def form_name(form: str) -> str:
    return FORM_NAMES.get(form, form)


class PromptedReading(Reading):
    """With the block's question, which is saved along with its columns."""

    prompt: Line | None = None


class MainFields(Form):
    role = forms.ChoiceField(choices=list(ROLES.items()))
    form = forms.ChoiceField(required=False)
    label = forms.CharField(required=False, max_length=200, label="Name shown")


class MoreFields(Form):
    towards = forms.ChoiceField()
    of = forms.ChoiceField()
    caption = forms.CharField(required=False, max_length=1000)
    unit = forms.CharField(required=False, max_length=200)
    decimal = forms.ChoiceField(
        required=False,
        label="Decimal mark",
        choices=[("", "Inferred"), (".", "Point: 1,234.5"), (",", "Comma: 1.234,5")],
    )
    labels = Pairs(
        required=False, label="Names of its values", help_text="One on each line, as: 0 = No"
    )


class Column:
    """The fields of one column. The rarer ones are folded away."""

    def __init__(
        self,
        summary: ColumnSummary,
        initial: dict[str, Any],
        prefix: str,
        data: QueryDict | None,
        table: list[ColumnSummary],
    ) -> None:
        self.summary = summary
        self.main = MainFields(data, initial=initial, prefix=prefix)
        self.more = MoreFields(data, initial=initial, prefix=prefix)
        choices = [(form, form_name(form)) for form in get_args(ColumnForm)]
        inferred = ("", f"{form_name(summary.form)} (inferred)")
        self.main.fields["form"] = forms.ChoiceField(choices=[inferred, *choices], required=False)
        wholes = [other.name for other in table if other.form in ("text", "markdown", "image")]
        answers = [other for other in table if other.role in ("truth", "advice")]
        classes = [level for other in answers for level in other.levels]
        self.more.fields["of"] = one_of(wholes, initial.get("of"), "Inferred", label="Belongs to")
        towards = one_of(
            [PREDICTED, *classes],
            initial.get("towards"),
            "Not stated",
            label=TOWARDS_LABELS.get(summary.form, f"{SPEAKS_FOR}, or probability of"),
        )
        if summary.form in TOWARDS_LABELS:
            del self.more.fields["towards"]
            self.main.fields["towards"] = towards
        else:
            self.more.fields["towards"] = towards

    @property
    def examples_are_short(self) -> bool:
        return all(len(example) <= SHORT_EXAMPLE for example in self.summary.examples)

    @property
    def has_more(self) -> bool:
        is_set_to_confidence = self.main["form"].value() == "confidence"  # it may need `towards`
        return is_set_to_confidence or any(field.value() for field in self.more)

    @property
    def has_errors(self) -> bool:
        return bool(self.main.errors or self.more.errors)

    @property
    def role(self) -> str:
        return str(self.main.cleaned_data["role"])

    def setting(self) -> dict[str, Any]:
        entered = self.main.cleaned_data | self.more.cleaned_data
        return {name: value for name, value in entered.items() if value and name != "role"}


class ColumnsForm(Form):
    """With no `saved` reading, it starts from the guesses."""

    def __init__(
        self, table: list[ColumnSummary], saved: Reading | None, data: QueryDict | None
    ) -> None:
        super().__init__(data)
        self.saved = saved or Reading()
        self.columns = [
            Column(summary, initial_of(summary, saved), f"c{position}", data, table)
            for position, summary in enumerate(table)
        ]

    def ask_for_prompt(self, saved: str | None = None) -> None:
        self.fields["prompt"] = forms.CharField(
            max_length=200,
            initial=saved,
            label="Question that participants answer",
            help_text="Such as: Is this review positive or negative?",
        )

    @property
    def has_marked_fields(self) -> bool:
        marked = self.errors.keys() & self.fields.keys()
        return bool(marked) or any(column.has_errors for column in self.columns)

    def is_valid(self) -> bool:
        return super().is_valid() and not self.has_marked_fields

    def add_refusal(self, line: str) -> None:
        """A line such as `columns.heat.of: ...` is put in this page's words."""
        path, _, message = line.partition(": ")
        if path.startswith("columns."):
            column = path.removeprefix("columns.").rpartition(".")[0]
            line = f"{column}: {message}"
        self.add_error(None, line.replace("`towards`", f"“{PROBABILITY_OF}”"))

    def having(self, role: ColumnRole) -> list[str]:
        return [column.summary.name for column in self.columns if column.role == role]

    def only(self, role: ColumnRole) -> str | None:
        names = self.having(role)
        if len(names) > 1:
            raise InputError(f"Only one column can be “{ROLES[role]}”, not {listing(names)}.")
        return names[0] if names else None

    def reading(self) -> Reading:
        """It lists the AI's answer, then its confidence, then the other aids."""
        if not self.having("show"):
            raise InputError("Choose at least one column that is shown to everyone.")
        aids = [column for column in self.columns if column.role == "aid"]
        aids.sort(key=lambda aid: aid.setting().get("form", aid.summary.form) != "confidence")
        settings = {column.summary.name: column.setting() for column in self.columns}
        advice = self.only("advice")
        show = self.having("show")
        if advice and is_among(advice, self.saved.show):
            show.append(advice)
        fields = {
            "show": in_saved_order(show, self.saved.show),
            "listed": [*self.having("advice"), *(aid.summary.name for aid in aids)],
            "truth": self.only("truth"),
            "advice": advice,
            "options": in_saved_order(self.having("options"), self.saved.options),
            "columns": {name: setting for name, setting in settings.items() if setting},
            "prompt": self.cleaned_data.get("prompt"),
        }
        return validated(PromptedReading, fields)


def is_among(name: str, names: Iterable[str | None]) -> bool:
    return simplified(name) in {simplified(other) for other in names if other}


def in_saved_order(names: list[str], saved: list[str]) -> list[str]:
    places = {simplified(name): place for place, name in enumerate(saved)}
    return sorted(names, key=lambda name: places.get(simplified(name), len(saved)))


def initial_of(summary: ColumnSummary, saved: Reading | None) -> dict[str, Any]:
    if saved is None:
        return {"role": summary.role}
    settings = (
        setting for name, setting in saved.columns.items() if is_among(summary.name, [name])
    )
    return next(settings, ColumnSetting()).model_dump() | {"role": saved_role(summary, saved)}


def saved_role(summary: ColumnSummary, saved: Reading) -> ColumnRole:
    inferred_advice = summary.name if is_among(summary.name, ADVICE_NAMES) else None
    holders: dict[ColumnRole, Iterable[str | None]] = {
        "truth": [saved.truth],
        "advice": [saved.advice or inferred_advice],
        "show": saved.show,
        "options": saved.options,
        "aid": saved.listed,
    }
    for role, names in holders.items():
        if is_among(summary.name, names):
            return role
    return "aid" if summary.role == "aid" else "unused"
