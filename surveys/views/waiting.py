"""Pages whose work is done by a job. A browser is shown the progress; a program just waits."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from surveys.domain.jobs import asking, fetching
from surveys.domain.jobs.fetching import Result
from surveys.domain.jobs.kinds import KINDS, Reading
from surveys.middleware import refusal
from surveys.models import Job
from surveys.tokens import new_token
from surveys.views.shared import response_of

PATIENCE = 1.5  # seconds before the progress is shown, and then between its updates
PART = new_token()  # stands for a job's part of a page; no study's text can hold it


def is_browser(request: HttpRequest) -> bool:
    return "text/html" in request.headers.get("Accept", "")


def address_for(request: HttpRequest, job: Job) -> str:
    """This very page, but waiting for this job."""
    query = request.GET.copy()
    query["job"] = str(job.pk)
    return f"{request.path}?{query.urlencode()}"


def progress_page(request: HttpRequest, job: Job, address: str) -> HttpResponse:
    page = {"job": job, "title": KINDS[job.kind].title, "address": address}
    response = render(request, "workbench/waiting.html", page, status=202)
    response.headers["Refresh"] = f"1; url={address}"
    return response


def when_ready(
    request: HttpRequest,
    work: Reading,
    subject: asking.Subject,
    respond: Callable[[Result], HttpResponseBase],
) -> HttpResponseBase:
    if not is_browser(request):
        try:
            return respond(fetching.result(work, subject))
        except asking.BusyError as error:  # a redirect would be saved as if it were the file
            return refusal(request, str(error), 503)
    number = request.GET.get("job", "")
    awaited = asking.awaited(work, subject, int(number)) if number.isdecimal() else None
    found = fetching.result_within(PATIENCE, work, subject, awaited)
    if isinstance(found, Job):
        return progress_page(request, found, address_for(request, found))
    return respond(found)


def when_done(request: HttpRequest, job: Job) -> HttpResponse:
    """After an action: on to the page that shows its effect or, meanwhile, to the job's own."""
    if is_browser(request):
        outcome = fetching.outcome_within(PATIENCE, job)
    else:
        outcome = fetching.outcome(job)
    if outcome is None:
        return redirect(job)
    if outcome.message:
        messages.success(request, outcome.message)
    return redirect(outcome.location)


def page_around(
    request: HttpRequest, template: str, context: dict[str, Any], part: Result
) -> HttpResponseBase:
    """The template with a job's HTML as its `part`."""
    before, _, after = render_to_string(template, context | {"part": PART}, request).partition(PART)
    return response_of(part.file, before, after)
