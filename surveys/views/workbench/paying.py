"""A cohort's dealings with Prolific: its draft, approvals and bonuses."""

from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from explainers.common.errors import InputError
from surveys.access import Request, member
from surveys.domain.recruiting import approvals, bonuses, listings, offers
from surveys.domain.taking.survey import live_spec, opened_specs
from surveys.models import Role, Study
from surveys.receipts import repeatable
from surveys.views.shared import base_url, posted
from surveys.views.workbench.forms import Form


def money_field(**options: Any) -> forms.DecimalField:
    return forms.DecimalField(
        min_value=Decimal("0.01"), max_value=1000, decimal_places=2, **options
    )


class DraftForm(Form):
    reward = money_field(help_text="For each participant, in your account's currency.")
    description = forms.CharField(widget=forms.Textarea({"rows": 3}), max_length=5000)
    project = forms.CharField(
        required=False,
        max_length=300,
        label="Project on Prolific",
        help_text="Its id, or the address of its page. It decides whose funds are used. "
        "Empty leaves that to Prolific.",
    )
    screen_out_reward = money_field(
        required=False,
        label="Payment for a screen-out",
        help_text="If your workspace allows it. Empty asks those people to return, unpaid.",
    )
    screen_out_slots = forms.IntegerField(
        required=False, min_value=1, max_value=1_000_000, label="Most screen-outs to pay"
    )


class RateForm(Form):
    rate = forms.DecimalField(
        min_value=Decimal("0.001"),
        max_value=100,
        decimal_places=3,
        label="Bonus for each right answer",
    )


@member(Role.OWNER)
def prolific(request: Request, study: Study, cohort: str) -> HttpResponse:
    if not recruits_on_prolific(study, cohort):
        raise Http404
    draft_form = DraftForm(posted(request, "draft"))
    rate_form = RateForm(request.GET if "rate" in request.GET else None)
    rate = rate_form.cleaned_data["rate"] if rate_form.is_valid() else None
    is_promised = any(spec.promises for spec in opened_specs(study).values())
    if is_promised and not rate_form.is_bound:
        rate = Decimal(0)

    def create(data: dict[str, Any]) -> HttpResponse:
        offer = offers.Offer(**data)
        offers.create_draft(study, cohort, base_url(request), offer, request.user.username)
        messages.success(request, "The draft is on Prolific. Check and publish it there.")
        return redirect(request.path)

    created = draft_form.then(create)
    if created:
        return created
    if draft_form.is_bound:
        repeatable(request)  # Prolific may take it next time
    elif request.method == "POST":
        try:
            outcome = carry_out(request, study, cohort, rate)
            messages.success(request, outcome)
        except InputError as error:
            messages.error(request, str(error))
        return redirect(request.get_full_path())
    page = {
        "study": study,
        "cohort": cohort,
        "listing": study.listings.filter(cohort=cohort).first(),
        "draft": draft_form,
        "rate": rate_form,
        "is_promised": is_promised,
        "batches": bonuses.batches(study, cohort),
        "unknown": bonuses.unknown_lines(study, cohort),
    }
    return render(request, "workbench/prolific.html", page | proposals(study, cohort, rate))


def recruits_on_prolific(study: Study, name: str) -> bool:
    cohort = live_spec(study).cohorts.get(name)
    return cohort is not None and cohort.recruit == "prolific" and not study.simulated


def proposals(study: Study, cohort: str, rate: Decimal | None) -> dict[str, Any]:
    """No amount is shown from memory: if Prolific can't be asked, the page says only that."""
    try:
        ledger = listings.ledger(study, cohort)
    except InputError as error:
        return {"problem": str(error)}
    return {
        "ledger": ledger,
        "approvals": approvals.propose(ledger),
        "under_way": approvals.count_under_way(ledger),
        "bonuses": bonuses.propose(study, cohort, ledger, rate) if rate is not None else None,
    }


def carry_out(request: Request, study: Study, cohort: str, rate: Decimal | None) -> str:
    """Carries out the button that was pressed, and says what was done."""
    who = request.user.username
    seal = request.POST.get("seal", "")
    batch = request.POST.get("batch", "")
    match request.POST.get("action"):
        case "link":
            listings.link(study, cohort, request.POST.get("remote", ""), who)
            return "The cohort is linked to that study."
        case "unlink":
            listings.unlink(study, cohort, who)
            return "The cohort is unlinked. Nothing was changed on Prolific."
        case "sync":
            listings.ledger(study, cohort).require_prolific()
            return "The submissions are up to date."
        case "approve":
            approved = approvals.approve(study, cohort, seal, who)
            return f"Prolific has taken the order for rewards of {approved.total}."
        case "pay" if rate is not None:
            paid = bonuses.pay(study, cohort, rate, seal, who)
            return f"Prolific has taken the order for bonuses of {paid.total}."
        case "listed":
            total = bonuses.mark_listed(study, cohort, seal, who)
            return f"Bonuses of {total} are noted as paid by hand."
        case "paid":
            bonuses.settle_as_paid(study, batch, who)
            return "The batch is noted as paid."
        case "unpaid":
            bonuses.settle_as_unpaid(study, batch, who)
            return "The batch is noted as not paid, and its bonuses are offered again."
    raise InputError("That isn't something that can be done here.")
