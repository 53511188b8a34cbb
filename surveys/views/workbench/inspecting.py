"""Looking at a draft before it opens: its items, its pages and the design check."""

from functools import partial

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import urlencode

from surveys.access import Request, member
from surveys.domain.design import drafts
from surveys.domain.jobs import asking, kinds
from surveys.domain.jobs.fetching import Result
from surveys.models import Role, Study
from surveys.tasktypes.base.block import ItemBlock
from surveys.tasktypes.registry import TASK_TYPES
from surveys.views.shared import may_edit, require_current
from surveys.views.waiting import page_around, when_done, when_ready

CHECK_PAGES = list(
    dict.fromkeys(task.check_page for task in TASK_TYPES.values() if task.check_page)
)


@member(Role.ANALYST)
def items(request: Request, study: Study, number: int = 0) -> HttpResponseBase:
    numbered = enumerate(drafts.draft_of(study).blocks, 1)
    blocks = {position: block for position, block in numbered if isinstance(block, ItemBlock)}
    if request.method == "POST":
        return steer(request, study, number or min(blocks, default=1))
    if not blocks:
        return redirect("preview", study.slug)
    number = number or min(blocks)
    if number not in blocks:
        raise Http404

    which = request.GET.get("which", "used")
    page = request.GET.get("page", "")
    work = kinds.ItemsPage(
        block=number,
        which=which if which in ("used", "certain", "uncertain") else "all",
        page=int(page[:9]) if page.isdecimal() else 1,
        editing=may_edit(request, study),
    )
    context = {"study": study, "blocks": blocks, "number": number, "which": work.which}
    around = partial(page_around, request, "workbench/items.html", context)
    return when_ready(request, work, study, around)


def steer(request: Request, study: Study, number: int) -> HttpResponse:
    require_current(request, study)
    action, _, item = request.POST.get("steer", "").partition(" ")
    chosen = int(item[:18]) if item.removeprefix("-").isdecimal() else None
    work = kinds.Steer(revision=study.revision, block=number, action=action, item=chosen)
    return when_done(request, asking.start(work, study, request.user.username))


@member(Role.ANALYST)
def preview(request: Request, study: Study) -> HttpResponseBase:
    context = {"study": study, "variants": list(drafts.draft_of(study).layout.arms)}
    around = partial(page_around, request, "workbench/preview.html", context)
    return when_ready(request, kinds.PreviewPage(), study, around)


@member(Role.ANALYST)
def check(request: Request, study: Study) -> HttpResponseBase:
    def respond(result: Result) -> HttpResponse:
        checked = result.json()
        page = {
            "study": study,
            "check": checked,
            "task_pages": CHECK_PAGES,
            "power_query": urlencode(checked["power"]["assumptions"]) if checked["power"] else "",
            "only_judges": drafts.draft_of(study).only_judges,
            "changed": drafts.has_changes(study),
            "editing": may_edit(request, study),
        }
        return render(request, "workbench/check.html", page)

    return when_ready(request, kinds.Check(), study, respond)
