"""A cohort on Prolific: its draft study, its submissions, approvals and bonuses.

Whatever spends money has two steps. A proposal lists the amounts, and its `seal` must come back
with the order, so that only what was shown can be carried out.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from explainers.errors import InputError
from surveys.domain import prolific
from surveys.domain.arrivals import entry_link
from surveys.domain.endings import PROLIFIC_TYPES, shared_codes
from surveys.domain.studies import live_spec, log
from surveys.domain.survey import survey_of
from surveys.models import Bonus, Listing, Participant, State, Study
from surveys.tokens import digest

APPROVALS_AT_ONCE = 1_000
BONUSES_AT_ONCE = 200


@dataclass(frozen=True)
class Proposal:
    people: list[Participant]
    cents: list[int]

    @property
    def total(self) -> str:
        return money(sum(self.cents))

    @property
    def lines(self) -> list[str]:
        """In the form that Prolific's bulk bonus box takes."""
        return [
            f"{p.recruiter_id},{money(c)}" for p, c in zip(self.people, self.cents, strict=True)
        ]

    @property
    def seal(self) -> str:
        return digest("\n".join(self.lines))

    def confirmed(self, seal: str) -> None:
        if not self.people:
            raise InputError("There is nobody to do this for.")
        if seal != self.seal:
            raise InputError("The list has changed since you saw it. Look at it again.")


def money(cents: int) -> str:
    return f"{Decimal(cents) / 100:.2f}"


def listing_of(study: Study, cohort: str) -> Listing:
    if found := study.listings.filter(cohort=cohort).first():
        return found
    raise InputError("This cohort has no study on Prolific yet. Create the draft, or link one.")


def link(study: Study, cohort: str, remote_id: str, who: str) -> Listing:
    """Ties the cohort to a study that exists on Prolific."""
    if not (remote_id.isascii() and remote_id.isalnum()):
        raise InputError("A Prolific study's id has only letters and digits.")
    reward = prolific.call(study.project, "GET", f"studies/{remote_id}/")["reward"]
    log(study, who, f"Linked cohort {cohort} to Prolific study {remote_id}")
    fields = {"remote_id": remote_id, "reward": round(reward)}
    return study.listings.update_or_create(cohort=cohort, defaults=fields)[0]


def create_draft(
    study: Study, name: str, base: str, reward: Decimal, description: str, who: str
) -> Listing:
    """A draft costs nothing. It is published on Prolific's own site, which shows the full price."""
    cohort = live_spec(study).cohorts[name]
    if study.current_id is None or cohort.places is None:
        raise InputError("Give the cohort its places and open the study first.")
    if study.listings.filter(cohort=name).exists():
        raise InputError("This cohort has a study on Prolific already.")
    codes = [
        {
            "code": code,
            "code_type": PROLIFIC_TYPES[ending],
            "actions": [{"action": "MANUALLY_REVIEW"}],
        }
        for ending, code in shared_codes(study, cohort).items()
    ]
    draft: dict[str, Any] = {
        "name": study.title,
        "description": description,
        "external_study_url": entry_link(base, study, name, cohort),
        "prolific_id_option": "url_parameters",
        "is_external_study_url_secure": cohort.signed,
        "total_available_places": cohort.places,
        "estimated_completion_time": survey_of(study.current_id).minutes,
        "reward": int(reward * 100),
        "completion_codes": codes,
    }
    created = prolific.call(study.project, "POST", "studies/", json=draft)
    log(study, who, f"Created the Prolific draft {created['id']} for cohort {name}")
    return study.listings.create(cohort=name, remote_id=created["id"], reward=draft["reward"])


def members(study: Study, cohort: str) -> QuerySet[Participant]:
    return (
        study.participants.filter(test=False, cohort=cohort).exclude(recruiter_id="").defer("path")
    )


def sync(study: Study, cohort: str) -> list[dict[str, Any]]:
    """Notes each submission's status. Returns the submissions that have no record here."""
    listing = listing_of(study, cohort)
    people, strangers = {person.recruiter_id: person for person in members(study, cohort)}, []
    for submission in prolific.submissions(study.project, listing.remote_id):
        if person := people.get(submission["participant_id"].lower()):
            person.submission_id, person.submission_status = submission["id"], submission["status"]
        else:
            strangers.append(
                {key: submission.get(key) for key in ["id", "participant_id", "status"]}
            )
    members(study, cohort).bulk_update(people.values(), ["submission_id", "submission_status"], 200)
    listing.synced_at = timezone.now()
    listing.save(update_fields=["synced_at"])
    return strangers


def propose_approvals(study: Study, cohort: str) -> Proposal:
    """Everyone who finished. Leaving someone out of the analysis is no reason not to pay them."""
    people, listing = (
        members(study, cohort).filter(state=State.FINISHED),
        study.listings.filter(cohort=cohort).first(),
    )
    found = list(people.filter(submission_status="AWAITING REVIEW") if listing else people)
    return Proposal(found, [listing.reward if listing else 0] * len(found))


def approve(study: Study, cohort: str, seal: str, who: str) -> None:
    listing_of(study, cohort)
    proposal = propose_approvals(study, cohort)
    proposal.confirmed(seal)
    for start in range(0, len(proposal.people), APPROVALS_AT_ONCE):
        ids = [
            person.submission_id for person in proposal.people[start : start + APPROVALS_AT_ONCE]
        ]
        prolific.call(
            study.project, "POST", "submissions/bulk-approve/", json={"submission_ids": ids}
        )
        members(study, cohort).filter(submission_id__in=ids).update(submission_status="APPROVED")
        log(study, who, f"Approved {len(ids)} submissions in cohort {cohort}")


def propose_bonuses(study: Study, cohort: str, rate: Decimal) -> Proposal:
    """`rate` for each right answer, for all who finished and have no bonus on record."""
    right = Count("answers", filter=Q(answers__role="question", answers__correct=True))
    people = (
        members(study, cohort)
        .filter(state=State.FINISHED, bonus=None)
        .annotate(right=right)
        .order_by("pk")
    )
    amounts = {person: int((rate * 100 * person.right).to_integral_value()) for person in people}
    return Proposal(
        [p for p, cents in amounts.items() if cents], [cents for cents in amounts.values() if cents]
    )


def record(proposal: Proposal, status: str, batch: str = "") -> QuerySet[Bonus]:
    """Of two orders at once, the database lets only one record a person's bonus."""
    pairs = zip(proposal.people, proposal.cents, strict=True)
    try:
        with transaction.atomic(durable=True):
            Bonus.objects.bulk_create(
                Bonus(participant=p, cents=c, status=status, batch=batch) for p, c in pairs
            )
    except IntegrityError as error:
        raise InputError(
            "Some of these bonuses have just been dealt with. Look at the list again."
        ) from error
    return Bonus.objects.filter(participant__in=proposal.people)


def pay_bonuses(study: Study, cohort: str, rate: Decimal, seal: str, who: str) -> None:
    listing, proposal = listing_of(study, cohort), propose_bonuses(study, cohort, rate)
    proposal.confirmed(seal)
    for start in range(0, len(proposal.people), BONUSES_AT_ONCE):
        at = slice(start, start + BONUSES_AT_ONCE)
        part = Proposal(proposal.people[at], proposal.cents[at])
        order = {"study_id": listing.remote_id, "csv_bonuses": "\n".join(part.lines)}
        batch = prolific.call(study.project, "POST", "submissions/bonus-payments/", json=order)[
            "id"
        ]
        bonuses = record(part, Bonus.Status.UNKNOWN, batch)  # on disk before any money can move
        log(
            study,
            who,
            f"Ordered bonuses of {part.total} for {len(part.people)} people (batch {batch})",
        )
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


def mark_listed(study: Study, cohort: str, rate: Decimal, seal: str, who: str) -> None:
    """For a list that was pasted into Prolific by hand: keeps its people off all later lists."""
    proposal = propose_bonuses(study, cohort, rate)
    proposal.confirmed(seal)
    record(proposal, Bonus.Status.LISTED)
    log(
        study,
        who,
        f"Noted bonuses of {proposal.total} for {len(proposal.people)} people as paid by hand",
    )


def settle(study: Study, batch: str, paid: bool, who: str) -> None:
    """Records what an owner found on Prolific about a batch whose outcome was unknown."""
    bonuses = Bonus.objects.filter(
        participant__study=study, batch=batch, status=Bonus.Status.UNKNOWN
    )
    if not (bonuses.update(status=Bonus.Status.PAID) if paid else bonuses.delete()[0]):
        raise InputError("That batch has no bonus with an unknown outcome.")
    log(study, who, f"Settled batch {batch} as {'paid' if paid else 'not paid'}")


def batches(study: Study, cohort: str) -> list[dict[str, Any]]:
    bonuses = Bonus.objects.filter(participant__study=study, participant__cohort=cohort)
    sums = (
        bonuses.values("batch", "status")
        .annotate(people=Count("pk"), cents=Sum("cents"))
        .order_by("batch")
    )
    return [{**batch, "total": money(batch["cents"])} for batch in sums]
