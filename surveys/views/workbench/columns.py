"""A plain table's columns: confirmed for a new study, or changed for a block."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from explainers.common.errors import listing
from surveys.access import Request, member
from surveys.domain.design import drafts, editing, from_tables
from surveys.domain.library import references
from surveys.models import Role, StoredBundle, Study
from surveys.tasktypes.base.table_block import TableBlock
from surveys.views.shared import require_current
from surveys.views.workbench.column_forms import ColumnsForm, is_among
from surveys.views.workbench.outputs import looks_like_outputs

REFUSED = "refused columns"  # in the session: what was entered, for the table once it is mended
CONFLICT = (
    "Nothing was saved, and your entries are kept. Saving again replaces this block's columns."
)


@member(Role.EDITOR)
def of_table(request: Request, bundle: StoredBundle) -> HttpResponse:
    if not bundle.is_table:
        return redirect(bundle)
    table = from_tables.summaries(bundle)
    if request.method == "GET" and "task" not in request.GET and looks_like_outputs(table):
        return redirect("bundle_outputs", bundle.pk)
    names = [column.name for column in table]
    refused = request.session.get(REFUSED, {})
    earlier = QueryDict(refused["entries"]) if refused.get("columns") == names else None
    form = ColumnsForm(table, None, request.POST or earlier)
    form.fields["title"] = forms.CharField(max_length=200, help_text="Participants see it.")
    form.ask_for_prompt()

    def create(data: dict[str, Any]) -> HttpResponse:
        study = from_tables.create(bundle, form.reading(), data["title"], request.user.username)
        request.session.pop(REFUSED, None)
        return redirect("design", study.slug)

    if request.method == "POST":
        if created := form.then(create):
            return created
        request.session[REFUSED] = {"columns": names, "entries": request.POST.urlencode()}
    return render(request, "workbench/table_columns.html", {"bundle": bundle, "form": form})


@member(Role.EDITOR)
def of_block(request: Request, study: Study, part: str) -> HttpResponse:
    spec = drafts.draft_of(study)
    path = ["blocks", part.removeprefix("blocks.")]
    block = editing.block_at(spec, path)
    if not isinstance(block, TableBlock) or block.repeats:
        raise editing.NoSuchPartError
    bundle = references.find(study.project, block.bundle)
    if not bundle.is_table:
        raise editing.NoSuchPartError
    saved = block.reading(spec.methods)
    form = ColumnsForm(from_tables.summaries(bundle), saved, request.POST or None)
    if "prompt" in type(block).model_fields:
        form.ask_for_prompt(dict(block)["prompt"])

    def save(_: dict[str, Any]) -> HttpResponse:
        try:
            require_current(request, study)
            from_tables.change(study, path, bundle, form.reading(), request.user.username)
        except drafts.ConflictError as conflict:
            raise drafts.ConflictError(CONFLICT) from conflict
        unlisted = [aid for aid in form.having("aid") if not is_among(aid, spec.methods)]
        hint = f" To show {listing(unlisted)}, add it to a variant." if unlisted else ""
        messages.success(request, f"Saved.{hint}")
        return redirect("design", study.slug)

    page = {"study": study, "bundle": bundle, "form": form}
    return form.then(save) or render(request, "workbench/block_columns.html", page)
