"""Approves the submissions of those who finished, which pays their rewards."""

from django.db import transaction
from django.db.models import QuerySet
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
)
from surveys.domain.taking.places import GIVEN_UP
from surveys.models import Participant, Study

AT_ONCE = 1_000


def is_under_way(person: Participant) -> bool:
    return person.approved_at is not None and timezone.now() - person.approved_at < SETTLING


def is_owed(entry: Entry, ledger: Ledger) -> bool:
    """Leaving someone out of the analysis is no reason not to pay them, and nor is erasure."""
    if not entry.finished:
        return False
    if ledger.remote_id:
        return entry.status == AWAITING
    return entry.status not in GIVEN_UP + PAID


def owed(ledger: Ledger) -> list[Payment]:
    return [
        Payment(entry, entry.person, ledger.reward)
        for entry in ledger.entries
        if entry.person and is_owed(entry, ledger)
    ]


def propose(ledger: Ledger) -> Proposal:
    return Proposal([payment for payment in owed(ledger) if not is_under_way(payment.person)])


def count_under_way(ledger: Ledger) -> int:
    return len([payment for payment in owed(ledger) if is_under_way(payment.person)])


def approve(study: Study, cohort: str, seal: str, who: str) -> Proposal:
    ledger = listings.ledger(study, cohort)
    ledger.require_prolific()
    proposal = propose(ledger)
    proposal.confirm(seal)
    for part in proposal.parts(AT_ONCE):
        approve_part(study, part, who)
    return proposal


def approve_part(study: Study, part: Proposal, who: str) -> None:
    claimed = claim(part)
    ids = [payment.entry.submission_id for payment in part.payments]
    log(study, who, f"Ordered approval of {len(ids)} submissions for {part.total}")
    order = {"submission_ids": ids}
    try:
        prolific.call(study.project, "POST", "submissions/bulk-approve/", json=order)
    except prolific.Declined:
        claimed.update(approved_at=None)
        log(study, who, "Prolific declined that approval; nothing was paid")
        raise
    except prolific.Unanswered as error:
        log(study, who, "Prolific did not confirm that approval")
        raise InputError(
            f"{error} Whether it took the order is unknown. Whoever still awaits review in an "
            "hour comes back to the list."
        ) from error


@transaction.atomic
def claim(proposal: Proposal) -> QuerySet[Participant]:
    """Of two orders at once, only one gets to ask Prolific."""
    people = Participant.objects.filter(pk__in=[payment.person.pk for payment in proposal.payments])
    now = timezone.now()
    unclaimed = people.exclude(approved_at__gt=now - SETTLING)
    claimed_count = unclaimed.update(approved_at=now)
    if claimed_count < len(proposal.payments):
        raise InputError("Some of these have just been approved. Look at the list again.")
    return people
