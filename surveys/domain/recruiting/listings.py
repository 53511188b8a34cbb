"""A cohort's study on Prolific: linked to ours, and compared with our records."""

import logging
import threading
from collections import defaultdict
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import QuerySet

from surveys.domain.audit import log
from surveys.domain.recruiting import prolific
from surveys.domain.recruiting.ledger import AWAITING, PAID, Entry, Ledger
from surveys.domain.recruiting.links import entry_link, prolific_identity
from surveys.domain.taking import identities, places
from surveys.domain.taking.endings import shared_codes
from surveys.domain.taking.survey import live_spec
from surveys.models import ERASED, Listing, Participant, Status, Study

logger = logging.getLogger(__name__)
UNPAID_ACTIONS = {"REQUEST_RETURN", "FIXED_SCREEN_OUT_PAYMENT"}
# Of one person's submissions the first of these counts, so that nobody is paid for two.
PRECEDENCE = [*PAID, AWAITING, "ACTIVE", "RESERVED"]
SYNCING = threading.Lock()  # so that a slow Prolific can't hold up every thread
LONGEST_WAIT = 2  # seconds that a newcomer waits for that lock
STATUS_LENGTH = 50  # characters that a participant's record has room for


def link(study: Study, cohort: str, given: str, who: str) -> None:
    """Ties the cohort to a study that exists on Prolific, in place of any other."""
    remote_id = prolific.id_in(given)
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
    listing = connected(study, cohort)
    if listing:
        return sync(study, listing)
    people = members(study, cohort).exclude(recruiter_id="")
    entries = [Entry(person.recruiter_id, person, person.submission_status) for person in people]
    return Ledger(entries)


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
    unmatched = defaultdict(list)  # by Prolific's id for the person
    for submission in sorted(submissions, key=precedence):
        unmatched[submission["participant_id"].lower()].append(submission)
    key = identities.current_key()
    id_by_identity = {prolific_identity(prolific_id, key): prolific_id for prolific_id in unmatched}
    entries = []
    for person in people:
        prolific_id = person.recruiter_id or id_by_identity.get(person.identity, "")
        if unmatched.get(prolific_id):
            first = unmatched[prolific_id].pop(0)
            entries.append(Entry(prolific_id, person, first["status"], first["id"]))
        elif prolific_id:
            entries.append(Entry(prolific_id, person, status=""))
    for prolific_id, remaining in unmatched.items():
        for submission in remaining:
            entries.append(Entry(prolific_id, None, submission["status"], submission["id"]))
    return entries


def note_statuses(study: Study, listing: Listing, entries: list[Entry]) -> None:
    changed = []
    for entry in entries:
        person = entry.person
        if person is None or person.state in ERASED or not entry.submission_id:
            continue
        status = entry.status[:STATUS_LENGTH]
        if person.submission_status != status or person.submission_id != entry.submission_id:
            person.submission_status = status
            person.submission_id = entry.submission_id
            changed.append(person)
    if changed:
        with transaction.atomic():
            places.note_size(study.pk)
            kept = members(study, listing.cohort).exclude(state__in=ERASED)  # also since we read
            kept.bulk_update(changed, ["submission_status", "submission_id"], batch_size=200)


def warnings(study: Study, name: str, remote: dict[str, Any]) -> list[str]:
    """What is set up on Prolific in a way that loses people or money."""
    cohort = live_spec(study).cohorts[name]
    found = []
    our_path = urlsplit(entry_link("http://host", study, name, cohort)).path
    their_path = urlsplit(remote.get("external_study_url", "")).path.rstrip("/") + "/"
    if their_path not in (our_path, f"/s/{study.slug}/{name}/"):
        found.append("Its address isn't this cohort's link. Is it the right study?")
    actions_by_code = {
        code.get("code"): {action.get("action") for action in code.get("actions", [])}
        for code in remote.get("completion_codes", [])
    }
    for ending, code in shared_codes(study, cohort).items():
        label = f"{code} ({ending.replace('_', ' ')})"
        if code not in actions_by_code:
            found.append(f"It lacks the completion code {label}. Add it on Prolific.")
        elif ending != "finished" and actions_by_code[code].isdisjoint(UNPAID_ACTIONS):
            found.append(f"The code {label} pays in full. Set it to request a return on Prolific.")
    return found


def sync_if_full(study: Study, cohort: str) -> None:
    """Prolific refills a returned place by itself, so ask it before turning a newcomer away."""
    listing = connected(study, cohort)
    if listing is None or study.status != Status.OPEN:
        return
    spec = live_spec(study)
    if not places.is_full(study, spec, cohort):
        return
    if not SYNCING.acquire(timeout=LONGEST_WAIT):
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
