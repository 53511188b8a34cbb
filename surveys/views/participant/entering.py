"""A study's public link: the consent page, and the way back in for whoever has begun."""

import re

from django.db import DatabaseError, InterfaceError
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from surveys.access import anyone
from surveys.display.wording import Wording
from surveys.domain.recruiting import links, listings
from surveys.domain.taking import arrivals, endings, joining
from surveys.domain.taking.identities import LostKeyError
from surveys.domain.taking.survey import survey_of
from surveys.models import Study
from surveys.studyfile.schema import StudyFile
from surveys.tokens import new_token
from surveys.views.participant.taking import DEFAULT_WORDS, forget_pages, notice, try_again

YEAR = 365 * 24 * 3600


@anyone
@csrf_exempt  # consent gives a stranger nothing, and must work where cookies are blocked
def enter(request: HttpRequest, slug: str, cohort: str = "") -> HttpResponse:
    words = DEFAULT_WORDS
    try:
        study = joining.study_at(slug)
        if study is None:
            return notice(words, words.bad_link, 404)
        if study.current_id is None:
            return notice(words, words.closed, 404)
        spec = survey_of(study.current_id).spec
        words = spec.wording
        return enter_cohort(request, study, spec, cohort or default_cohort(spec))
    except (DatabaseError, InterfaceError, ConnectionError, LostKeyError):
        return try_again(request, words)


def default_cohort(spec: StudyFile) -> str:
    return "main" if "main" in spec.cohorts else next(iter(spec.cohorts))


def enter_cohort(request: HttpRequest, study: Study, spec: StudyFile, name: str) -> HttpResponse:
    if name not in spec.cohorts:
        return notice(spec.wording, spec.wording.bad_link, 404)
    try:
        response = admit(request, opened_link(request, study, spec, name))
    except arrivals.Refusal as refusal:
        response = refusal_page(spec.wording, refusal)
    if spec.cohorts[name].shared_devices:
        return forget_pages(response)
    return response


def refusal_page(words: Wording, refusal: arrivals.Refusal) -> HttpResponse:
    if refusal.reason == "bad_link":
        return notice(words, words.bad_link, 400)
    texts = {
        "closed": words.closed,
        "full": words.full,
        "in_use": words.in_use,
        "took_part": words.took_part,
    }
    return notice(words, texts[refusal.reason], 403)


def random_value(*given: str | None) -> str:
    """The first that we may have handed out, or a new one."""
    for value in given:
        if value and re.fullmatch("[0-9a-f]{32}", value):
            return value
    return new_token()


def opened_link(request: HttpRequest, study: Study, spec: StudyFile, name: str) -> arrivals.Link:
    """The form repeats the cookie, so that a double click is one person even without cookies."""
    browser = random_value(request.COOKIES.get("browser"), request.POST.get("browser"))
    shared = spec.cohorts[name].shared_devices
    visitor = random_value(request.POST.get("visitor")) if shared else browser
    return arrivals.Link(study, spec, name, request.GET, request.get_host(), browser, visitor)


def admit(request: HttpRequest, link: arrivals.Link) -> HttpResponse:
    arrival = links.RECRUITERS[link.cohort.recruit](link)
    if arrival.ticket and request.GET.get("ticket") != arrival.ticket:
        query = request.GET.copy()
        query.pop("prolific_token", None)
        query["ticket"] = arrival.ticket
        return redirect(f"{request.path}?{query.urlencode()}")
    if link.cohort.shared_devices:
        joining.vacate_device(link, arrival)

    if "agree" in request.POST:
        look_for_freed_places(link)
        person = joining.join(link, arrival, request.POST.get("version", ""))
        return redirect(person or request.get_full_path())
    person = joining.returning(link, arrival)
    if person:
        return redirect(person)
    if "decline" in request.POST:
        return decline(link, arrival)
    look_for_freed_places(link)
    joining.require_vacancy(link.study, link.name, arrival)
    return consent_page(request, link)


def look_for_freed_places(link: arrivals.Link) -> None:
    if link.cohort.recruit == "prolific":
        listings.sync_if_full(link.study, link.name)


def decline(link: arrivals.Link, arrival: arrivals.Arrival) -> HttpResponse:
    joining.decline(link, arrival)
    words = link.spec.wording
    way_back = endings.way_back(link.study, link.cohort, "no_consent", arrival.recruiter_id)
    in_lab = link.cohort.shared_devices and link.cohort.recruit == "link"
    fresh_start = reverse("enter", args=[link.study.slug, link.name]) if in_lab else ""
    return notice(words, words.no_consent, way_back=way_back, fresh_start=fresh_start)


def consent_page(request: HttpRequest, link: arrivals.Link) -> HttpResponse:
    page = {
        "words": link.spec.wording,
        "study_title": link.spec.title,
        "consent": link.spec.whole_consent,
        "version": link.study.current_id,
        "link": link,
    }
    if link.cohort.shared_devices:
        response = kept_for_back_button(request, page)
    else:
        response = HttpResponse(render_to_string("participant/consent.html", page))

    def remember(name: str, value: str, path: str) -> None:
        secure = request.is_secure()
        response.set_cookie(
            name, value, max_age=YEAR, path=path, secure=secure, httponly=True, samesite="Lax"
        )

    remember("browser", link.browser, "/s/")
    if link.cohort.shared_devices or "seen" not in request.COOKIES:
        Study.objects.filter(pk=link.study.pk).update(visits=F("visits") + 1)
        remember("seen", "1", f"/s/{link.study.slug}/")
    return response


def kept_for_back_button(request: HttpRequest, page: dict[str, object]) -> HttpResponse:
    """If Back asked us for this page, that would look like the next person, and end their study.

    With `no-cache` a browser asks only when the link is opened anew. It would drop its copy on a
    POST to the same address, so the form goes to a slightly different one.
    """
    query = request.GET.copy()
    query["consent"] = "1"
    html = render_to_string("participant/consent.html", page | {"action": f"?{query.urlencode()}"})
    return HttpResponse(html, headers={"Cache-Control": "private, no-cache"})
