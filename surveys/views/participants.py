"""Participants, as researchers see them."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from surveys import domain
from surveys.access import Request, member, require
from surveys.models import ERASED, Participant, Role, Study
from surveys.views.shared import paged, posted


def found(request: Request, study: Study) -> QuerySet[Participant]:
    """A hit for a code or an id tells whose answers these are, so each needs its role."""
    people = study.participants.filter(test=False).defer("path").order_by("-pk")
    if not (wanted := request.GET.get("q", "").strip()):
        return people
    matches = people.none()
    if (number := wanted.upper().removeprefix("SIM").removeprefix("P")).isdecimal():
        matches |= people.filter(pk=number)
    if request.role >= Role.EDITOR:
        matches |= people.filter(code=wanted.upper())
    if request.role >= Role.OWNER:
        matches |= people.filter(recruiter_id__iexact=wanted)
    return matches


@member(Role.ANALYST)
def participants(request: Request, study: Study) -> HttpResponse:
    return render(
        request,
        "workbench/participants.html",
        {"study": study, "page": paged(request, found(request, study))},
    )


@member(Role.ANALYST)
def participant(request: Request, study: Study, number: int) -> HttpResponse:
    person, who = (
        get_object_or_404(study.participants.filter(test=False), pk=number),
        request.user.username,
    )
    if posted(request, "erase"):
        require(request.user, study, Role.OWNER)
        domain.participants.erase(person, who)
    elif request.method == "POST":
        domain.participants.set_exclusion(
            person, bool(posted(request, "exclude")), request.POST.get("reason", ""), who
        )
    else:
        page = {
            "study": study,
            "person": person,
            "label": domain.participants.label(study, person.pk),
            "erased": person.state in ERASED,
            "answers": person.answers.order_by("move", "pk"),
            "pages": len(person.path.split()),
            "version": study.versions.defer("design").get(pk=person.version_id),
        }
        return render(request, "workbench/participant.html", page)
    return redirect("participant", study.slug, number)
