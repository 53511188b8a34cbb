"""Forms made from the schema, so that the editor can never drift from the study file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

from django import forms
from django.http import HttpResponseBase
from django.utils.text import capfirst
from pydantic import BaseModel

from explainers.common.errors import InputError
from explainers.common.vocabulary import simplified

Response = TypeVar("Response", bound=HttpResponseBase)


class Form(forms.Form):
    def then(self, action: Callable[[dict[str, Any]], Response]) -> Response | None:
        """Runs the action on valid input. A refusal is shown on the form, with the input kept."""
        if not self.is_valid():
            return None
        try:
            return action(self.cleaned_data)
        except InputError as error:
            for line in str(error).splitlines():
                self.add_refusal(line)
            return None

    def add_refusal(self, line: str) -> None:
        """A line such as `blocks.1.seed: ...` goes to the last field that its path names."""
        path, _, message = line.partition(": ")
        named = [name for name in path.split(".") if name in self.fields]
        if named and message:
            self.add_error(named[-1], message)
        else:
            self.add_error(None, line)


class Lines(forms.CharField):
    """A list, with one entry on each line."""

    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "\n".join("-" if entry is None else str(entry) for entry in value)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return str(self.prepare_value(initial) or "").split() != (data or "").split()

    def clean(self, value: Any) -> Any:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class Ids(Lines):
    def clean(self, value: Any) -> Any:
        return [self.id_in(line) for line in super().clean(value)]

    @staticmethod
    def id_in(line: str) -> int | str | None:
        """Other text stays as it is, for the schema to refuse."""
        if line == "-":
            return None
        return int(line) if line.isdecimal() else line


class Pairs(Lines):
    pattern = "old = new"

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return "\n".join(f"{key} = {text}" for key, text in value.items())

    def pairs(self, value: Any) -> list[tuple[str, str]]:
        lines = [line.partition(" = ") for line in super().clean(value)]
        if not all(equals for _, equals, _ in lines):
            raise forms.ValidationError(f"Write each line as: {self.pattern}")
        return [(key, text) for key, _, text in lines]

    def clean(self, value: Any) -> Any:
        return dict(self.pairs(value))


class Ticks(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple
    saved: list[str]

    def clean(self, value: Any) -> Any:
        """Ticks have no order, so the same ones keep the order that they were saved in."""
        ticked = super().clean(value)
        return self.saved if set(ticked) == set(self.saved) else ticked


def ticks(offered: Iterable[str], saved: list[str], **options: Any) -> Ticks:
    """What is saved stays on offer, so that an untouched form changes nothing."""
    names = dict.fromkeys([*offered, *saved])
    field = Ticks(choices=[(name, name) for name in names], required=False, **options)
    field.saved = saved
    return field


def one_of(offered: Iterable[str], saved: str | None, blank: str, **options: Any) -> forms.Field:
    names = dict.fromkeys([*offered, saved] if saved else offered)
    choices = [("", blank), *((name, name) for name in names)]
    return forms.ChoiceField(choices=choices, required=False, **options)


def name_field() -> forms.Field:
    hint = "Lower-case letters, digits, - and _."
    refusal = "Use only lower-case letters, digits, - and _."
    return forms.RegexField(
        r"^[a-z0-9][a-z0-9_-]*$", help_text=hint, error_messages={"invalid": refusal}
    )


class ListChoice(forms.ChoiceField):
    """One of a few lists, each of which is a sequence of steps."""

    def __init__(self, lists: list[list[str]], **options: Any) -> None:
        choices = [(self.prepare_value(steps), steps_in_words(steps)) for steps in lists]
        super().__init__(choices=choices, **options)

    def prepare_value(self, value: Any) -> Any:
        return ",".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        chosen = super().clean(value)
        return chosen.split(",") if chosen else None


def in_words(name: str) -> str:
    """`ai_accuracy` becomes "AI accuracy"."""
    return capfirst(" ".join("AI" if word == "ai" else word for word in name.split("_")))


def steps_in_words(steps: list[str]) -> str:
    return in_words(", then ".join(steps))


def label_of(name: str, schema: dict[str, Any]) -> str:
    """Its title, unless pydantic made that of its name."""
    title = schema.get("title", name)
    return in_words(name) if simplified(title) == simplified(name) else title


def field_for(name: str, schema: dict[str, Any]) -> forms.Field:
    kind = schema.get("anyOf", [schema])[0]
    common: dict[str, Any] = {
        "label": label_of(name, schema),
        "help_text": schema.get("description", ""),
        "required": False,
    }
    if "enum" in kind:
        choices = [(value, in_words(str(value))) for value in kind["enum"]]
        blank = [("", "The default")] if "anyOf" in schema else []
        return forms.ChoiceField(choices=blank + choices, **common)
    match kind["type"]:
        case "boolean" if "anyOf" in schema:
            choices = [("unknown", "The default"), ("true", "Yes"), ("false", "No")]
            field = forms.NullBooleanField(**common)
            field.widget.choices = choices
            return field
        case "boolean":
            return forms.BooleanField(**common)
        case "integer":
            return forms.IntegerField(**common)
        case "number":
            return forms.FloatField(**common)
        case "array" if "enum" in kind["items"] and "examples" in schema:
            return ListChoice(schema["examples"], **common)
        case "array" if "enum" in kind["items"]:
            choices = [(value, in_words(value)) for value in kind["items"]["enum"]]
            return forms.MultipleChoiceField(
                choices=choices, widget=forms.CheckboxSelectMultiple, **common
            )
        case "array":
            lines = Lines if kind["items"].get("type") == "string" else Ids
            common["help_text"] += " One on each line."
            return lines(**common)
        case "object":
            common["help_text"] += " One on each line, as: key = value"
            return Pairs(**common)
    if kind.get("maxLength", 0) <= 200:
        return forms.CharField(**common)
    if kind.get("format") == "markdown":
        common["help_text"] += " Markdown works."
    return forms.CharField(strip=False, widget=forms.Textarea({"rows": 4}), **common)


class PartForm(Form):
    def entered(self) -> dict[str, Any]:
        """The part as a valid form has it."""
        return self.cleaned_data


@dataclass(frozen=True)
class Group:
    """Fields under a heading. Rare ones are folded away until one of them matters."""

    heading: str
    names: list[str]
    is_rare: bool = False


@dataclass(frozen=True)
class BoundGroup:
    group: Group
    fields: list[forms.BoundField]
    is_open: bool


class SchemaForm(PartForm):
    def __init__(
        self, model: type[BaseModel], current: dict[str, Any], data: Any, omit: Iterable[str] = ()
    ) -> None:
        properties = model.model_json_schema()["properties"]
        self.current = current
        self.defaults = {
            name: schema["default"] for name, schema in properties.items() if "default" in schema
        }
        super().__init__(data, initial=self.defaults | current)
        self.fields = {
            name: field_for(name, schema) for name, schema in properties.items() if name not in omit
        }
        self.names = [name for name in properties if name not in omit]
        self.nullable = {name for name, schema in properties.items() if "anyOf" in schema}
        self.sections: dict[str, str] = {}  # headings, by the field that each stands above
        self.grouped: dict[str, Group] = {}  # by field; they follow the others
        self.types: Mapping[str, Sequence[str]] = {}  # for fields that only some `type` has

    def add_first(self, name: str, field: forms.Field) -> None:
        self.fields = {name: field} | self.fields
        self.names.append(name)

    def gather(self, groups: Iterable[Group]) -> None:
        """Of their fields, those that it has."""
        self.grouped = {
            name: group for group in groups for name in group.names if name in self.fields
        }

    @property
    def groups(self) -> list[BoundGroup]:
        bound = []
        for group, names in groupby(self.grouped, self.grouped.__getitem__):
            fields = [self[name] for name in names]
            bound.append(BoundGroup(group, fields, any(map(self.stands_out, fields))))
        return bound

    def stands_out(self, field: forms.BoundField) -> bool:
        is_set = field.initial != self.defaults.get(field.name)
        return bool(field.errors) or is_set or (self.is_bound and field.name in self.changed_data)

    def entered(self) -> dict[str, Any]:
        """The part as it now stands. Defaults that weren't written out stay unwritten."""
        part = dict(self.current)
        for name in self.names:
            value = self.cleaned_data[name]
            if isinstance(value, str):
                value = value.replace("\r\n", "\n")
            if value == "" and name in self.nullable:
                value = None
            if value is None and name not in self.nullable:
                part.pop(name, None)
            elif name in part or name not in self.defaults or value != self.defaults[name]:
                part[name] = value
        return part


class ChangesForm(SchemaForm):
    """Shows every value that holds, and writes only those that differ from the inherited ones."""

    def __init__(
        self,
        model: type[BaseModel],
        inherited: dict[str, Any],
        current: dict[str, Any],
        data: Any,
        omit: Iterable[str] = (),
    ) -> None:
        super().__init__(model, current, data, omit)
        self.defaults = {name: inherited[name] for name in self.names}
        self.initial = self.defaults | current

    def entered(self) -> dict[str, Any]:
        """One that was changed back is inherited again."""
        part = super().entered()
        for name, inherited in self.defaults.items():
            if name in part and part[name] == inherited != self.current.get(name):
                del part[name]
        return part
