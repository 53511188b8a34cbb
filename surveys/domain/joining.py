"""Admits a participant and assigns their variant."""

from collections import Counter
from datetime import timedelta
from random import SystemRandom

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from surveys.domain.arrivals import Arrival, Refusal
from surveys.domain.survey import Survey, survey_of
from surveys.models import Participant, State, Status, Study, Version
from surveys.studyfile.schema import StudyFile
from surveys.tokens import digest, new_token

RANDOM = SystemRandom()
GIVEN_UP = ["RETURNED", "TIMED-OUT"]  # on Prolific


def holding_places(study: Study, spec: StudyFile) -> QuerySet[Participant]:
    """Those who finished or were active lately. It is counted afresh, so no tally can drift."""
    lately = timezone.now() - timedelta(minutes=spec.abandon_minutes)
    active = Q(state=State.ACTIVE, seen_at__gte=lately) & ~Q(submission_status__in=GIVEN_UP)
    return study.participants.filter(Q(state=State.FINISHED) | active, test=False, excluded="")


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


def vacancy(study: Study, cohort: str, arrival: Arrival, browser: str) -> Counter[tuple[str, int]]:
    """Refuses anyone who can't join now. Returns the places held, by variant and rota."""
    if study.status != Status.OPEN or study.current_id is None:
        raise Refusal("closed")
    spec = survey_of(study.current_id).spec
    if spec.exclude_studies:
        earlier = Participant.objects.filter(
            study__slug__in=spec.exclude_studies, study__project=study.project_id, test=False
        )
        if earlier.filter(identity=identity_of(arrival, browser)).exists():
            raise Refusal("took_part")
    held = holding_places(study, spec).filter(cohort=cohort).values_list("variant", "rota")
    counts = Counter({(v, r): n for v, r, n in held.annotate(n=Count("pk")).order_by()})
    if (places := spec.cohorts[cohort].places) and counts.total() >= places:
        raise Refusal("full")
    return counts


def assign(survey: Survey, held: Counter[tuple[str, int]]) -> tuple[str, int]:
    """The least-filled variant, with ties broken at random, and its least-filled rota."""
    sizes = {
        name: sum(n for (v, _), n in held.items() if v == name) for name in survey.spec.variants
    }
    variant = RANDOM.choice([name for name, size in sizes.items() if size == min(sizes.values())])
    return variant, min(range(survey.rotas), key=lambda rota: held[variant, rota])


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
    variant, rota = assign(survey, vacancy(study, cohort, arrival, browser))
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
