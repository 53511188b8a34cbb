"""A study's public link: the consent page, and the way back in for whoever has begun."""

import re

from django.db import DatabaseError, InterfaceError
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.views.decorators.csrf import csrf_exempt

from surveys.access import anyone
from surveys.domain import arrivals, endings, joining
from surveys.domain.survey import survey_of
from surveys.models import Study
from surveys.studyfile.schema import StudyFile
from surveys.studyfile.wording import Wording
from surveys.tokens import new_token
from surveys.views.taking import BROWSER_COOKIE, notice, try_again

YEAR = 365 * 24 * 3600


@anyone
@csrf_exempt  # consent gives a stranger nothing, and must work where cookies are blocked
def enter(request: HttpRequest, slug: str, cohort: str = "") -> HttpResponse:
    words = Wording()
    try:
        study = Study.objects.defer("draft").filter(slug=slug, simulated=False).first()
        if study is None or study.current_id is None:
            return notice(words, words.closed if study else words.bad_link, 404)
        spec = survey_of(study.current_id).spec
        words, cohort = (
            spec.wording,
            cohort or ("main" if "main" in spec.cohorts else next(iter(spec.cohorts))),
        )
        if cohort not in spec.cohorts:
            return notice(words, words.bad_link, 404)
        return admit(request, study, spec, cohort)
    except arrivals.Refusal as refusal:
        return notice(
            words, getattr(words, refusal.reason), 400 if refusal.reason == "bad_link" else 403
        )
    except (DatabaseError, InterfaceError, ConnectionError):
        return try_again(request, words)


def admit(request: HttpRequest, study: Study, spec: StudyFile, name: str) -> HttpResponse:
    cohort = spec.cohorts[name]
    link = arrivals.Link(study, name, cohort, request.GET, request.get_host())
    arrival = arrivals.RECRUITERS[cohort.recruit](link)
    if arrival.ticket and request.GET.get("ticket") != arrival.ticket:
        query = request.GET.copy()
        query.pop("prolific_token", None)
        query["ticket"] = arrival.ticket
        return redirect(f"{request.path}?{query.urlencode()}")

    # The form repeats the cookie, so that a double click is one person even without cookies.
    browser = request.COOKIES.get(BROWSER_COOKIE) or request.POST.get("browser", "")
    browser = browser if re.fullmatch("[0-9a-f]{32}", browser) else new_token()
    if "agree" in request.POST:
        person = joining.join(study, request.POST.get("version", ""), name, arrival, browser)
        return redirect(person or request.get_full_path())
    if person := joining.returning(study, arrival, browser):
        return redirect(person)
    if "decline" in request.POST:
        Study.objects.filter(pk=study.pk).update(declined=F("declined") + 1)
        way_back = endings.farewell(study, cohort, "no_consent", "", arrival.recruiter_id)
        return notice(spec.wording, spec.wording.no_consent, 200, **way_back)

    joining.require_vacancy(study, name, arrival, browser)
    page = {
        "words": spec.wording,
        "study_title": spec.title,
        "consent": spec.consent,
        "version": study.current_id,
        "browser": browser,
    }
    response = HttpResponse(render_to_string("participant/consent.html", page))
    secure = request.is_secure()
    response.set_cookie(
        BROWSER_COOKIE, browser, YEAR, path="/s/", secure=secure, httponly=True, samesite="Lax"
    )
    if "seen" not in request.COOKIES and request.method == "GET":
        Study.objects.filter(pk=study.pk).update(visits=F("visits") + 1)
        response.set_cookie(
            "seen",
            "1",
            YEAR,
            path=f"/s/{study.slug}/",
            secure=secure,
            httponly=True,
            samesite="Lax",
        )
    return response
