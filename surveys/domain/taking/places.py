"""Who fills a cohort's places, and whether a study has reached its planned size.

Places are counted afresh each time, so that no tally can drift.
"""

from collections import Counter
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection, models
from django.db.models import Case, Count, Q, QuerySet, Value, When
from django.utils import timezone

from analysis.stopping import Stopping
from surveys.domain.taking import handing
from surveys.domain.taking.survey import Survey, opened_surveys, spec_of, survey_of
from surveys.models import ERASED, Participant, Seat, State, Status, Study
from surveys.prepared import Prepared
from surveys.studyfile.schema import StudyFile

GIVEN_UP = ["RETURNED", "TIMED-OUT", "REJECTED"]  # Prolific offers such a place to someone else
NOT_EXCLUDED = Q(excluded="", plan_exclusion="")
NOT_GIVEN_UP = Q(submission_status="") | ~Q(submission_status__in=GIVEN_UP)  # the first is quicker
ELIGIBLE = Q(test=False) & NOT_EXCLUDED & NOT_GIVEN_UP
FINISHED = Q(state=State.FINISHED)
COMPLETE = ELIGIBLE & FINISHED


class Standing(models.TextChoices):
    """Everyone who consented has exactly one. The first two fill a place."""

    COMPLETE = "complete", "Complete"
    UNDER_WAY = "under_way", "Under way"
    LEFT = "left", "Left unfinished"
    EXCLUDED = "excluded", "Excluded"
    RETURNED = "returned", "Given up on Prolific"
    ENDED_EARLY = "ended_early", "Screened out or failed comprehension"
    GONE = "gone", "Withdrew or erased"


def active_since(time: Any) -> Q:
    return Q(state=State.ACTIVE, seen_at__gte=time) & ~Q(seat=Seat.VACATED)


def standing(spec: StudyFile) -> Case:
    """To annotate participants with."""
    rules = {
        Standing.COMPLETE: COMPLETE,
        Standing.UNDER_WAY: ELIGIBLE & active_since(spec.idle_since()),
        Standing.GONE: Q(state__in=ERASED),
        Standing.ENDED_EARLY: Q(state__in=[State.SCREENED_OUT, State.FAILED_CHECK]),
        Standing.EXCLUDED: ~NOT_EXCLUDED,
        Standing.RETURNED: Q(submission_status__in=GIVEN_UP),
    }
    cases = [When(rule, then=Value(name.value)) for name, rule in rules.items()]
    return Case(*cases, default=Value(Standing.LEFT.value))


def tally(people: QuerySet[Participant], *fields: str) -> Counter[tuple[Any, ...]]:
    """How many people there are with each combination of these fields' values."""
    rows = people.order_by().values_list(*fields).annotate(count=Count("*"))
    return Counter({row[:-1]: row[-1] for row in rows})


class Holders(NamedTuple):
    """People who fill places, and were given the same."""

    version: UUID | str
    variant: str
    rota: int
    people: int


@Prepared
def holders_query(study: Any, cohort: Any, since: Any) -> QuerySet[Participant, Any]:
    """In two parts, so that those who finished are read from an index alone."""
    eligible = Participant.objects.filter(ELIGIBLE, study=study, cohort=cohort).order_by()
    finished, active = (
        eligible.filter(rule).values_list("version", "variant", "rota").annotate(n=Count("*"))
        for rule in [FINISHED, active_since(since)]
    )
    return finished.union(active, all=True)


def holders(study: Study, spec: StudyFile, cohort: str) -> list[Holders]:
    since = connection.ops.adapt_datetimefield_value(spec.idle_since())
    return [Holders(*row) for row in holders_query.rows(study.pk, cohort, since)]


def is_full(study: Study, spec: StudyFile, cohort: str) -> bool:
    limit = spec.cohorts[cohort].places
    if limit is None:
        return False
    return sum(group.people for group in holders(study, spec, cohort)) >= limit


@Prepared
def locking(study_id: Any) -> QuerySet[Study]:
    return Study.objects.select_for_update(no_key=True).defer("draft").filter(pk=study_id)


def locked(study_id: int) -> Study:
    """Inside a transaction: lets one change at a time happen to a study's places."""
    (study,) = locking.objects(study_id)
    return study


def planned_size(study: Study, survey: Survey) -> dict[str, int] | None:
    """Each cohort's places, and each pool's judgements, as far as they end the study."""
    pools = handing.pools_of(study.pk, survey) if survey.ends_with_its_work else []
    judgements = {pool.name: pool.block.wanted or 0 for pool in pools}
    return (planned_places(survey.spec) | judgements) or None


def planned_places(spec: StudyFile) -> dict[str, int]:
    sizes = {name: cohort.places for name, cohort in spec.cohorts.items() if cohort.places}
    return sizes if len(sizes) == len(spec.cohorts) else {}


def at_planned_size(study: Study) -> bool:
    if not study.current_id:
        return False
    spec = spec_of(study.current_id)
    if spec.shares_out and handing.is_complete(study.pk, survey_of(study.current_id)):
        return True
    size = planned_places(spec)
    if not size:
        return False
    complete = tally(study.participants.filter(COMPLETE), "cohort")
    return all(complete[(cohort,)] >= places for cohort, places in size.items())


def has_reached_size(study: Study) -> bool:
    """Now, or at any time before."""
    return study.size_reached_at is not None or at_planned_size(study)


def note_size(study_id: int) -> Study:
    """Call it in a transaction, before freeing a place: the final test may have been seen."""
    study = locked(study_id)
    if not study.size_reached_at and at_planned_size(study):
        study.size_reached_at = timezone.now()
        study.save(update_fields=["size_reached_at"])
    return study


def would_extend(study: Study, survey: Survey) -> bool:
    """Whether opening `survey` would add places to a study that has had its final test."""
    if study.extended or not has_reached_size(study):
        return False
    before = planned_size(study, survey_of(str(study.current_id))) or {}
    after = planned_size(study, survey)
    return after is None or any(places > before.get(name, 0) for name, places in after.items())


def replacements(study: Study) -> QuerySet[Participant]:
    """Those who joined after the final test could be seen."""
    if study.size_reached_at is None:
        return study.participants.none()
    return study.participants.filter(test=False, consented_at__gt=study.size_reached_at)


def is_replaced(person: Participant, study: Study) -> bool:
    """Whether counting them again would take the study past its size, to a second final test."""
    has_replacement = replacements(study).filter(ELIGIBLE, cohort=person.cohort).exists()
    spec = spec_of(str(study.current_id))
    return has_replacement and not study.extended and is_full(study, spec, person.cohort)


def is_recruiting(study: Study) -> bool:
    """Losing someone doesn't undo the final test. Taking someone new does."""
    if study.status == Status.CLOSED or at_planned_size(study):
        return False
    return not study.size_reached_at or study.extended or replacements(study).exists()


def stopping(study: Study) -> Stopping | None:
    """How the study came by its size. None while that is still open."""
    if study.extended:
        return Stopping.EXTENDED
    if study.simulated or is_recruiting(study):
        return None
    sizes = [planned_size(study, survey) for survey in opened_surveys(study).values()]
    if sizes[-1] is None:
        return Stopping.UNPLANNED
    if not has_reached_size(study):
        return Stopping.EARLY
    if replacements(study).filter(COMPLETE).exists():
        return Stopping.REFILLED
    if any(size != sizes[0] for size in sizes):
        return Stopping.RESIZED
    return Stopping.PLANNED
