"""What can be done to one participant's record."""

from django.db import transaction

from explainers.errors import InputError
from surveys.domain.studies import log
from surveys.models import Participant, State, Study


def label(study: Study, number: int) -> str:
    """What pages and exports call a participant."""
    return f"{'SIM' if study.simulated else 'P'}{number}"


@transaction.atomic
def set_exclusion(participant: Participant, excluded: bool, reason: str, who: str) -> None:
    if not (reason := reason.replace("\0", "")).strip():
        raise InputError("Give a reason. It goes into the audit log.")
    participant.excluded = reason.strip()[:500] if excluded else ""
    participant.save(update_fields=["excluded"])
    verb = "Excluded" if excluded else "Restored"
    log(
        participant.study,
        who,
        f"{verb} {label(participant.study, participant.pk)}: {reason.strip()}",
    )


@transaction.atomic
def erase(participant: Participant, who: str | None = None) -> None:
    """Deletes their answers and ids; with no `who`, at their own wish.

    The emptied record stays, to be counted in the flow and to keep them from joining again.
    """
    participant.state = State.ERASED if who else State.WITHDRAWN
    participant.recruiter_id = participant.submission_id = participant.memo = (
        participant.excluded
    ) = ""
    participant.save(update_fields=["state", "recruiter_id", "submission_id", "memo", "excluded"])
    participant.answers.all().delete()
    if not participant.test:
        name = label(participant.study, participant.pk)
        log(participant.study, who or name, f"Erased {name}" if who else "Withdrew")
