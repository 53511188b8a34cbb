"""A study's life, apart from its opening: made, copied, paused, closed and deleted."""

from typing import NamedTuple

from django.db import IntegrityError, transaction

from explainers.common.errors import InputError, listing
from surveys.domain.audit import log
from surveys.domain.design import drafts
from surveys.domain.jobs import results
from surveys.models import Project, Status, Study
from surveys.studyfile import identity
from surveys.studyfile.schema import StudyFile

DELETED_AT_ONCE = 20


class Move(NamedTuple):
    origins: list[Status]
    status: Status
    logged: str


MOVES = {
    "pause": Move([Status.OPEN], Status.PAUSED, "Paused"),
    "resume": Move([Status.PAUSED], Status.OPEN, "Resumed"),
    "close": Move([Status.OPEN, Status.PAUSED], Status.CLOSED, "Closed"),
}


def find(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = listing(Study.objects.values_list("slug", flat=True)) or "none yet"
    raise InputError(f"There is no study {slug!r}. The studies are: {known}.")


def create(project: Project, spec: StudyFile, who: str) -> Study:
    draft = identity.with_ids(drafts.pinned(project, spec)).written()
    try:
        with transaction.atomic():
            study = project.studies.create(slug=spec.slug, title=spec.title, draft=draft)
            log(study, who, "Created")
    except IntegrityError as error:
        raise InputError(f"slug: a study {spec.slug!r} exists already; choose another") from error
    return study


def free_slug(wanted: str) -> str:
    stem = wanted[:44]  # leaves room for a number
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    slugs = [wanted[:50], *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(slug for slug in slugs if slug not in taken)


def copy(study: Study, who: str) -> Study:
    slug = free_slug(f"{study.slug[:45]}-copy")
    return create(study.project, drafts.draft_of(study).model_copy(update={"slug": slug}), who)


@transaction.atomic
def move(study: Study, action: str, who: str) -> None:
    """Pausing and closing only turn newcomers away: whoever has begun can finish."""
    wanted = MOVES[action]
    movable = Study.objects.filter(pk=study.pk, status__in=wanted.origins)
    if not movable.update(status=wanted.status):
        raise InputError(f"Can't {action} the study: its status is {study.status}.")
    study.status = wanted.status
    log(study, who, wanted.logged)


def delete(study: Study) -> None:
    if study.simulated:
        delete_simulated_people(study)
    with transaction.atomic():
        if not study.simulated and study.participants.filter(test=False).exists():
            raise InputError("People have taken part in this study, so it can't be deleted.")
        Study.objects.filter(pk=study.pk).update(current=None)
        study.participants.all().delete()
        study.delete()
    results.delete_outputs()


def delete_simulated_people(study: Study) -> None:
    """A few at a time, so that real participants' answers are stored in between."""
    while some := list(study.participants.values_list("pk", flat=True)[:DELETED_AT_ONCE]):
        study.participants.filter(pk__in=some).delete()
