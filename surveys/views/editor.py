"""The design editor: one form for each part of the study file, and the file itself."""

import json
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from pydantic import BaseModel

from analysis.plan import Plan
from explainers.common.errors import InputError
from explainers.common.yamlfile import MOST_BYTES, decoded
from surveys.access import Request, member
from surveys.domain import editing, studies
from surveys.domain.editing import NEW
from surveys.models import Role, Study
from surveys.studyfile import text
from surveys.studyfile.schema import Cohort, StudyFile
from surveys.studyfile.wording import Wording
from surveys.tasktypes import TASK_TYPES, task_of
from surveys.tasktypes.concepts import SWITCHES
from surveys.tasktypes.questionnaire import Query
from surveys.tokens import digest
from surveys.views.forms import Form, SchemaForm
from surveys.views.shared import download, may_edit

FIRST_QUESTION = {
    "name": "comments",
    "text": "Is there anything you would like to tell us?",
    "type": "text",
    "required": False,
}


class FileForm(Form):
    text = forms.CharField(
        label="Study file",
        strip=False,
        widget=forms.Textarea({"rows": 24, "class": "code", "spellcheck": "false"}),
    )
    file = forms.FileField(required=False, label="Or upload one instead")


@member(Role.ANALYST)
def design(request: Request, study: Study) -> HttpResponse:
    if request.method == "POST":
        action, _, path = request.POST.get("change", "").partition(" ")
        require_unchanged(request, study)
        editing.rearrange(study, path.split("."), action, request.user.username)
        return redirect("design", study.slug)
    spec = studies.draft_of(study)
    page = {
        "study": study,
        "spec": spec,
        "variants": list(spec.variants.items()),
        "cohorts": list(spec.cohorts.items()),
        "tasks": list(TASK_TYPES),
        "changed": studies.has_changes(study),
        "revision": revision(study),
        "editing": may_edit(request, study),
    }
    return render(request, "workbench/design.html", page)


def revision(study: Study) -> str:
    return digest(json.dumps(study.draft, sort_keys=True))


def require_unchanged(request: Request, study: Study) -> None:
    if request.POST.get("revision") != revision(study):
        raise InputError(
            "The design was changed elsewhere meanwhile. Check what you entered, and send it again."
        )


def schema_of(path: list[str], part: Any) -> tuple[str, type[BaseModel], list[str]]:
    """A part's heading, its schema, and the fields that have pages of their own."""
    match path:
        case []:
            return (
                "Texts and settings",
                StudyFile,
                ["slug", "variants", "cohorts", "blocks", "plan", "wording"],
            )
        case ["plan"]:
            return "Analysis plan", Plan, []
        case ["wording"]:
            return "Wording", Wording, []
        case ["cohorts", _]:
            return "Cohort", Cohort, []
        case ["blocks", _] if (task := task_of(part)) in TASK_TYPES:
            return (
                f"Block: {task}",
                TASK_TYPES[task],
                ["task", *["questions"] * (task == "questionnaire")],
            )
        case ["blocks", _, "questions", _]:
            return "Question", Query, []
    raise InputError("That part of the study doesn't exist.")


def variant_form(study: Study, shown: list[str], data: Any) -> Form:
    used = {getattr(block, "bundle", "") for block in studies.draft_of(study).blocks}
    bundles = [bundle for bundle in study.project.bundles.all() if bundle.reference in used]
    offered = [name for b in bundles for name in b.methods + ([] if b.kinds else SWITCHES)]
    form = Form(data, initial={"methods": shown})
    form.fields["methods"] = forms.MultipleChoiceField(
        choices=[(name, name) for name in dict.fromkeys(shown + offered)],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        label="What it shows",
        help_text="With nothing ticked, participants see only the labelled examples.",
    )
    return form


@member(Role.EDITOR)
def edit(request: Request, study: Study, part: str = "") -> HttpResponse:
    path, data = part.split(".") if part else [], request.POST or None
    holder, key = editing.locate(editing.document(study), path)
    current = {} if key == NEW else holder[key]
    if path == ["blocks", NEW]:
        current = {"task": (task := request.GET.get("task", ""))} | (
            {"questions": [FIRST_QUESTION]} if task == "questionnaire" else {}
        )
    if path[:-1] == ["variants"]:
        heading, form = "Variant", variant_form(study, list(current), data)
    else:
        heading, schema, omitted = schema_of(path, current)
        form = SchemaForm(schema, current, data, omitted)
    if "bundle" in form.fields:
        form.fields["bundle"] = forms.ChoiceField(
            choices=[(b.reference, b.reference) for b in study.project.bundles.all()]
        )
    if named := path[:-1] in (["variants"], ["cohorts"]):
        hint = "Lower-case letters, digits, - and _."
        form.fields = {
            "name": forms.RegexField(
                r"^[a-z0-9][a-z0-9_-]*$", initial="" if key == NEW else key, help_text=hint
            )
        } | form.fields

    def save(entered: dict[str, Any]) -> HttpResponse:
        require_unchanged(request, study)
        value = form.entered() if isinstance(form, SchemaForm) else entered["methods"]
        editing.put(study, path, value, request.user.username, entered["name"] if named else "")
        messages.success(request, "Saved.")
        return redirect("design", study.slug)

    page = {"study": study, "heading": heading, "form": form, "revision": revision(study)}
    return form.then(save) or render(request, "workbench/edit.html", page)


@member(Role.EDITOR)
def edit_file(request: Request, study: Study) -> HttpResponse:
    form = FileForm(
        request.POST or None,
        request.FILES or None,
        initial={"text": text.dump(studies.draft_of(study))},
    )

    def save(data: dict[str, Any]) -> HttpResponse:
        require_unchanged(request, study)
        content = data["file"].read(MOST_BYTES + 1) if data["file"] else data["text"].encode()
        studies.save_draft(study, text.parse(decoded(content)), request.user.username)
        messages.success(request, "Saved.")
        return redirect("design", study.slug)

    page = {"study": study, "heading": "Study file", "form": form, "revision": revision(study)}
    return form.then(save) or render(request, "workbench/edit.html", page)


@member(Role.ANALYST)
def study_file(request: Request, study: Study) -> HttpResponseBase:
    spec = studies.draft_for(study, request.role)
    return download(f"{study.slug}.yaml", lambda file: file.write(text.dump(spec).encode()))
