"""Bonuses for right answers. Asking Prolific twice would pay twice, so each is recorded first."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db import IntegrityError, transaction
from django.db.models import Count, Max, QuerySet, Sum
from django.utils import timezone

from explainers.common.errors import InputError
from surveys.domain.audit import log
from surveys.domain.recruiting import listings, prolific
from surveys.domain.recruiting.ledger import (
    AWAITING,
    PAID,
    SETTLING,
    Entry,
    Ledger,
    Payment,
    Proposal,
    money,
    unsealed,
)
from surveys.domain.taking import earnings
from surveys.domain.taking.places import GIVEN_UP
from surveys.models import Bonus, State, Study

AT_ONCE = 200
SPOT_CHECKS = 5  # submissions of a batch that are looked up before it counts as unpaid


@dataclass(frozen=True)
class Batch:
    batch: str  # Prolific's id; empty for lists that were pasted by hand
    status: str
    people: int
    cents: int
    ordered_at: datetime

    @property
    def total(self) -> str:
        return money(self.cents)

    @property
    def settled_at(self) -> datetime:
        return self.ordered_at + SETTLING

    @property
    def may_be_under_way(self) -> bool:
        return timezone.now() < self.settled_at


def has_sound_submission(entry: Entry, ledger: Ledger) -> bool:
    if ledger.remote_id:
        return entry.status in (AWAITING, *PAID)
    return entry.status not in GIVEN_UP


def propose(study: Study, cohort: str, ledger: Ledger, rate: Decimal) -> Proposal:
    """For finishers with a sound submission and no bonus yet.

    They get what their blocks promised, and `rate` for each right answer in any other block.
    """
    people = listings.members(study, cohort).filter(state=State.FINISHED, bonus=None)
    promised = earnings.earned(people)
    others = earnings.right_without_promise(people)
    payments = []
    for entry in ledger.entries:
        if entry.person is None or not has_sound_submission(entry, ledger):
            continue
        cents = round(100 * (promised[entry.person.pk] + rate * others[entry.person.pk]))
        if cents:
            payments.append(Payment(entry, entry.person, cents))
    return Proposal(payments)


def record(amounts: dict[int, int], status: str, batch: str = "") -> QuerySet[Bonus]:
    """Of two orders at once, the database lets only one record a person's bonus."""
    try:
        with transaction.atomic(durable=True):
            Bonus.objects.bulk_create(
                Bonus(participant_id=person, cents=cents, status=status, batch=batch)
                for person, cents in amounts.items()
            )
    except IntegrityError as error:
        raise InputError(
            "Some of these bonuses have just been dealt with. Look at the list again."
        ) from error
    return Bonus.objects.filter(participant__in=list(amounts))


def pay(study: Study, cohort: str, rate: Decimal, seal: str, who: str) -> Proposal:
    ledger = listings.ledger(study, cohort)
    ledger.require_prolific()
    proposal = propose(study, cohort, ledger, rate)
    proposal.confirm(seal)
    for part in proposal.parts(AT_ONCE):
        pay_batch(study, ledger.remote_id, part, who)
    return proposal


def pay_batch(study: Study, remote_id: str, proposal: Proposal, who: str) -> None:
    order = {"study_id": remote_id, "csv_bonuses": "\n".join(proposal.lines)}
    created = prolific.call(study.project, "POST", "submissions/bonus-payments/", json=order)
    batch = created["id"]
    amounts = {payment.person.pk: payment.cents for payment in proposal.payments}
    bonuses = record(amounts, Bonus.Status.UNKNOWN, batch)  # on disk before any money can move
    log(study, who, f"Ordered bonuses of {proposal.total} in batch {batch}")
    try:
        prolific.call(study.project, "POST", f"bulk-bonus-payments/{batch}/pay/")
    except prolific.Declined:
        bonuses.delete()
        log(study, who, f"Prolific declined batch {batch}; nothing was paid")
        raise
    except prolific.Unanswered as error:
        raise InputError(
            f"{error} Whether batch {batch} was paid is unknown. Look it up on Prolific."
        ) from error
    bonuses.update(status=Bonus.Status.PAID)


def mark_listed(study: Study, cohort: str, seal: str, who: str) -> str:
    """For a list that was pasted into Prolific by hand: keeps its people off all later lists.

    That money is spent, so the list counts as it was shown, whatever has changed since.
    """
    unpaid = set(listings.members(study, cohort).filter(bonus=None).values_list("pk", flat=True))
    amounts = {person: cents for person, cents in unsealed(seal).items() if person in unpaid}
    if not amounts:
        raise InputError("Everyone on that list has a bonus on record already.")
    record(amounts, Bonus.Status.LISTED)
    total = money(sum(amounts.values()))
    log(study, who, f"Noted bonuses of {total} as paid by hand")
    return total


def unsettled(study: Study, batch: str) -> QuerySet[Bonus]:
    found = Bonus.objects.filter(participant__study=study, batch=batch, status=Bonus.Status.UNKNOWN)
    if not found.exists():
        raise InputError("That batch has no bonus with an unknown outcome.")
    return found


def settle_as_paid(study: Study, batch: str, who: str) -> None:
    unsettled(study, batch).update(status=Bonus.Status.PAID)
    log(study, who, f"Settled batch {batch} as paid")


def settle_as_unpaid(study: Study, batch: str, who: str) -> None:
    """This offers the bonuses again, so it takes the owner's word only once Prolific agrees."""
    bonuses = unsettled(study, batch)
    (summary,) = batches_of(bonuses)
    if summary.may_be_under_way:
        raise InputError(
            f"Batch {batch} may still be under way. Look it up on Prolific again after "
            f"{summary.settled_at:%H:%M} UTC."
        )
    require_unpaid_on_prolific(study, batch, bonuses)
    bonuses.delete()
    log(study, who, f"Settled batch {batch} as not paid")


def require_unpaid_on_prolific(study: Study, batch: str, bonuses: QuerySet[Bonus]) -> None:
    with_submission = bonuses.exclude(participant__submission_id="")
    sample = with_submission.values_list("participant__submission_id", "cents")[:SPOT_CHECKS]
    for submission_id, cents in sample:
        submission = prolific.call(study.project, "GET", f"submissions/{submission_id}/")
        if "bonus_payments" not in submission:
            raise InputError(
                "Prolific doesn't say which bonuses it paid, so this can't be checked."
            )
        if cents in (submission["bonus_payments"] or []):
            raise InputError(f"Prolific shows a bonus from batch {batch} as paid.")


def unknown_lines(study: Study, cohort: str) -> list[str]:
    """Whom to look up on Prolific."""
    bonuses = Bonus.objects.filter(
        participant__study=study, participant__cohort=cohort, status=Bonus.Status.UNKNOWN
    )
    rows = bonuses.order_by("pk").values_list("batch", "participant__recruiter_id", "cents")
    return [f"{batch}: {name or 'erased'}, {money(cents)}" for batch, name, cents in rows]


def batches_of(bonuses: QuerySet[Bonus]) -> list[Batch]:
    sums = bonuses.values("batch", "status").annotate(
        people=Count("pk"), cents=Sum("cents"), ordered_at=Max("created_at")
    )
    return [Batch(**row) for row in sums.order_by("ordered_at")]


def batches(study: Study, cohort: str) -> list[Batch]:
    return batches_of(Bonus.objects.filter(participant__study=study, participant__cohort=cohort))
