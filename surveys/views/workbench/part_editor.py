"""Edits one part of a draft.

The form carries the part as it was shown. If the draft has been edited since, nothing is saved:
the form comes back with what was entered, laid over the part as it is now.
"""

import json
from typing import Any

from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect, render

from surveys.access import Request, member
from surveys.domain.design import drafts
from surveys.domain.design.editing import NEW, Document, NoSuchPartError
from surveys.models import Role, Study
from surveys.studyfile.identity import BOOKKEEPING
from surveys.views.shared import require_current
from surveys.views.workbench import part_forms, parts
from surveys.views.workbench.forms import Form
from surveys.views.workbench.parts import Part

LONGEST_VALUE = 60  # characters of a value in a message


@member(Role.EDITOR)
def edit(request: Request, study: Study, part: str = "") -> HttpResponse:
    path = part.split(".") if part else []
    new_task = request.GET.get("task", "")
    if request.method != "POST":
        current = parts.part_at(study, path, new_task)
        return page(request, study, current, part_forms.form_for(study, current, None))

    shown = shown_part(request, path) or parts.part_at(study, path, new_task)
    try:
        form = part_forms.form_for(study, shown, request.POST)
    except NoSuchPartError:
        return lost_entries(request, study)

    def save(_: dict[str, Any]) -> HttpResponse:
        entered = Part(shown.path, form.entered())
        try:
            require_current(request, study)
            parts.save(study, entered, request.user.username)
        except drafts.ConflictError:
            study.refresh_from_db()
            return conflict_page(request, study, shown, entered)
        messages.success(request, "Saved.")
        return redirect("design", study.slug)

    revision = request.POST.get("revision", study.revision)  # mending a field resolves no conflict
    return form.then(save) or page(request, study, shown, form, revision=revision)


def page(request: Request, study: Study, part: Part, form: Form, **notes: object) -> HttpResponse:
    context = {
        "study": study,
        "heading": part.heading,
        "form": form,
        "shown": signing.dumps([part.path, part.fields], compress=True),
    }
    return render(request, "workbench/edit.html", context | notes)


def shown_part(request: Request, path: list[str]) -> Part | None:
    """After a conflict, a part that was removed is offered as a new one, at its old address."""
    try:
        shown_path, fields = signing.loads(request.POST.get("shown", ""))
    except signing.BadSignature:
        return None
    return Part(shown_path, fields) if shown_path in (path, [*path[:-1], NEW]) else None


def changes(before: Document, after: Document) -> list[str]:
    keys = (before | after).keys() - BOOKKEEPING
    return sorted(key for key in keys if before.get(key) != after.get(key))


def conflict_page(request: Request, study: Study, shown: Part, entered: Part) -> HttpResponse:
    try:
        current = shown if NEW in shown.path else parts.part_at(study, shown.path)
    except NoSuchPartError:
        fields = {key: value for key, value in entered.fields.items() if key not in BOOKKEEPING}
        merged = current = Part([*shown.path[:-1], NEW], fields)
        advice = (
            "This part was removed, renamed or replaced, so saving now adds a new one. Look at "
            "the Design page in another tab first."
        )
    else:
        merged = Part(shown.path, merge(shown.fields, entered.fields, current.fields))
        advice = described(shown.fields, current.fields)
    conflict = drafts.ConflictError(f"Nothing was saved, and your entries are kept. {advice}")
    form = part_forms.form_for(study, merged, None)
    response = page(request, study, current, form, conflict=str(conflict))
    response.status_code = 409
    return response


def merge(shown: Document, entered: Document, current: Document) -> Document:
    """The part as it is now, with the fields that this editor changed."""
    merged = dict(current)
    for key in changes(shown, entered):
        merged.pop(key, None)
        if key in entered:
            merged[key] = entered[key]
    return merged


def described(shown: Document, current: Document) -> str:
    theirs = [f"{key} is now {brief(current.get(key))}" for key in changes(shown, current)]
    if not theirs:
        return "The change was to another part, so you can save again."
    return (
        f"In this part, {'; '.join(theirs)}. The form has those changes too, except where you "
        "entered something else. Look it over, and save again."
    )


def brief(value: object) -> str:
    if value is None:
        return "its default"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"


def lost_entries(request: Request, study: Study) -> HttpResponse:
    """The part that held this one is gone, so there is no form left to put the entries in."""
    hidden = ("csrfmiddlewaretoken", "revision", "shown")
    entries = [
        (name, value) for name, value in request.POST.items() if value and name not in hidden
    ]
    conflict = drafts.ConflictError(
        "What held this part was removed, so nothing was saved. You entered:"
    )
    context = {"study": study, "conflict": str(conflict), "entries": entries}
    return render(request, "workbench/lost_entries.html", context, status=409)
