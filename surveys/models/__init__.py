"""What is stored. The database holds the invariants that an answer's safety rests on."""

from surveys.models.accounts import ApiToken, FailedLogin, Invitation, Membership, Project, Role
from surveys.models.bundles import Job, StoredBundle, Upload
from surveys.models.participants import Answer, Participant, State
from surveys.models.recruiting import Bonus, Listing, PersonalLink
from surveys.models.studies import AuditEntry, Status, Study, Version

__all__ = [
    "Answer",
    "ApiToken",
    "AuditEntry",
    "Bonus",
    "FailedLogin",
    "Invitation",
    "Job",
    "Listing",
    "Membership",
    "Participant",
    "PersonalLink",
    "Project",
    "Role",
    "State",
    "Status",
    "StoredBundle",
    "Study",
    "Upload",
    "Version",
]
