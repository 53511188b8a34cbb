"""A cohort's study on Prolific: made as a draft or linked, and compared with our records."""

import logging
import re
import threading
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import QuerySet

from explainers.common.errors import InputError
from surveys.domain.audit import log
from surveys.domain.recruiting import prolific
from surveys.domain.recruiting.ledger import AWAITING, PAID, Entry, Ledger
from surveys.domain.recruiting.links import entry_link, prolific_identity
from surveys.domain.taking import identities, places
from surveys.domain.taking.endings import PROLIFIC_TYPES, shared_codes
from surveys.domain.taking.survey import live_spec, survey_of
from surveys.models import ERASED, Listing, Participant, Status, Study

logger = logging.getLogger(__name__)
RETURN_REASONS = {
    "no_consent": "You chose not to take part.",
    "screened_out": "The study is looking for a different group of people.",
    "failed_check": "The comprehension checks were not passed.",
}
UNPAID_ACTIONS = {"REQUEST_RETURN", "FIXED_SCREEN_OUT_PAYMENT"}
# Of one person's submissions the first of these counts, so that nobody is paid for two.
PRECEDENCE = [*PAID, AWAITING, "ACTIVE", "RESERVED"]
SYNCING = threading.Lock()  # so that a slow Prolific can't hold up every thread
TURN = 2  # seconds that a newcomer waits for it


@dataclass(frozen=True)
class Offer:
    """What a draft needs beyond the study file. Money is in whole units."""

    reward: Decimal
    description: str
    project: str = ""  # on Prolific; it decides whose funds are used
    screen_out_reward: Decimal | None = None
    screen_out_slots: int | None = None


def id_in(text: str) -> str:
    """An id on Prolific, typed alone or pasted in the address of its page."""
    if match := re.search(r"^[A-Za-z0-9]{1,100}$|\b[0-9a-f]{24}\b(?!.*[0-9a-f]{24})", text.strip()):
        return match[0]
    raise InputError("An id on Prolific has only letters and digits. Copy it from the address bar.")


def action_for(ending: str, offer: Offer) -> dict[str, Any]:
    """Prolific pays in full for whatever awaits review for 21 days, so only finishers may."""
    if ending == "finished":
        return {"action": "MANUALLY_REVIEW"}
    if ending == "screened_out" and offer.screen_out_reward:
        return {
            "action": "FIXED_SCREEN_OUT_PAYMENT",
            "fixed_screen_out_reward": int(offer.screen_out_reward * 100),
            "slots": offer.screen_out_slots,
        }
    return {"action": "REQUEST_RETURN", "return_reason": RETURN_REASONS[ending]}


def draft_for(study: Study, name: str, base: str, offer: Offer) -> dict[str, Any]:
    cohort = live_spec(study).cohorts[name]
    if study.current_id is None or cohort.places is None:
        raise InputError("Give the cohort its places and open the study first.")
    if offer.screen_out_reward and offer.screen_out_reward >= offer.reward:
        raise InputError("screen_out_reward: It must be less than the reward.")
    if bool(offer.screen_out_reward) != bool(offer.screen_out_slots):
        raise InputError("screen_out_slots: Give both the payment and how many get it, or neither.")
    codes = [
        {"code": code, "code_type": PROLIFIC_TYPES[ending], "actions": [action_for(ending, offer)]}
        for ending, code in shared_codes(study, cohort).items()
    ]
    draft = {
        "name": study.title,
        "description": offer.description,
        "external_study_url": entry_link(base, study, name, cohort),
        "prolific_id_option": "url_parameters",
        "is_external_study_url_secure": cohort.signed,
        "total_available_places": cohort.places,
        "estimated_completion_time": survey_of(study.current_id).minutes,
        "reward": int(offer.reward * 100),
        "completion_codes": codes,
    }
    return draft | ({"project": id_in(offer.project)} if offer.project else {})


def create_draft(study: Study, cohort: str, base: str, offer: Offer, who: str) -> None:
    """A draft costs nothing. It is published on Prolific's own site, which shows the full price."""
    draft = draft_for(study, cohort, base, offer)
    listing, is_new = study.listings.get_or_create(cohort=cohort)  # first, so there is only one
    if not is_new:
        raise InputError("This cohort has a study on Prolific already.")
    unconfirmed = study.listings.filter(pk=listing.pk, remote_id="")
    try:
        created = prolific.call(study.project, "POST", "studies/", json=draft)
    except prolific.Declined:
        unconfirmed.delete()
        raise
    unconfirmed.update(remote_id=created["id"])
    log(study, who, f"Created the Prolific draft {created['id']} for cohort {cohort}")


def link(study: Study, cohort: str, given: str, who: str) -> None:
    """Ties the cohort to a study that exists on Prolific, in place of any other."""
    remote_id = id_in(given)
    prolific.call(study.project, "GET", f"studies/{remote_id}/")
    study.listings.update_or_create(cohort=cohort, defaults={"remote_id": remote_id})
    log(study, who, f"Linked cohort {cohort} to Prolific study {remote_id}")


def unlink(study: Study, cohort: str, who: str) -> None:
    """Statuses and payments stay on record, so that another link can't undo or repeat them."""
    study.listings.filter(cohort=cohort).delete()
    log(study, who, f"Unlinked cohort {cohort} from Prolific")


def members(study: Study, cohort: str) -> QuerySet[Participant]:
    return study.participants.filter(test=False, cohort=cohort).defer("route")


def connected(study: Study, cohort: str) -> Listing | None:
    """The cohort's listing, if Prolific can be asked about it."""
    if not study.project.prolific_token:
        return None
    return study.listings.filter(cohort=cohort).exclude(remote_id="").first()


def ledger(study: Study, cohort: str) -> Ledger:
    """From Prolific, this very moment; where it can't be asked, from our records alone."""
    if listing := connected(study, cohort):
        return sync(study, listing)
    people = members(study, cohort).exclude(recruiter_id="")
    return Ledger([Entry(p.recruiter_id, p, p.submission_status) for p in people])


def sync(study: Study, listing: Listing) -> Ledger:
    remote = prolific.call(study.project, "GET", f"studies/{listing.remote_id}/")
    submissions = list(prolific.submissions(study.project, listing.remote_id))
    entries = matched(list(members(study, listing.cohort)), submissions)
    note_statuses(study, listing, entries)
    return Ledger(
        entries,
        remote_id=listing.remote_id,
        name=remote.get("name", ""),
        reward=round(remote["reward"]),
        warnings=warnings(study, listing.cohort, remote),
    )


def precedence(submission: dict[str, Any]) -> int:
    status = submission["status"]
    return PRECEDENCE.index(status) if status in PRECEDENCE else len(PRECEDENCE)


def matched(people: list[Participant], submissions: list[dict[str, Any]]) -> list[Entry]:
    """Someone who was erased is known by their hash, so that a reward that is due stays due."""
    by_id = defaultdict(list)
    for submission in sorted(submissions, key=precedence):
        by_id[submission["participant_id"].lower()].append(submission)
    key = identities.current_key()
    ids = {prolific_identity(prolific_id, key): prolific_id for prolific_id in by_id}
    entries = []
    for person in people:
        prolific_id = person.recruiter_id or ids.get(person.identity, "")
        if by_id.get(prolific_id):
            first = by_id[prolific_id].pop(0)
            entries.append(Entry(prolific_id, person, first["status"], first["id"]))
        elif prolific_id:
            entries.append(Entry(prolific_id, person, ""))
    return entries + [
        Entry(prolific_id, None, submission["status"], submission["id"])
        for prolific_id, unmatched in by_id.items()
        for submission in unmatched
    ]


def note_statuses(study: Study, listing: Listing, entries: list[Entry]) -> None:
    changed = []
    for entry in entries:
        person = entry.person
        if person is None or person.state in ERASED or not entry.submission_id:
            continue
        now = (entry.status[:50], entry.submission_id)
        if (person.submission_status, person.submission_id) != now:
            person.submission_status, person.submission_id = now
            changed.append(person)
    if changed:
        with transaction.atomic():
            places.note_size(study.pk)
            kept = members(study, listing.cohort).exclude(state__in=ERASED)  # also since we read
            kept.bulk_update(changed, ["submission_status", "submission_id"], 200)


def warnings(study: Study, name: str, remote: dict[str, Any]) -> list[str]:
    """What is set up on Prolific in a way that loses people or money."""
    cohort = live_spec(study).cohorts[name]
    found = []
    ours = urlsplit(entry_link("http://host", study, name, cohort)).path
    theirs = urlsplit(remote.get("external_study_url", "")).path.rstrip("/") + "/"
    if theirs not in (ours, f"/s/{study.slug}/{name}/"):
        found.append("Its address isn't this cohort's link. Is it the right study?")
    actions = {
        code.get("code"): {action.get("action") for action in code.get("actions", [])}
        for code in remote.get("completion_codes", [])
    }
    for ending, code in shared_codes(study, cohort).items():
        label = f"{code} ({ending.replace('_', ' ')})"
        if code not in actions:
            found.append(f"It lacks the completion code {label}. Add it on Prolific.")
        elif ending != "finished" and not actions[code] & UNPAID_ACTIONS:
            found.append(f"The code {label} pays in full. Set it to request a return on Prolific.")
    return found


def sync_if_full(study: Study, cohort: str) -> None:
    """Prolific refills a returned place by itself, so ask it before turning a newcomer away."""
    listing = connected(study, cohort)
    if not (listing and study.status == Status.OPEN):
        return
    spec = live_spec(study)
    if not places.is_full(study, spec, cohort):
        return
    if not SYNCING.acquire(timeout=TURN):
        raise ConnectionError("Prolific is being asked for someone else.")
    try:
        if places.is_full(study, spec, cohort):  # whoever came before may have found room
            sync(study, listing)
    except (prolific.Unavailable, prolific.Unanswered) as error:
        raise ConnectionError from error
    except prolific.Declined as error:  # the token or the link is wrong, so trying again won't help
        logger.warning("Can't ask Prolific about %s: %s", study.slug, error)
    finally:
        SYNCING.release()
