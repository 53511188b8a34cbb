"""The Design page, and the study file as text."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from explainers.common.yamlfile import MOST_BYTES, decoded
from surveys.access import Request, member
from surveys.domain.design import drafts, editing, factor_editing, file_text
from surveys.models import Role, Study
from surveys.tasktypes.registry import TASK_TYPES
from surveys.views.shared import download, may_edit, require_current
from surveys.views.workbench import design_page
from surveys.views.workbench.forms import Form

FILE_CONFLICT = (
    "Nothing was saved, and your text is below. Saving it again replaces the other changes, so "
    "first compare it with the current file."
)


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
        require_current(request, study)
        rearrange(study, path.split("."), action, request.user.username)
        return redirect("design", study.slug)
    spec = drafts.draft_of(study)
    bundles = study.project.bundles.defer("columns")
    page = {
        "study": study,
        "spec": spec,
        "factors": [(name, list(levels.items())) for name, levels in spec.levels.items()],
        "allocation": design_page.allocation(spec),
        "blocks": [design_page.listed_block(block, spec.layout) for block in spec.blocks],
        "tables": [bundle.reference for bundle in bundles if bundle.is_table],
        "outcomes": design_page.outcomes(spec),
        "contrasts": design_page.contrasts(spec),
        "cohorts": list(spec.cohorts.items()),
        "tasks": list(TASK_TYPES),
        "changed": drafts.has_changes(study),
        "without_methods": design_page.without_methods(spec),
        "editing": may_edit(request, study),
        "planning": may_edit(request, study) and not study.current_id,
    }
    return render(request, "workbench/design.html", page)


def rearrange(study: Study, path: list[str], action: str, who: str) -> None:
    if action == "remove" and path[:-1] == ["factors"]:
        factor_editing.remove_factor(study, path[-1], who)
    else:
        editing.rearrange(study, path, action, who)


@member(Role.EDITOR)
def edit_file(request: Request, study: Study) -> HttpResponse:
    sent = request.POST.copy()
    if request.method == "POST":
        form = FileForm(sent, request.FILES)
    else:
        form = FileForm(initial={"text": file_text.dump(drafts.draft_of(study))})
    page = {"study": study, "heading": "Study file", "form": form, "revision": sent.get("revision")}

    def save(data: dict[str, Any]) -> HttpResponse:
        content = data["file"].read(MOST_BYTES + 1) if data["file"] else data["text"].encode()
        entered = decoded(content)
        sent["text"] = entered  # a refused upload is kept as text
        try:
            require_current(request, study)
            drafts.save_draft(
                study, file_text.parse(entered), request.user.username, study.revision
            )
        except drafts.ConflictError as conflict:
            page["revision"] = study.revision  # they have been told, so the next try counts
            raise drafts.ConflictError(FILE_CONFLICT) from conflict
        messages.success(request, "Saved.")
        return redirect("design", study.slug)

    return form.then(save) or render(request, "workbench/edit.html", page)


@member(Role.ANALYST)
def study_file(request: Request, study: Study) -> HttpResponseBase:
    return download(f"{study.slug}.yaml", file_text.dump(drafts.draft_for(study, request.role)))
