"""Brings the rows of format 1 under the rules that the fields of 0002 serve."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from operator import itemgetter
from statistics import median
from typing import Any

from django.db import migrations
from django.db.models import F, Q, Sum
from django.utils import timezone

from surveys.domain.taking import identities

ERASED = ["withdrawn", "erased"]
BATCH = 500


def key_identities(apps: Any, editor: Any) -> None:
    """Those who came by a plain link are known by a random cookie, which needs no key."""
    Participant = apps.get_model("surveys", "Participant")
    known = Participant.objects.exclude(browser="").exclude(identity=F("browser"))
    if not (people := list(known.only("identity"))):
        return
    stored = apps.get_model("surveys", "IdentityKey").objects.create(file=identities.new_key_file())
    key = identities.read_key(stored.file)
    for person in people:
        person.identity = identities.keyed(key, person.identity)
    Participant.objects.bulk_update(people, ["identity"], BATCH)


def finish_erasures(apps: Any, editor: Any) -> None:
    """Format 1 kept the code, and didn't say whether the person had finished."""
    for version in apps.get_model("surveys", "Version").objects.defer("design"):
        erased = version.participants.filter(state__in=ERASED)
        erased.update(code="", submission_status="", excluded="")
        for pk, position, path in erased.values_list("pk", "position", "path"):
            if position == len(path.split()) and not can_end_early(version.spec["blocks"][-1]):
                erased.filter(pk=pk).update(ended_as="finished")


def can_end_early(block: dict[str, Any]) -> bool:
    return block["task"] == "questionnaire" and any(
        query["screen_out"]
        or (query["screen_below"], query["screen_above"]) != (None, None)
        or (query["correct"] and not query["attention"])
        for query in block["questions"]
    )


def separate_reasons(apps: Any, editor: Any) -> None:
    Participant = apps.get_model("surveys", "Participant")
    for entry in apps.get_model("surveys", "AuditEntry").objects.all():
        match = re.fullmatch(r"((?:Excluded|Restored) [A-Z]+(\d+)): (.*)", entry.what, re.DOTALL)
        if match:
            entry.what = match[1]
            entry.participant = Participant.objects.filter(pk=match[2]).first()
            kept = entry.participant and entry.participant.state not in ERASED
            entry.reason = match[3] if kept else ""
            entry.save()


def expire_invitations(apps: Any, editor: Any) -> None:
    """Their makers aren't known, so one may come from an owner who was since removed."""
    apps.get_model("surveys", "Invitation").objects.update(expires_at=timezone.now())


def seat_shared_devices(apps: Any, editor: Any) -> None:
    for version in apps.get_model("surveys", "Version").objects.defer("design"):
        shared = [name for name, cohort in version.spec["cohorts"] if cohort["shared_devices"]]
        version.participants.filter(cohort__in=shared, test=False).update(seat="shared")


def add_time_of_checks(apps: Any, editor: Any) -> None:
    """A concept question was timed from its last check only."""
    Answer = apps.get_model("surveys", "Answer")
    questions = Answer.objects.filter(role="question", detail__contains='"checks"')
    for pk, participant, move, seconds, detail in list(
        questions.values_list("pk", "participant", "move", "seconds", "detail")
    ):
        if checks := json.loads(detail)["checks"]:
            earlier = Answer.objects.filter(
                participant=participant, role="correction", move__range=(move - checks, move)
            )
            total = earlier.aggregate(total=Sum("seconds"))["total"] or 0
            Answer.objects.filter(pk=pk).update(seconds=round(seconds + total, 3))


def apply_plans(apps: Any, editor: Any) -> None:
    Answer = apps.get_model("surveys", "Answer")
    for version in apps.get_model("surveys", "Version").objects.defer("design"):
        plan = version.spec["plan"]
        answers = Answer.objects.filter(participant__version=version)
        reasons: dict[int, str] = {}
        if plan["fewest_seconds"]:
            times = defaultdict(list)
            timed = answers.filter(role="question", participant__state="finished")
            for person, seconds in timed.values_list("participant", "seconds").iterator():
                times[person].append(seconds)
            hasty = [person for person in times if median(times[person]) < plan["fewest_seconds"]]
            reasons |= dict.fromkeys(hasty, "too fast")
        if plan["most_failed_checks"] is not None:
            failed = answers.filter(role="attention", correct=False)
            counts = Counter(failed.values_list("participant", flat=True))
            careless = [person for person in counts if counts[person] > plan["most_failed_checks"]]
            reasons |= dict.fromkeys(careless, "failed attention checks")
        for person, reason in reasons.items():
            version.participants.filter(pk=person).update(plan_exclusion=reason)


def note_sizes(apps: Any, editor: Any) -> None:
    """Replays each study, to find whether its report ever showed the final test."""
    for study in apps.get_model("surveys", "Study").objects.filter(simulated=False):
        cohorts = dict(study.participants.values_list("pk", "cohort"))
        size: dict[str, float] = {}
        finished: dict[str, set[int]] = defaultdict(set)
        left_out: dict[str, set[int]] = defaultdict(set)
        for at, event, subject in sorted(history(study), key=itemgetter(0)):
            if event == "Opened":
                raised = any(places > size.get(cohort, 0) for cohort, places in subject.items())
                study.extended |= bool(study.size_reached_at and raised)
                size = subject
            elif event == "Finished":
                finished[cohorts[subject]].add(subject)
            elif event == "Restored":
                left_out[cohorts[subject]].discard(subject)
            else:
                left_out[cohorts[subject]].add(subject)
            counts = {c: len(finished[c]) - len(left_out[c] & finished[c]) for c in size}
            if size and all(counts[cohort] >= places for cohort, places in size.items()):
                study.size_reached_at = study.size_reached_at or at
        study.save(update_fields=["size_reached_at", "extended"])


def history(study: Any) -> Iterator[tuple[datetime, str, Any]]:
    for version in study.versions.filter(number__gt=0).defer("design"):
        yield version.created_at, "Opened", places_of(version)
    finishers = study.participants.filter(Q(state="finished") | Q(ended_as="finished"), test=False)
    for pk, at in finishers.values_list("pk", "seen_at"):
        yield at, "Finished", pk
    for entry in study.audit.all():
        line = f"Erased {entry.who}" if entry.what == "Withdrew" else entry.what
        if match := re.fullmatch(r"(Excluded|Restored|Erased) P(\d+)", line):
            yield entry.at, match[1], int(match[2])


def places_of(version: Any) -> dict[str, float]:
    return {name: cohort["places"] or float("inf") for name, cohort in version.spec["cohorts"]}


def request_scrub(apps: Any, editor: Any) -> None:
    """For earlier withdrawals, and for the hashes and reasons that were just replaced."""
    anyone = apps.get_model("surveys", "Participant").objects.exists()
    if anyone and editor.connection.vendor == "sqlite":
        apps.get_model("surveys", "Scrub").objects.create()


STEPS = [
    key_identities,
    finish_erasures,
    separate_reasons,
    expire_invitations,
    seat_shared_devices,
    add_time_of_checks,
    apply_plans,
    note_sizes,
    request_scrub,
]


class Migration(migrations.Migration):
    dependencies = [("surveys", "0002_protections")]
    # Only a restore goes backwards, and it does so in an empty database.
    operations = [migrations.RunPython(step, migrations.RunPython.noop) for step in STEPS]
