"""Participants, as researchers see them."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from surveys.access import Request, member, require
from surveys.domain.taking import participants, routes
from surveys.models import ERASED, Participant, Role, Study
from surveys.views.shared import paged, posted


def found(request: Request, study: Study) -> QuerySet[Participant]:
    """A hit for a code or an id tells whose answers these are, so each needs its role."""
    people = study.participants.filter(test=False).defer("route").order_by("-pk")
    wanted = request.GET.get("q", "").strip()
    if not wanted:
        return people
    matches = people.none()
    number = wanted.upper().removeprefix("SIM").removeprefix("P")
    if number.isdecimal():
        matches |= people.filter(pk=number)
    if request.role >= Role.EDITOR:
        matches |= people.filter(code=wanted.upper())
    if request.role >= Role.OWNER:
        matches |= people.filter(recruiter_id__iexact=wanted)
    return matches


@member(Role.ANALYST)
def listing(request: Request, study: Study) -> HttpResponse:
    page = {"study": study, "page": paged(request, found(request, study))}
    return render(request, "workbench/participants.html", page)


@member(Role.ANALYST)
def participant(request: Request, study: Study, number: int) -> HttpResponse:
    person = get_object_or_404(study.participants.filter(test=False), pk=number)
    if request.method == "POST":
        change(request, study, person)
        return redirect("participant", study.slug, number)
    page = {
        "study": study,
        "person": person,
        "label": participants.label(study, person.pk),
        "erased": person.state in ERASED,
        "entries": participants.entries(person),
        "pages": routes.length(person.route),
        "version": study.versions.defer("design").get(pk=person.version_id),
    }
    return render(request, "workbench/participant.html", page)


def change(request: Request, study: Study, person: Participant) -> None:
    who = request.user.username
    if posted(request, "erase"):
        require(request.user, study, Role.OWNER)
        participants.erase(person, who)
    else:
        excluded = bool(posted(request, "exclude"))
        participants.set_exclusion(person, excluded, request.POST.get("reason", ""), who)
