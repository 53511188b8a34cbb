"""Looking at a draft before it opens: its items, its pages and the design check."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import urlencode

from surveys import domain
from surveys.access import Request, member
from surveys.domain.survey import Survey
from surveys.models import Role, Study
from surveys.studyfile.wording import Wording
from surveys.tasktypes.base import ItemBlock
from surveys.tasktypes.forecast import all_context
from surveys.views.shared import may_edit, paged


@member(Role.ANALYST)
def items(request: Request, study: Study, number: int = 0) -> HttpResponse:
    spec = domain.studies.draft_of(study)
    blocks = {i: block for i, block in enumerate(spec.blocks, 1) if isinstance(block, ItemBlock)}
    if not blocks:
        return redirect("design", study.slug)
    if (number := number or min(blocks)) not in blocks:
        raise Http404
    if request.method == "POST":
        action, _, item = request.POST.get("steer", "").partition(" ")
        chosen = int(item) if item.removeprefix("-").isdecimal() else None
        domain.editing.steer(study, number - 1, action, chosen, request.user.username)
        return redirect("items", study.slug, number)

    block, checked = blocks[number], domain.check.check(study.project, spec)
    bundle, kind = checked.bundle(block.bundle), getattr(block, "uncertainty", None)
    kind = kind if kind in bundle.manifest.thresholds else None
    drawn = checked.design[number - 1] if checked.design else {}
    stray = [] if drawn else [{"item": item} for item in block.pins if item in bundle.items.index]
    used = {
        "Context": all_context(drawn),
        "Questions": sum(drawn.get("sets", []), []),
        "Practice": drawn.get("practice", []),
        "Pinned": stray,
    }
    others = paged(
        request, domain.browsing.item_ids(bundle, kind, request.GET.get("which", "")), 12
    )
    if browsing := "which" in request.GET:
        used = {"All items": [{"item": item} for item in others]}
    groups = {
        name: [
            domain.browsing.described(
                bundle, e["item"], kind, spec.methods * (name not in ("Questions", "Practice"))
            )
            | {"near": e.get("near"), "beside": [c["item"] for c in e.get("context", [])]}
            for e in entries
        ]
        for name, entries in used.items()
    }
    page = {
        "study": study,
        "blocks": blocks,
        "number": number,
        "groups": groups,
        "pins": block.pins,
        "shared_context": kind and not getattr(block, "paired", False),
        "changes": [row for row in checked.changes if row["block"] == drawn["name"]],
        "kind": kind,
    }
    page |= {
        "errors": checked.errors,
        "page": browsing and others,
        "words": Wording(),
        "editing": may_edit(request, study),
    }
    return render(request, "workbench/items.html", page)


@member(Role.ANALYST)
def preview(request: Request, study: Study) -> HttpResponse:
    spec = domain.studies.draft_of(study)
    checked = domain.check.check(study.project, spec)
    blocks = checked.design and domain.preview.side_by_side(Survey(spec, checked.design), 1)
    return render(
        request,
        "workbench/preview.html",
        {"study": study, "spec": spec, "blocks": blocks, "errors": checked.errors},
    )


@member(Role.ANALYST)
def check(request: Request, study: Study) -> HttpResponse:
    checked = domain.check.check(study.project, domain.studies.draft_of(study))
    page = {
        "study": study,
        "check": checked.to_dict(),
        "power_query": checked.planned and urlencode(checked.planned.model_dump()),
        "changed": domain.studies.has_changes(study),
        "editing": may_edit(request, study),
    }
    return render(request, "workbench/check.html", page)
