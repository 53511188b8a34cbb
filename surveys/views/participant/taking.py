"""A participant's pages, at their own secret address."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from django.db import DatabaseError, InterfaceError, connection
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from surveys.access import anyone
from surveys.display.wording import Wording
from surveys.domain.taking import earnings, endings, joining, participants
from surveys.domain.taking.answering import Place, place_of, submit
from surveys.models import ERASED, Participant, Seat, State, Study
from surveys.prepared import Prepared
from surveys.studyfile.schema import DEBRIEF
from surveys.tasktypes.base.pacing import TooSoonError
from surveys.tasktypes.base.steps import InvalidFormError
from surveys.tokens import new_token
from surveys.views.participant.pages import step_page

logger = logging.getLogger(__name__)
DOUBLE_CLICK = timedelta(seconds=2)
DEFAULT_WORDS = Wording()
Response = TypeVar("Response", bound=HttpResponse)


def notice(words: Wording, title: str, status: int = 200, **page: object) -> HttpResponse:
    return HttpResponse(
        render_to_string("participant/notice.html", {"words": words, "title": title} | page),
        status=status,
    )


def try_again(request: HttpRequest, words: Wording) -> HttpResponse:
    """The database is down or the disk is full. The page holds what was entered, to send again."""
    logger.exception("A participant's request failed.")
    connection.close()
    entered = [(name, value) for name, values in request.POST.lists() for value in values]
    return notice(words, words.retry, 503, retry=request.method, entered=entered)


def own_page(view: Callable[[HttpRequest, Place], HttpResponse]) -> Callable[..., HttpResponse]:
    """Finds the record that the address names. One left on a shared device shows nothing."""

    def guarded(request: HttpRequest, token: str) -> HttpResponse:
        words = DEFAULT_WORDS
        try:
            if (place := place_of(token)) is None:
                return notice(words, words.bad_link, 404)
            words = place.survey.spec.wording
            if place.vacated:
                return vacant(place)
            response = view(request, place)
            if place.seat == Seat.SHARED:  # takes what was typed off an abandoned screen
                response.headers["Refresh"] = 60 * place.survey.spec.abandon_minutes + 1
            return response
        except (DatabaseError, InterfaceError):
            return try_again(request, words)

    return anyone(csrf_exempt(guarded))


@own_page
def page(request: HttpRequest, place: Place) -> HttpResponse:
    if request.method == "POST":
        return answer(request, place)
    if place.state != State.ACTIVE:
        return ending(place)
    if "again" in request.META.get("QUERY_STRING", ""):
        return shown(place, {"again": True})
    return shown(place, {})


def answer(request: HttpRequest, place: Place) -> HttpResponse:
    try:
        stored = submit(place, request.POST)
    except InvalidFormError as error:
        return shown(
            place, {"mistakes": error.messages, "entered": dict(request.POST.lists())}, 400
        )
    except TooSoonError as error:
        notes = {"template": "pacing/too_soon.html", "held_page": place.step.template}
        return shown(
            place, notes | {"too_soon": str(error), "entered": dict(request.POST.lists())}, 400
        )
    if not stored and is_outdated(request, place):
        return HttpResponseRedirect(f"{request.path}?again", status=303)
    return HttpResponseRedirect(request.path, status=303)


def is_outdated(request: HttpRequest, place: Place) -> bool:
    """Whether the form came from an earlier page, as with Back, and not from a double click."""
    if place.state != State.ACTIVE or request.POST.get("move") == str(place.moves):
        return False
    return datetime.now(UTC) - place.last_move >= DOUBLE_CLICK


def shown(place: Place, notes: dict[str, object], status: int = 200) -> HttpResponse:
    return HttpResponse(step_page(place, notes), status=status)


@Prepared
def person_by_id(number: Any) -> QuerySet[Participant]:
    return Participant.objects.filter(pk=number)


@Prepared
def study_by_id(number: Any) -> QuerySet[Study]:
    return Study.objects.defer("draft").filter(pk=number)


def record_of(place: Place) -> Participant:
    (person,) = person_by_id.objects(place.id)
    (person.study,) = study_by_id.objects(person.study_id)
    return person


def ending(place: Place) -> HttpResponse:
    person = record_of(place)
    spec = place.survey.spec
    erased = person.state in ERASED
    way_back = endings.way_back_for(person, spec.cohorts[person.cohort])
    # The default text invites them to close the page, and then they wouldn't be paid.
    debriefed = person.state == State.FINISHED and not (way_back.link and spec.debrief == DEBRIEF)
    return notice(
        spec.wording,
        spec.wording.withdrawn if erased else getattr(spec.wording, person.state),
        text=spec.debrief if debriefed else "",
        way_back=way_back,
        bonus=earnings.told(person, spec) if person.state == State.FINISHED else "",
        test=person.test,
        may_withdraw=not erased,
        next_person=person.seat == Seat.SHARED,
    )


@own_page
def withdraw(request: HttpRequest, place: Place) -> HttpResponse:
    person = record_of(place)
    if request.method == "POST":
        participants.erase(person)
    if person.state in ERASED:
        return redirect(person)
    words = place.survey.spec.wording
    return notice(
        words, words.withdraw, text=words.confirm_withdraw, confirm=True, back=words.keep_going
    )


@own_page
def next_person(request: HttpRequest, place: Place) -> HttpResponse:
    """Hands a shared device on, which closes this record's address for good."""
    if place.seat != Seat.SHARED:
        return redirect(record_of(place))
    if request.method != "POST":
        words = place.survey.spec.wording
        text = words.confirm_next_person
        return notice(words, words.next_person, text=text, confirm=True, back=words.carry_on)
    joining.vacate(place.id)
    return forget_pages(redirect(fresh_start(place) or record_of(place)))


def fresh_start(place: Place) -> str:
    """The cohort's link, unless each person needs a link of their own."""
    person = record_of(place)
    if place.survey.spec.cohorts[person.cohort].recruit != "link":
        return ""
    return reverse("enter", args=[person.study.slug, person.cohort])


def vacant(place: Place) -> HttpResponse:
    words = place.survey.spec.wording
    link = fresh_start(place)
    return notice(words, words.vacated, 410, text=words.closed_record, fresh_start=link)


def forget_pages(response: Response) -> Response:
    """A browser keeps even uncacheable pages for its Back button, until a cookie changes."""
    response.set_cookie("handed_on", new_token(), httponly=True, samesite="Lax")
    return response
