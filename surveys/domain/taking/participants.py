"""What can be done to one participant's record."""

import json
import re
from collections import defaultdict
from copy import copy
from dataclasses import dataclass

from django.db import transaction

from explainers.common.errors import InputError
from surveys.domain.audit import log
from surveys.domain.jobs import results
from surveys.domain.taking import handing, places, scrubbing
from surveys.models import ERASED, Answer, Participant, State, Study
from surveys.models.participants import label
from surveys.tasktypes.base.shared_out import JUDGEMENT, KNOWN
from surveys.tasktypes.base.steps import ANSWER

# An erasure empties these. With the answers, they are all that was entered or that names someone.
PERSONAL = [
    "recruiter_id",
    "submission_id",
    "submission_status",
    "code",
    "memo",
    "excluded",
    "plan_exclusion",
]
DISTINCTIVE = 5  # characters; a shorter id, such as 2, can't be told from other text


@dataclass(frozen=True)
class Entry:
    """A trial's answer, with the values of its other measures."""

    answer: Answer
    others: dict[str, str]

    @property
    def further(self) -> list[tuple[str, str]]:
        """For a template, where a measure called "items" would hide the dictionary's own."""
        return list(self.others.items())


def trial_of(answer: Answer) -> tuple[object, ...]:
    """An item comes once in its block, and may take several moves."""
    if answer.role in ("question", "practice"):
        return (answer.role, answer.block, answer.item)
    return (answer.move, answer.item)


def entries(participant: Participant) -> list[Entry]:
    """All that they entered, in order. A trial that they left halfway has an empty answer."""
    trials: dict[tuple[object, ...], list[Answer]] = defaultdict(list)
    for answer in participant.answers.order_by("move", "pk"):
        trials[trial_of(answer)].append(answer)
    return [entry_of(answers) for answers in trials.values()]


def entry_of(answers: list[Answer]) -> Entry:
    others = {answer.measure: answer.value for answer in answers if answer.measure != ANSWER}
    unanswered = copy(answers[0])
    unanswered.value = ""
    if unanswered.role in (JUDGEMENT, KNOWN):  # its criteria are the others
        shown = json.loads(unanswered.detail or "{}")
        sides = [f"{side}: {shown[side]}" for side in ["a", "b", "system"] if side in shown]
        unanswered.value = ", ".join(sides)
    return Entry(next((each for each in answers if each.measure == ANSWER), unanswered), others)


def hold(participant: Participant) -> Study:
    """Locks the record and reads it afresh, before a change that may free its place."""
    study = places.note_size(participant.study_id)
    participant.refresh_from_db(from_queryset=Participant.objects.select_for_update(no_key=True))
    return study


@transaction.atomic
def set_exclusion(participant: Participant, excluded: bool, reason: str, who: str) -> None:
    if not (reason := reason.strip()):
        raise InputError("Give a reason. It goes into the audit log.")
    study = hold(participant)
    if participant.state in ERASED:
        raise InputError("This participant's answers are deleted, so they are left out already.")
    if participant.excluded and not excluded and places.is_replaced(participant, study):
        raise InputError(
            "Their place went to someone else after the study had reached its size, and counting "
            "both would give a second final test. Exclude whoever replaced them first."
        )
    participant.excluded = reason[:500] if excluded else ""
    participant.save(update_fields=["excluded"])
    what = f"{'Excluded' if excluded else 'Restored'} {label(study, participant.pk)}"
    study.audit.create(who=who, what=what, participant=participant, reason=reason)


@transaction.atomic
def erase(participant: Participant, who: str | None = None) -> None:
    """Deletes their answers, ids and all that was written about them.

    With no `who`, it is their own wish. The emptied record stays, to be counted in the flow and to
    keep them from joining again.
    """
    study = hold(participant)
    if participant.state in ERASED:
        return
    strike_from_reasons(participant)
    participant.ended_as = "" if participant.state == State.ACTIVE else participant.state
    participant.state = State.ERASED if who else State.WITHDRAWN
    for field in PERSONAL:
        setattr(participant, field, "")
    participant.save(update_fields=["state", "ended_as", *PERSONAL])
    participant.answers.all().delete()
    participant.traces.all().delete()
    participant.said.all().delete()
    handing.give_back(participant)
    participant.audit.update(reason="")
    if not participant.test:
        name = label(study, participant.pk)
        log(study, who or name, f"Erased {name}" if who else "Withdrew")
    results.discard_for(study)
    scrubbing.request()


def strike_from_reasons(participant: Participant) -> None:
    """The reason for excluding someone else may give this person's id or code."""
    names = [participant.recruiter_id, participant.submission_id, participant.code]
    any_name = "|".join(re.escape(name) for name in names if len(name) >= DISTINCTIVE)
    mention = re.compile(rf"(?<!\w)({any_name})(?!\w)", re.IGNORECASE)
    study = participant.study
    for rows, field in [(study.audit.all(), "reason"), (study.participants.all(), "excluded")]:
        for pk, text in rows.exclude(**{field: ""}).order_by().values_list("pk", field):
            if mention.search(text):
                rows.filter(pk=pk).update(**{field: mention.sub("\N{HORIZONTAL ELLIPSIS}", text)})
