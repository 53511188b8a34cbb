"""Participants, as researchers see them."""

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from surveys.access import Request, member, require
from surveys.domain.results.timeline import moments
from surveys.domain.taking import participants, routes
from surveys.domain.taking.flags import flags_of
from surveys.domain.taking.survey import spec_of
from surveys.models import ERASED, Participant, Role, Study
from surveys.models.participants import label
from surveys.views.shared import paged, posted

MOMENTS_PER_PAGE = 25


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
    people = paged(request, found(request, study))
    flags = flags_of(study, [person.pk for person in people])
    listed = [(person, dict.fromkeys(flag.name for flag in flags[person.pk])) for person in people]
    page = {"study": study, "page": people, "listed": listed}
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
        "label": label(study, person.pk),
        "erased": person.state in ERASED,
        "entries": participants.entries(person),
        "pages": routes.length(person.route),
        "version": study.versions.defer("spec", "design").get(pk=person.version_id),
        "consent": spec_of(person.version_id).whole_consent,
        "flags": flags_of(study, [person.pk])[person.pk],
    }
    return render(request, "workbench/participant.html", page)


@member(Role.ANALYST)
def timeline(request: Request, study: Study, number: int) -> HttpResponse:
    person = get_object_or_404(study.participants.filter(test=False), pk=number)
    page = {
        "study": study,
        "person": person,
        "label": label(study, person.pk),
        "erased": person.state in ERASED,
        "page": Paginator(moments(person), MOMENTS_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "workbench/timeline.html", page)


def change(request: Request, study: Study, person: Participant) -> None:
    who = request.user.username
    if posted(request, "erase"):
        require(request.user, study, Role.OWNER)
        participants.erase(person, who)
    else:
        excluded = bool(posted(request, "exclude"))
        participants.set_exclusion(person, excluded, request.POST.get("reason", ""), who)
