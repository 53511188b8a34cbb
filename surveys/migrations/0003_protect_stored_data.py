"""Brings the rows of format 1 under the rules that the fields of 0002 serve."""

import json
import re
from collections import Counter, defaultdict
from statistics import median
from typing import Any

from django.db import migrations
from django.db.models import Sum
from django.utils import timezone

from surveys.domain import identities

ERASED = ["withdrawn", "erased"]
BATCH = 500


def key_identities(apps: Any, editor: Any) -> None:
    Participant = apps.get_model("surveys", "Participant")
    identities.key()
    people = list(Participant.objects.only("identity"))
    for person in people:
        person.identity = identities.keyed(person.identity)
    Participant.objects.bulk_update(people, ["identity"], BATCH)


def finish_erasures(apps: Any, editor: Any) -> None:
    """Format 1 kept the code, and didn't say whether the person had finished."""
    erased = apps.get_model("surveys", "Participant").objects.filter(state__in=ERASED)
    for person in erased:
        had_finished = person.position == len(person.path.split())
        erased.filter(pk=person.pk).update(code="", submission_status="", had_finished=had_finished)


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
    """Whoever finished counts, even if they were excluded or erased later."""
    for study in apps.get_model("surveys", "Study").objects.filter(simulated=False):
        people = study.participants.filter(test=False)
        finishers = people.filter(state="finished") | people.filter(had_finished=True)
        versions = list(study.versions.filter(number__gt=0).order_by("number").defer("design"))
        for version, following in zip(versions, [*versions[1:], None], strict=False):
            size = places_of(version)
            by_then = finishers.filter(seen_at__lt=following.created_at) if following else finishers
            counts = Counter(by_then.values_list("cohort", flat=True))
            study.size_reached |= all(counts[cohort] >= size[cohort] for cohort in size)
            if study.size_reached and following:
                raised = (places > size.get(c, 0) for c, places in places_of(following).items())
                study.extended |= any(raised)
        study.save(update_fields=["size_reached", "extended"])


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
