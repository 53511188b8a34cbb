"""The bonuses that blocks promised for right answers."""

from collections import Counter, defaultdict
from decimal import Decimal

from django.db.models import Exists, OuterRef, QuerySet

from surveys.models import Answer, Participant
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.money import BONUS


def of_promises() -> QuerySet[Answer]:
    """The records of what answers earned. A question may be called `bonus` too, but has no key."""
    return Answer.objects.filter(role="question", measure=BONUS).exclude(truth="")


def earned(people: QuerySet[Participant]) -> dict[int, Decimal]:
    """By each one's id."""
    totals: dict[int, Decimal] = defaultdict(Decimal)
    amounts = of_promises().filter(participant__in=people).values_list("participant", "value")
    for person, amount in amounts:
        totals[person] += Decimal(amount)
    return totals


def right_without_promise(people: QuerySet[Participant]) -> Counter[int]:
    """How many right answers each gave in blocks with no bonus of their own."""
    promise = of_promises().filter(participant=OuterRef("participant"), move=OuterRef("move"))
    right = Answer.objects.filter(participant__in=people, role="question", correct=True)
    return Counter(right.exclude(Exists(promise)).values_list("participant", flat=True))


def told(person: Participant, spec: StudyFile) -> str:
    """Their total as they read it, or nothing if they were promised none."""
    if not spec.promises:
        return ""
    totals = earned(Participant.objects.filter(pk=person.pk))
    return spec.promises[0].alike(totals[person.pk]) if totals else ""
