"""What is stored. The database holds the invariants that an answer's safety rests on."""

from surveys.models.accounts import ApiToken, FailedLogin, Invitation, Membership, Project, Role
from surveys.models.bundles import StoredBundle, Upload
from surveys.models.housekeeping import Receipt, Scrub
from surveys.models.jobs import Job
from surveys.models.participants import (
    ERASED,
    Answer,
    Decline,
    IdentityKey,
    Participant,
    Said,
    Seat,
    Slot,
    State,
    Trace,
)
from surveys.models.recruiting import Bonus, Listing, PersonalLink
from surveys.models.studies import AuditEntry, Status, Study, Version

__all__ = [
    "ERASED",
    "Answer",
    "ApiToken",
    "AuditEntry",
    "Bonus",
    "Decline",
    "FailedLogin",
    "IdentityKey",
    "Invitation",
    "Job",
    "Listing",
    "Membership",
    "Participant",
    "PersonalLink",
    "Project",
    "Receipt",
    "Role",
    "Said",
    "Scrub",
    "Seat",
    "Slot",
    "State",
    "Status",
    "StoredBundle",
    "Study",
    "Trace",
    "Upload",
    "Version",
]
