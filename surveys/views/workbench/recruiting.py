"""Links and codes for each cohort."""

from django.db.models import Count
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from explainers.common.errors import InputError
from surveys.access import Request, member
from surveys.domain.recruiting import links
from surveys.domain.taking import endings
from surveys.domain.taking.survey import live_spec
from surveys.models import Role, Study
from surveys.views.shared import base_url, download

MOST_LINKS = 10_000  # made at a time


@member(Role.EDITOR)
def recruit(request: Request, study: Study) -> HttpResponse:
    base = base_url(request)
    if request.method == "POST":
        count = request.POST.get("count", "")
        if not (count.isdecimal() and 1 <= int(count) <= MOST_LINKS):
            raise InputError(f"Make from 1 to {MOST_LINKS:,} links at a time.")
        links.invitation_links(base, study, request.POST.get("cohort", ""), int(count))
        return redirect("recruit", study.slug)
    link_counts = dict(study.links.order_by().values_list("cohort").annotate(count=Count("pk")))
    spec = live_spec(study)
    cohorts = [
        {
            "name": name,
            "cohort": spec.cohorts[name],
            "link": link,
            "made": link_counts.get(name, 0),
            "codes": endings.shared_codes(study, spec.cohorts[name]),
        }
        for name, link in links.entry_links(base, study).items()
    ]
    return render(request, "workbench/recruit.html", {"study": study, "cohorts": cohorts})


@member(Role.EDITOR)
def invitations(request: Request, study: Study, cohort: str) -> HttpResponseBase:
    made = links.invitation_links(base_url(request), study, cohort)
    return download(f"{study.slug}-{cohort}-links.txt", "".join(f"{link}\n" for link in made))
