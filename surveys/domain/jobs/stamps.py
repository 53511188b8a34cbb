"""A digest of the data that a result depends on. It is quick to take, and changes with the data."""

from django.db.models import Count, Sum

from explainers.common.errors import InputError
from surveys.domain.audit import changes
from surveys.domain.jobs.kinds import Reading, Work
from surveys.models import State, Study
from surveys.tokens import digest

STUDY_FIELDS = ["revision", "status", "current", "visits", "declined", "size_reached_at"]


def stamp(work: type[Work], study_id: int | None) -> str:
    if not issubclass(work, Reading) or study_id is None:
        return ""
    study = Study.objects.only(*STUDY_FIELDS).filter(pk=study_id).first()
    if study is None:
        raise InputError("The study no longer exists.")
    if work.depends_on == "draft":
        return str(study.revision)
    return digest(repr(answers_facts(study)))


def answers_facts(study: Study) -> list[object]:
    """An answer raises its participant's moves or ends their way, and the rest is in the log."""
    people = study.participants.filter(test=False)
    standings = (
        people.values_list("state", "submission_status")
        .annotate(Count("pk"), Sum("pk"))
        .order_by("state", "submission_status")
    )
    return [
        [study.serializable_value(name) for name in STUDY_FIELDS],
        list(standings),
        people.filter(state=State.ACTIVE).aggregate(Sum("moves")),
        changes(study).count(),
    ]
