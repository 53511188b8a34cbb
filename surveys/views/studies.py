"""The list of studies, starting one, and a study's live page."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from explainers.common.errors import InputError
from explainers.common.yamlfile import MOST_BYTES, decoded
from surveys import domain
from surveys.access import Request, logged_in, member
from surveys.domain.editing import TEMPLATES
from surveys.models import Participant, Role, State, StoredBundle, Study
from surveys.receipts import repeatable
from surveys.studyfile.text import parse
from surveys.views.forms import Form
from surveys.views.shared import base_url, choose_project, paged, posted


class TemplateForm(Form):
    title = forms.CharField(max_length=200, help_text="Participants see it.")
    bundle = forms.ModelChoiceField(StoredBundle.objects.none(), label="Model", empty_label=None)
    template = forms.ChoiceField(
        choices=list(TEMPLATES.items()),
        widget=forms.RadioSelect,
        initial="uncertainty",
        label="Question",
    )


class FileForm(Form):
    file = forms.FileField(
        label="Study file", help_text="YAML. Its bundles must be in the project already."
    )


@logged_in
def home(request: Request) -> HttpResponse:
    done = (
        Participant.objects.filter(study=OuterRef("pk"), test=False, state=State.FINISHED)
        .order_by()
        .values("study")
    )
    studies = (
        Study.objects.filter(project__in=domain.accounts.projects_of(request.user))
        .select_related("project")
        .defer("draft")
    )
    studies = studies.annotate(finished=Subquery(done.annotate(n=Count("pk")).values("n")))
    return render(request, "workbench/home.html", {"page": paged(request, studies)})


@logged_in
def new_study(request: Request) -> HttpResponse:
    who, editable = request.user.username, domain.accounts.projects_of(request.user, Role.EDITOR)
    bundles = StoredBundle.objects.filter(project__in=editable)
    template = TemplateForm(
        posted(request, "template"),
        initial={key: request.GET[key] for key in ["bundle", "template"] if key in request.GET},
    )
    template.fields["bundle"] = forms.ModelChoiceField(bundles, label="Model", empty_label=None)
    file = FileForm(sent := posted(request, "file"), request.FILES if sent else None)
    choose_project(file, request)

    def from_template(data: dict[str, Any]) -> HttpResponse:
        slug, bundle = domain.studies.free_slug(slugify(data["title"]) or "study"), data["bundle"]
        return redirect(
            "design",
            domain.editing.from_template(
                bundle.project, data["template"], bundle, slug, data["title"], who
            ).slug,
        )

    def from_file(data: dict[str, Any]) -> HttpResponse:
        spec = parse(decoded(data["file"].read(MOST_BYTES + 1)))
        return redirect("design", domain.studies.create(data["project"], spec, who).slug)

    page = {"template": template, "file": file, "bundles": bundles.exists()}
    return (
        template.then(from_template)
        or file.then(from_file)
        or render(request, "workbench/new_study.html", page)
    )


@member(Role.ANALYST)
def overview(request: Request, study: Study) -> HttpResponse:
    page = {
        "study": study,
        "live": domain.monitor.overview(study),
        "links": domain.arrivals.entry_links(base_url(request), study),
        "changed": domain.studies.has_changes(study),
        "standings": domain.places.Standing.labels,
    }
    return render(request, "workbench/overview.html", page)


@member(Role.EDITOR)
@require_POST
def act(request: Request, study: Study) -> HttpResponse:
    who, action = request.user.username, request.POST.get("action", "")
    match action:
        case "open":
            domain.studies.open_study(study, who)
            messages.success(request, "The design is frozen, and new participants get it.")
        case "pause" | "resume" | "close":
            domain.studies.move(study, action, who)
        case "copy":
            return redirect("design", domain.studies.copy(study, who).slug)
        case "simulate":
            return redirect("results", domain.simulation.simulate(study, 40, who).slug)
        case "test":
            repeatable(request)
            return redirect(domain.studies.start_test_run(study, request.POST.get("variant", "")))
        case "delete":
            domain.studies.delete(study)
            return redirect("home")
        case _:
            raise InputError("That isn't something a study can do.")
    return redirect(study)


@member(Role.ANALYST)
def audit(request: Request, study: Study) -> HttpResponse:
    versions = study.versions.filter(number__isnull=False).defer("spec", "design")
    return render(
        request,
        "workbench/audit.html",
        {"study": study, "versions": versions, "page": paged(request, study.audit.all())},
    )
