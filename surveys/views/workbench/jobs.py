"""A job's own page."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from explainers.common.errors import InputError
from surveys.access import Request, member
from surveys.domain.jobs import asking, training
from surveys.domain.jobs.kinds import KINDS
from surveys.models import Job, Role
from surveys.views import waiting
from surveys.views.shared import posted


@member(Role.ANALYST)
def job(request: Request, job: Job) -> HttpResponse:
    if job.queue == Job.Queue.CPU:
        return action_page(request, job)
    if posted(request, "cancel"):
        training.cancel(job)
    elif request.method == "POST":
        training.retry(job)
    else:
        page = {"job": job, "unattended": training.seems_unattended(job)}
        return render(request, "workbench/job.html", page)
    return redirect(job)


def action_page(request: Request, job: Job) -> HttpResponse:
    """Only for whoever asked, since it may lead on to the secret address of a test run."""
    if job.who != request.user.username:
        raise Http404
    job = asking.wait(job, waiting.PATIENCE)
    if job.pending:
        return waiting.progress_page(request, job, job.get_absolute_url())
    try:
        return waiting.when_done(request, job)
    except InputError as error:
        page = {"job": job, "title": KINDS[job.kind].title, "error": str(error)}
        return render(request, "workbench/failed.html", page)
