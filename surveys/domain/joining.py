"""Admits a participant and assigns their variant."""

from collections import Counter
from datetime import timedelta
from random import SystemRandom
from typing import Any

from django.db import transaction
from django.db.models import Count
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from surveys.domain.arrivals import Arrival, Refusal
from surveys.domain.survey import Survey, survey_of
from surveys.models import Participant, State, Status, Study, Version
from surveys.studyfile.schema import StudyFile
from surveys.tokens import digest, new_token

RANDOM = SystemRandom()
GIVEN_UP = ["RETURNED", "TIMED-OUT"]  # on Prolific


def places_held(study: Study, spec: StudyFile) -> Counter[tuple[str, str, int]]:
    """Those who finished or were active lately, by cohort, variant and rota.

    It is counted afresh, so that no tally can drift; finishers are read from an index alone.
    """
    lately = timezone.now() - timedelta(minutes=spec.abandon_minutes)
    people, held = study.participants.filter(test=False, excluded="").order_by(), Counter[Any]()
    active = people.filter(state=State.ACTIVE, seen_at__gte=lately).exclude(
        submission_status__in=GIVEN_UP
    )
    for some in (people.filter(state=State.FINISHED), active):
        counts = some.values_list("cohort", "variant", "rota").annotate(n=Count("*"))
        held.update({(cohort, variant, rota): n for cohort, variant, rota, n in counts})
    return held


def identity_of(arrival: Arrival, browser: str) -> str:
    return arrival.identity or digest(browser)


def returning(study: Study, arrival: Arrival, browser: str) -> Participant | None:
    """Their record, if they have one. Knowing an id alone doesn't open it."""
    known = study.participants.filter(identity=identity_of(arrival, browser)).first()
    if known is None or arrival.proven or known.browser == digest(browser):
        return known
    if arrival.submission_id and constant_time_compare(arrival.submission_id, known.submission_id):
        return known
    raise Refusal("in_use")


def require_vacancy(study: Study, cohort: str, arrival: Arrival, browser: str) -> None:
    """Refuses anyone who can't join now."""
    if study.status != Status.OPEN or study.current_id is None:
        raise Refusal("closed")
    spec = survey_of(study.current_id).spec
    if spec.exclude_studies:
        earlier = Participant.objects.filter(
            study__slug__in=spec.exclude_studies, study__project=study.project_id, test=False
        )
        if earlier.filter(identity=identity_of(arrival, browser)).exists():
            raise Refusal("took_part")
    places = spec.cohorts[cohort].places
    if places and places <= sum(
        n for key, n in places_held(study, spec).items() if key[0] == cohort
    ):
        raise Refusal("full")


def assign(study: Study, survey: Survey, cohort: str) -> tuple[str, int]:
    """The least-filled variant, with ties broken at random, and its least-filled rota."""
    held = places_held(study, survey.spec)
    sizes = {
        name: sum(n for key, n in held.items() if key[:2] == (cohort, name))
        for name in survey.spec.variants
    }
    variant = RANDOM.choice([name for name, size in sizes.items() if size == min(sizes.values())])
    return variant, min(range(survey.rotas), key=lambda rota: held[cohort, variant, rota])


@transaction.atomic
def join(
    study: Study, version_id: str, cohort: str, arrival: Arrival, browser: str
) -> Participant | None:
    """Consent. Returns None if the study has changed since that consent page was shown."""
    study = (
        Study.objects.select_for_update(no_key=True).defer("draft").get(pk=study.pk)
    )  # one at a time
    if known := returning(study, arrival, browser):
        return known
    if str(study.current_id) != version_id:
        return None
    survey = survey_of(version_id)
    require_vacancy(study, cohort, arrival, browser)
    variant, rota = assign(study, survey, cohort)
    return study.participants.create(
        version_id=version_id,
        identity=identity_of(arrival, browser),
        browser=digest(browser),
        recruiter_id=arrival.recruiter_id,
        submission_id=arrival.submission_id,
        cohort=cohort,
        variant=variant,
        rota=rota,
        path=" ".join(survey.path(rota, RANDOM)),
    )


def join_test_run(version: Version, variant: str) -> Participant:
    survey = survey_of(version.pk)
    rota = RANDOM.randrange(survey.rotas)
    return version.participants.create(
        study=version.study,
        test=True,
        identity=new_token(),
        cohort=next(iter(survey.spec.cohorts)),
        variant=variant,
        rota=rota,
        path=" ".join(survey.path(rota, RANDOM)),
    )
