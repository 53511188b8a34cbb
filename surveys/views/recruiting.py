"""Links and codes for each cohort, and its dealings with Prolific."""

from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from explainers.errors import InputError, listing
from surveys import domain
from surveys.access import Request, member
from surveys.models import Role, Study
from surveys.views.forms import Form
from surveys.views.shared import base_url, download, posted


class DraftForm(Form):
    reward = forms.DecimalField(
        min_value=Decimal("0.01"),
        max_value=1000,
        decimal_places=2,
        help_text="For each participant, in your account's currency.",
    )
    description = forms.CharField(widget=forms.Textarea({"rows": 3}), max_length=5000)


class RateForm(Form):
    rate = forms.DecimalField(
        min_value=Decimal("0.001"),
        max_value=100,
        decimal_places=3,
        label="Bonus for each right answer",
    )


@member(Role.EDITOR)
def recruit(request: Request, study: Study) -> HttpResponse:
    base = base_url(request)
    if request.method == "POST":
        count = request.POST.get("count", "")
        if not (count.isdecimal() and 1 <= int(count) <= 10_000):
            raise InputError("Make from 1 to 10,000 links at a time.")
        domain.arrivals.invitation_links(base, study, request.POST.get("cohort", ""), int(count))
        return redirect("recruit", study.slug)
    made = dict(study.links.order_by().values_list("cohort").annotate(n=Count("pk")))
    links, spec = domain.arrivals.entry_links(base, study), domain.studies.live_spec(study)
    cohorts = [
        {
            "name": name,
            "cohort": spec.cohorts[name],
            "link": link,
            "made": made.get(name, 0),
            "codes": domain.endings.shared_codes(study, spec.cohorts[name]),
        }
        for name, link in links.items()
    ]
    return render(request, "workbench/recruit.html", {"study": study, "cohorts": cohorts})


@member(Role.EDITOR)
def invitations(request: Request, study: Study, cohort: str) -> HttpResponseBase:
    links = domain.arrivals.invitation_links(base_url(request), study, cohort)
    return download(
        f"{study.slug}-{cohort}-links.txt",
        lambda file: file.write("".join(f"{link}\n" for link in links).encode()),
    )


@member(Role.OWNER)
def prolific(request: Request, study: Study, cohort: str) -> HttpResponse:
    found = domain.studies.live_spec(study).cohorts.get(cohort)
    if found is None or found.recruit != "prolific" or study.simulated:
        raise Http404
    payments, who = domain.payments, request.user.username
    draft, rate = (
        DraftForm(posted(request, "draft")),
        RateForm(request.GET if "rate" in request.GET else None),
    )
    amount = rate.cleaned_data["rate"] if rate.is_valid() else None

    def create(data: dict[str, Any]) -> HttpResponse:
        payments.create_draft(
            study, cohort, base_url(request), data["reward"], data["description"], who
        )
        messages.success(request, "The draft is on Prolific. Check and publish it there.")
        return redirect(request.path)

    if done := draft.then(create):
        return done
    if request.method == "POST" and not draft.is_bound:
        order(request, study, cohort, amount)
        return redirect(request.path)
    page = {
        "study": study,
        "cohort": cohort,
        "listing": study.listings.filter(cohort=cohort).first(),
        "draft": draft,
        "rate": rate,
        "approvals": payments.propose_approvals(study, cohort),
        "bonuses": amount and payments.propose_bonuses(study, cohort, amount),
        "batches": payments.batches(study, cohort),
        "statuses": payments.members(study, cohort)
        .order_by("submission_status")
        .values_list("submission_status")
        .annotate(n=Count("pk")),
    }
    return render(request, "workbench/prolific.html", page)


def order(request: Request, study: Study, cohort: str, rate: Decimal | None) -> None:
    payments, who, form = domain.payments, request.user.username, request.POST
    match form.get("action"):
        case "link":
            payments.link(study, cohort, form.get("remote", "").strip(), who)
        case "sync":
            if strangers := payments.sync(study, cohort):
                names = listing(f"{s['participant_id']} ({s['status']})" for s in strangers)
                messages.info(request, f"These submissions have no record here: {names}.")
        case "approve":
            payments.approve(study, cohort, form.get("seal", ""), who)
        case "pay" if rate:
            payments.pay_bonuses(study, cohort, rate, form.get("seal", ""), who)
        case "listed" if rate:
            payments.mark_listed(study, cohort, rate, form.get("seal", ""), who)
        case "paid" | "unpaid" as outcome:
            payments.settle(study, form.get("batch", ""), outcome == "paid", who)
        case _:
            raise InputError("That isn't something that can be done here.")
    messages.success(request, "Done.")
