"""Admits a participant and assigns their variant, or notes that they declined."""

from collections import Counter
from random import SystemRandom
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.crypto import constant_time_compare

from surveys.domain.taking import handing, places, routes
from surveys.domain.taking.arrivals import Arrival, Link, Refusal
from surveys.domain.taking.survey import Survey, spec_of, survey_of
from surveys.models import Participant, Seat, Status, Study, Version
from surveys.prepared import Prepared
from surveys.tokens import digest, new_token

RANDOM = SystemRandom()


@Prepared
def records_of(study: Any, identity: Any) -> QuerySet[Participant]:
    """Ordered as the unique index is, or SQLite would rather read the whole study."""
    records = Participant.objects.filter(study=study, identity=identity).order_by("cohort")
    return records.only("token", "browser", "submission_id", "cohort", "seat")


def own_records(link: Link, arrival: Arrival) -> list[Participant]:
    records = records_of.objects(link.study.pk, arrival.identity)
    return [record for record in records if not arrival.cohorts or record.cohort in arrival.cohorts]


def returning(link: Link, arrival: Arrival) -> Participant | None:
    """Their record, if they have one. Knowing an id alone doesn't open it."""
    known = next(iter(own_records(link, arrival)), None)
    if known is None or arrival.proven or known.browser == digest(link.browser):
        return known
    if arrival.submission_id and constant_time_compare(arrival.submission_id, known.submission_id):
        return known
    raise Refusal("in_use")


def require_vacancy(study: Study, cohort: str, arrival: Arrival) -> None:
    """Refuses anyone who can't join now."""
    if study.status != Status.OPEN or study.current_id is None:
        raise Refusal("closed")
    survey = survey_of(study.current_id)
    spec = survey.spec
    if spec.exclude_studies:
        earlier = Participant.objects.filter(
            study__slug__in=spec.exclude_studies, study__project=study.project_id, test=False
        )
        records = earlier.filter(identity=arrival.identity).values_list("version", "cohort")
        panels = {spec_of(version).cohorts[name].panel for version, name in records}
        ours = spec.cohorts[cohort].panel
        if any(None in (panel, ours) or panel == ours for panel in panels):
            raise Refusal("took_part")
    if places.is_full(study, spec, cohort) or not handing.arms_with_work(study.pk, survey):
        raise Refusal("full")


@Prepared
def by_slug(slug: Any) -> QuerySet[Study]:
    return Study.objects.defer("draft").filter(slug=slug, simulated=False)


def study_at(slug: str) -> Study | None:
    return next(iter(by_slug.objects(slug)), None)


class Assignment(NamedTuple):
    arm: str
    rota: int


def assign(study: Study, survey: Survey, cohort: str) -> Assignment:
    """The least-filled arm, with ties broken at random, and its least-filled rota.

    Only this version counts. If a new variant caught up with the old ones, it would get all the
    latecomers.
    """
    held: Counter[tuple[str, int]] = Counter()
    sizes = Counter(dict.fromkeys(survey.spec.layout.arms, 0))
    for group in places.holders(study, survey.spec, cohort):
        if UUID(str(group.version)) == study.current_id:
            held[group.variant, group.rota] += group.people
            sizes[group.variant] += group.people
    arms = handing.arms_with_work(study.pk, survey)
    smallest = min(sizes[name] for name in arms)
    arm = RANDOM.choice([name for name in arms if sizes[name] == smallest])
    rotas = range(min(survey.rotas, len(held) + 1))  # if there are more, one of these is empty
    return Assignment(arm, min(rotas, key=lambda rota: held[arm, rota]))


@transaction.atomic
def join(link: Link, arrival: Arrival, version_id: str) -> Participant | None:
    """Consent. Returns None if the study has changed since that consent page was shown."""
    study = places.locked(link.study.pk)
    if known := returning(link, arrival):
        return known
    if str(study.current_id) != version_id:
        return None
    survey = survey_of(version_id)
    require_vacancy(study, link.name, arrival)
    arm, rota = assign(study, survey, link.name)
    route = handing.first_route(survey, arm, rota, RANDOM, handing.from_slots(study.pk, survey))
    if not route:
        raise Refusal("full")
    if study.declined:
        forget_decline(link, arrival)
    return study.participants.create(
        version_id=version_id,
        identity=arrival.identity,
        browser=digest(link.browser),
        seat=Seat.SHARED if link.cohort.shared_devices else Seat.OWN,
        recruiter_id=arrival.recruiter_id,
        submission_id=arrival.submission_id,
        cohort=link.name,
        variant=arm,
        rota=rota,
        route=routes.written(route),
    )


def decline_mark(link: Link, arrival: Arrival) -> str:
    return digest(f"declined {link.study.pk} {link.browser} {arrival.identity}")


@transaction.atomic
def decline(link: Link, arrival: Arrival) -> None:
    """Counts a person once, and no longer if they change their mind and join."""
    study = places.locked(link.study.pk)
    _, is_new = study.declines.get_or_create(mark=decline_mark(link, arrival))
    if is_new:
        Study.objects.filter(pk=study.pk).update(declined=F("declined") + 1)


def forget_decline(link: Link, arrival: Arrival) -> None:
    deleted, _ = link.study.declines.filter(mark=decline_mark(link, arrival)).delete()
    if deleted:
        Study.objects.filter(pk=link.study.pk).update(declined=F("declined") - 1)


def vacate_device(link: Link, arrival: Arrival) -> None:
    """Someone has opened a link on a shared device, so whoever else sat there has left."""
    own = own_records(link, arrival)
    if any(record.seat == Seat.VACATED for record in own):  # Back led to an earlier person's link
        return
    seated = Participant.objects.filter(seat=Seat.SHARED, browser=digest(link.browser))
    seated.exclude(pk__in=[record.pk for record in own]).update(seat=Seat.VACATED)


def vacate(participant_id: int) -> None:
    Participant.objects.filter(pk=participant_id, seat=Seat.SHARED).update(seat=Seat.VACATED)


def join_test_run(version: Version, arm: str) -> Participant:
    survey = survey_of(version.pk)
    rota = RANDOM.randrange(survey.rotas)
    route = handing.first_route(survey, arm, rota, RANDOM, handing.at_random(RANDOM))
    return version.participants.create(
        study=version.study,
        test=True,
        identity=new_token(),
        cohort=next(iter(survey.spec.cohorts)),
        variant=arm,
        rota=rota,
        route=routes.written(route),
    )
