"""A participant's pages, at their own secret address."""

import logging
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.views.decorators.csrf import csrf_exempt

from surveys import domain
from surveys.access import anyone
from surveys.domain.answering import Place, place_of, submit
from surveys.domain.survey import Survey
from surveys.models import Participant, State
from surveys.studyfile.wording import Wording
from surveys.tasktypes.base import Fields, Mistake
from surveys.tokens import new_token

logger = logging.getLogger(__name__)
BLANKS = {
    name: new_token() for name in ["move", "number", "count"]
}  # no study's text can hold them
DOUBLE_CLICK = timedelta(seconds=2)
BROWSER_COOKIE = "browser"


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
    return notice(words, words.retry, 503, retry=True, entered=entered)


@anyone
@csrf_exempt
def page(request: HttpRequest, token: str) -> HttpResponse:
    words = None
    try:
        if (place := place_of(token)) is None:
            return notice(Wording(), Wording().bad_link, 404)
        words = place.survey.spec.wording
        if request.method == "POST":
            return answer(request, place)
        if place.state != State.ACTIVE:
            return ending(token, place.survey)
        return shown(
            place, {"again": True} if "again" in request.META.get("QUERY_STRING", "") else {}
        )
    except (DatabaseError, InterfaceError):
        return try_again(request, words or Wording())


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
    survey: Survey, key: str, variant: str, test: bool, memo: Fields, extra: Fields
) -> str:
    step = survey.steps[key]
    frame = {
        "words": step.words,
        "study_title": survey.spec.title,
        "template": step.template,
        "instructions": survey.spec.instructions,
        "test": test,
    }
    return render_to_string(
        "participant/step.html",
        step.show(survey.spec.variants[variant], memo) | frame | BLANKS | extra,
    )


@lru_cache(maxsize=1024)
def blank_page(survey: Survey, key: str, variant: str, test: bool) -> str:
    """A step looks the same to everyone in a variant, apart from three numbers."""
    return rendered(survey, key, variant, test, {}, {})


def shown(place: Place, extra: Fields, status: int = 200) -> HttpResponse:
    which = place.survey, place.keys[place.position], place.variant, place.test
    html = rendered(*which, place.remembered, extra) if place.memo or extra else blank_page(*which)
    for blank, number in zip(
        BLANKS.values(), [place.moves, place.position + 1, len(place.keys)], strict=True
    ):
        html = html.replace(blank, str(number))
    return HttpResponse(html, status=status)


def ending(token: str, survey: Survey) -> HttpResponse:
    person, words = (
        Participant.objects.select_related("study").get(token=token),
        survey.spec.wording,
    )
    if person.state in (State.WITHDRAWN, State.ERASED):
        return notice(words, words.withdrawn)
    cohort = survey.spec.cohorts[person.cohort]
    way_back = domain.endings.farewell(
        person.study, cohort, person.state, person.code, person.recruiter_id
    )
    return notice(
        words,
        getattr(words, person.state),
        text=survey.spec.debrief if person.state == State.FINISHED else "",
        test=person.test,
        may_withdraw=True,
        next_person=cohort.shared_devices and not person.test,
        **({} if person.test else way_back),
    )


@anyone
@csrf_exempt
def withdraw(request: HttpRequest, token: str) -> HttpResponse:
    person = get_object_or_404(Participant, token=token)
    if request.method == "POST":
        domain.participants.erase(person)
        return redirect(person)
    words = domain.survey.survey_of(person.version_id).spec.wording
    return notice(words, words.withdraw, text=words.confirm_withdraw, confirm=True)


@anyone
@csrf_exempt
def next_person(request: HttpRequest, token: str) -> HttpResponse:
    """On a shared device: forgets the browser, so that the entry link starts afresh."""
    person = get_object_or_404(Participant, token=token)
    cohort = domain.survey.survey_of(person.version_id).spec.cohorts[person.cohort]
    if request.method != "POST" or not cohort.shared_devices or person.state == State.ACTIVE:
        return redirect(person)
    response = redirect("enter", person.study.slug, person.cohort)
    response.delete_cookie(BROWSER_COOKIE, "/s/")
    response.delete_cookie("seen", f"/s/{person.study.slug}/")
    return response
