"""The form for each part of a study file."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import BaseModel

from analysis.plan import Plan
from surveys.display.wording import Wording
from surveys.domain.design import drafts, editing
from surveys.domain.design.editing import Document, NoSuchPartError
from surveys.models import Study
from surveys.studyfile.identity import BOOKKEEPING
from surveys.studyfile.schema import Cohort, StudyFile
from surveys.tasktypes.base.block import Block, ItemBlock
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.base.query_lists import by_stored_name
from surveys.tasktypes.questionnaire.scales import RatingScale
from surveys.tasktypes.registry import TASK_TYPES, task_of
from surveys.views.workbench.forms import Form, SchemaForm
from surveys.views.workbench.query_forms import QueryForm, scale_form

OWN_PAGES = ["slug", "variants", "cohorts", "blocks", "plan", "wording"]


@dataclass(frozen=True)
class Part:
    """As its form holds it. Variants and cohorts have their `name` among the fields."""

    path: list[str]
    fields: Document

    @property
    def is_variant(self) -> bool:
        return self.path[:-1] == ["variants"]

    @property
    def is_named(self) -> bool:
        return self.is_variant or self.path[:-1] == ["cohorts"]

    @property
    def heading(self) -> str:
        if self.path[:-1] == ["blocks"]:
            return f"Block: {task_of(self.fields)}"
        if not self.path:
            return "Texts and settings"
        if self.path == ["plan"]:
            return "Analysis plan"
        list_name = self.path[-2] if len(self.path) > 1 else self.path[0]
        return list_name.removesuffix("s").capitalize()


def part_at(study: Study, path: list[str], new_task: str = "") -> Part:
    slot = editing.locate(editing.document(study), path)
    name = "" if slot.key == editing.NEW else slot.key
    match path:
        case []:
            fields = {key: value for key, value in slot.part.items() if key not in OWN_PAGES}
        case ["variants", _]:
            fields = {"name": name, "methods": list(slot.part)}
        case ["cohorts", _]:
            fields = {"name": name} | slot.part
        case ["blocks", editing.NEW] if new_task in TASK_TYPES:
            fields = {"task": new_task} | TASK_TYPES[new_task].block.starter
        case ["blocks", editing.NEW]:
            raise NoSuchPartError
        case ["plan"] | ["wording"] | ["blocks", _] | ["blocks", _, _, _]:
            fields = slot.part
        case _:
            raise NoSuchPartError
    return Part(path, fields)


def save(study: Study, part: Part, who: str) -> None:
    fields = dict(part.fields)
    name = fields.pop("name") if part.is_named else ""
    value: Any = fields["methods"] if part.is_variant else fields
    if not part.path:
        document = editing.document(study)
        value = {key: document[key] for key in OWN_PAGES} | fields
    editing.put(study, part.path, value, who, name)


def form_for(study: Study, part: Part, data: QueryDict | None) -> Form:
    form = variant_form(study, part, data) if part.is_variant else schema_form(study, part, data)
    if "bundle" in form.fields:
        references = [bundle.reference for bundle in study.project.bundles.all()]
        form.fields["bundle"] = forms.ChoiceField(choices=[(name, name) for name in references])
    if part.is_named:
        hint = "Lower-case letters, digits, - and _."
        name = forms.RegexField(r"^[a-z0-9][a-z0-9_-]*$", help_text=hint)
        form.fields = {"name": name} | form.fields
    return form


def entered(form: Form, part: Part) -> Part:
    """The part as a valid form has it."""
    if not isinstance(form, SchemaForm):
        return Part(part.path, form.cleaned_data)
    name = {"name": form.cleaned_data["name"]} if part.is_named else {}
    return Part(part.path, form.entered() | name)


def schema_form(study: Study, part: Part, data: QueryDict | None) -> SchemaForm:
    omitted: list[str] = []
    schema: type[BaseModel]
    match part.path:
        case []:
            schema = StudyFile
            omitted = OWN_PAGES
        case ["plan"]:
            schema = Plan
        case ["wording"]:
            schema = Wording
        case ["cohorts", _]:
            schema = Cohort
        case ["blocks", _] if task_of(part.fields) in TASK_TYPES:
            schema = block = TASK_TYPES[task_of(part.fields)].block
            omitted = ["task", *BOOKKEEPING, *block.subparts]
        case ["blocks", _, _, _]:
            return subpart_form(study, part, data)
        case _:
            raise NoSuchPartError
    return SchemaForm(schema, part.fields, data, omitted)


def block_with_id(study: Study, block_id: str) -> Block:
    for block in drafts.draft_of(study).blocks:
        if str(block.id) == block_id:
            return block
    raise NoSuchPartError


def subpart_form(study: Study, part: Part, data: QueryDict | None) -> SchemaForm:
    _, block_id, list_name, name = part.path
    block = block_with_id(study, block_id)
    if list_name not in block.subparts:
        raise NoSuchPartError
    schema = block.subparts[list_name]
    if schema is RatingScale:
        return scale_form(part.fields, data, block.ratings())
    if schema is Query:
        before = takewhile(lambda query: query.name != name, getattr(block, list_name))
        earlier = by_stored_name([query for query in before if query.type != "text"])
        return QueryForm(part.fields, data, list(earlier), checks=not isinstance(block, ItemBlock))
    return SchemaForm(schema, part.fields, data)


def variant_form(study: Study, part: Part, data: QueryDict | None) -> Form:
    bundles = {bundle.reference: bundle for bundle in study.project.bundles.all()}
    offered = list(part.fields.get("methods", []))
    for block in drafts.draft_of(study).blocks:
        if isinstance(block, ItemBlock):
            offered += bundles[block.bundle].methods + block.switches
    form = Form(data, initial=part.fields)
    form.fields["methods"] = forms.MultipleChoiceField(
        choices=[(name, name) for name in dict.fromkeys(offered)],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        label="What it shows",
        help_text="With nothing ticked, participants see only the labelled examples.",
    )
    return form
