"""The list of studies, starting one, and a study's live page."""

from functools import partial
from typing import Any

from django import forms
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from explainers.common.errors import InputError
from explainers.common.yamlfile import MOST_BYTES, decoded
from surveys.access import Request, logged_in, member
from surveys.domain.accounts import members
from surveys.domain.design import drafts, file_text, studies, templates
from surveys.domain.jobs import asking, kinds
from surveys.domain.recruiting import links
from surveys.domain.results import monitor
from surveys.domain.taking.places import Standing
from surveys.models import Participant, Role, State, StoredBundle, Study
from surveys.receipts import repeatable
from surveys.views.shared import base_url, choose_project, paged, posted, require_current
from surveys.views.waiting import when_done
from surveys.views.workbench.forms import Form
from surveys.views.workbench.library import add_table, sent_form

SIMULATED_PARTICIPANTS = 40
RECENT_TABLES = 5


class TemplateForm(Form):
    title = forms.CharField(max_length=200, help_text="Participants see it.")
    bundle = forms.ModelChoiceField(StoredBundle.objects.none(), label="Model", empty_label=None)
    template = forms.ChoiceField(
        choices=list(templates.QUESTIONS.items()),
        widget=forms.RadioSelect,
        initial=next(iter(templates.QUESTIONS)),
        label="Question",
    )


class FileForm(Form):
    file = forms.FileField(
        label="Study file", help_text="YAML. Its bundles and tables must be in the project already."
    )


@logged_in
def home(request: Request) -> HttpResponse:
    finishers = Participant.objects.filter(study=OuterRef("pk"), test=False, state=State.FINISHED)
    finished = finishers.order_by().values("study").annotate(count=Count("pk")).values("count")
    listed = (
        Study.objects.filter(project__in=members.projects_of(request.user))
        .select_related("project")
        .defer("draft")
        .annotate(finished=Subquery(finished))
    )
    return render(request, "workbench/home.html", {"page": paged(request, listed)})


@logged_in
def new_study(request: Request) -> HttpResponseBase:
    who = request.user.username
    projects = members.projects_of(request.user, Role.EDITOR)
    stored = StoredBundle.objects.filter(project__in=projects).defer("columns")
    tables = [bundle for bundle in stored if bundle.is_table]
    bundles = stored.exclude(pk__in=[table.pk for table in tables])
    table = sent_form(request, "table")
    suggested = {key: request.GET[key] for key in ["bundle", "template"] if key in request.GET}
    template = TemplateForm(posted(request, "template"), initial=suggested)
    template.fields["bundle"] = forms.ModelChoiceField(bundles, label="Model", empty_label=None)
    sent = posted(request, "file")
    file = FileForm(sent, request.FILES if sent else None)
    choose_project(file, request)

    def from_template(data: dict[str, Any]) -> HttpResponse:
        slug = studies.free_slug(slugify(data["title"]) or "study")
        study = templates.create(data["template"], data["bundle"], slug, data["title"], who)
        return redirect("design", study.slug)

    def from_file(data: dict[str, Any]) -> HttpResponse:
        spec = file_text.parse(decoded(data["file"].read(MOST_BYTES + 1)))
        return redirect("design", studies.create(data["project"], spec, who).slug)

    page = {
        "template": template,
        "file": file,
        "table": table,
        "projects": projects.exists(),
        "bundles": bundles.exists(),
        "tables": tables[:RECENT_TABLES],
    }
    return (
        template.then(from_template)
        or file.then(from_file)
        or table.then(partial(add_table, request))
        or render(request, "workbench/new_study.html", page)
    )


@member(Role.ANALYST)
def overview(request: Request, study: Study) -> HttpResponse:
    page = {
        "study": study,
        "live": monitor.overview(study),
        "links": links.entry_links(base_url(request), study),
        "changed": drafts.has_changes(study),
        "standings": Standing.labels,
    }
    return render(request, "workbench/overview.html", page)


@member(Role.EDITOR)
@require_POST
def act(request: Request, study: Study) -> HttpResponse:
    who = request.user.username
    work: kinds.Action
    match request.POST.get("action", ""):
        case "pause" | "resume" | "close" as action:
            studies.move(study, action, who)
            return redirect(study)
        case "copy":
            return redirect("design", studies.copy(study, who).slug)
        case "delete":
            studies.delete(study)
            return redirect("home")
        case "open":
            require_checked(request, study)
            work = kinds.Open(revision=study.revision)
        case "simulate":
            work = kinds.Simulate(participants=SIMULATED_PARTICIPANTS)
        case "test":
            repeatable(request)
            work = kinds.TrialRun(variant=request.POST.get("variant", ""))
        case _:
            raise InputError("That isn't something a study can do.")
    return when_done(request, asking.start(work, study, who))


def require_checked(request: Request, study: Study) -> None:
    try:
        require_current(request, study)
    except drafts.ConflictError as conflict:
        advice = "Nothing was opened. Read the check of the design as it is now, and open that."
        raise drafts.ConflictError(advice) from conflict


@member(Role.ANALYST)
def audit(request: Request, study: Study) -> HttpResponse:
    versions = study.versions.filter(number__isnull=False).defer("spec", "design")
    page = {"study": study, "versions": versions, "page": paged(request, study.audit.all())}
    return render(request, "workbench/audit.html", page)
