"""A participant's pages, at their own secret address."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import TypeVar

from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from surveys import domain
from surveys.access import anyone
from surveys.domain.answering import Place, place_of, submit
from surveys.domain.survey import Survey
from surveys.models import ERASED, Participant, Seat, State
from surveys.studyfile.schema import DEBRIEF
from surveys.studyfile.wording import Wording
from surveys.tasktypes.base import Fields, Mistake
from surveys.tokens import new_token

logger = logging.getLogger(__name__)
BLANKS = {
    name: new_token() for name in ["move", "number", "count"]
}  # no study's text can hold them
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
    return shown(place, {"again": True} if "again" in request.META.get("QUERY_STRING", "") else {})


def answer(request: HttpRequest, place: Place) -> HttpResponse:
    try:
        stored = submit(place, request.POST)
    except Mistake as mistake:
        return shown(
            place, {"mistakes": mistake.messages, "entered": dict(request.POST.lists())}, 400
        )
    quiet = stored or place.state != State.ACTIVE or request.POST.get("move") == str(place.moves)
    quiet = quiet or datetime.now(UTC) - place.last_move < DOUBLE_CLICK
    return HttpResponseRedirect(request.path + ("" if quiet else "?again"), status=303)


def rendered(
    survey: Survey, key: str, variant: str, test: bool, shared: bool, memo: Fields, extra: Fields
) -> str:
    step = survey.steps[key]
    frame = {
        "words": step.words,
        "study_title": survey.spec.title,
        "template": step.template,
        "instructions": survey.spec.instructions,
        "test": test,
        "shared": shared,
    }
    return render_to_string(
        "participant/step.html",
        step.show(survey.spec.variants[variant], memo) | frame | BLANKS | extra,
    )


@lru_cache(maxsize=1024)
def blank_page(survey: Survey, key: str, variant: str, test: bool, shared: bool) -> str:
    """A step looks the same to everyone in a variant, apart from three numbers."""
    return rendered(survey, key, variant, test, shared, {}, {})


def shown(place: Place, extra: Fields, status: int = 200) -> HttpResponse:
    shared = place.seat == Seat.SHARED
    which = place.survey, place.keys[place.position], place.variant, place.test, shared
    html = rendered(*which, place.remembered, extra) if place.memo or extra else blank_page(*which)
    for blank, number in zip(
        BLANKS.values(), [place.moves, place.position + 1, len(place.keys)], strict=True
    ):
        html = html.replace(blank, str(number))
    return HttpResponse(html, status=status)


def record_of(place: Place) -> Participant:
    return Participant.objects.select_related("study").get(pk=place.id)


def ending(place: Place) -> HttpResponse:
    person = record_of(place)
    spec = place.survey.spec
    erased = person.state in ERASED
    way_back = domain.endings.way_back_for(person, spec.cohorts[person.cohort])
    # The default text invites them to close the page, and then they wouldn't be paid.
    debriefed = person.state == State.FINISHED and not (way_back.link and spec.debrief == DEBRIEF)
    return notice(
        spec.wording,
        spec.wording.withdrawn if erased else getattr(spec.wording, person.state),
        text=spec.debrief if debriefed else "",
        way_back=way_back,
        test=person.test,
        may_withdraw=not erased,
        next_person=person.seat == Seat.SHARED,
    )


@own_page
def withdraw(request: HttpRequest, place: Place) -> HttpResponse:
    person = record_of(place)
    if request.method == "POST":
        domain.participants.erase(person)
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
    domain.joining.vacate(place.id)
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
