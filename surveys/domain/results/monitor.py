"""The live view of a study, in a fixed number of queries."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.db.models import F, QuerySet

from surveys.domain.results.coverage import coverage
from surveys.domain.taking import places, routes
from surveys.domain.taking.places import Standing
from surveys.domain.taking.survey import live_spec, survey_of
from surveys.models import Answer, Participant, State, Study
from surveys.snapshots import snapshot
from surveys.studyfile.schema import StudyFile

Row = dict[str, Any]
FILLING = [Standing.COMPLETE, Standing.UNDER_WAY]


@dataclass
class Group:
    """Counts of the participants of one arm within one cohort."""

    cohort: str
    variant: str
    states: Counter[str] = field(default_factory=Counter)
    standings: Counter[str] = field(default_factory=Counter)
    failed_attention: int = 0
    filled: int = 0
    filled_in_version: int = 0  # of the study's current version, which assignment balances
    free: int = 0  # its share of the cohort's free places

    @property
    def consented(self) -> int:
        return self.states.total()


@dataclass(frozen=True)
class CohortPlaces:
    name: str
    limit: int | None
    groups: list[Group]

    @property
    def filled(self) -> int:
        return sum(group.filled for group in self.groups)

    @property
    def free(self) -> int | None:
        if self.limit is None:
            return None
        return max(self.limit - self.filled, 0)


@snapshot()
def overview(study: Study) -> dict[str, Any]:
    """As the API gives it."""
    spec = live_spec(study)
    people = study.participants.filter(test=False).order_by()
    groups = count_groups(study, spec, people)
    cohorts = []
    for name, cohort in spec.cohorts.items():
        own_groups = [group for group in groups if group.cohort == name]
        cohorts.append(CohortPlaces(name, cohort.places, own_groups))
    for cohort_places in cohorts:
        share_free_places(cohort_places, spec)
    finished = sum(group.states[State.FINISHED] for group in groups)
    return {
        "visits": study.visits,
        "declined": study.declined,
        "consented": sum(group.consented for group in groups),
        "finished": finished,
        "failed_attention": sum(group.failed_attention for group in groups),
        "median_minutes": median_minutes(people, finished),
        "cohorts": [cohort_row(cohort) for cohort in cohorts],
        "within": spec.layout.within,
        "groups": [group_row(group, spec) for group in groups],
        "unfinished": unfinished(people),
        "coverage": coverage(study),
    }


def count_groups(study: Study, spec: StudyFile, people: QuerySet[Participant]) -> list[Group]:
    """The groups of the current version, and then any that only an earlier one had."""
    groups = {
        (cohort, variant): Group(cohort, variant)
        for cohort in spec.cohorts
        for variant in spec.layout.arms
    }
    with_standing = people.annotate(standing=places.standing(spec))
    counts = places.tally(with_standing, "cohort", "variant", "version", "state", "standing")
    for (cohort, variant, version, state, standing), count in counts.items():
        group = groups.setdefault((cohort, variant), Group(cohort, variant))
        group.states[state] += count
        group.standings[standing] += count
        if standing in FILLING:
            group.filled += count
            if version == study.current_id:
                group.filled_in_version += count

    failed_checks = Answer.objects.filter(participant__in=people, role="attention", correct=False)
    inattentive = people.filter(pk__in=failed_checks.values("participant"))
    failures = places.tally(inattentive, "cohort", "variant")
    for group in groups.values():
        group.failed_attention = failures[group.cohort, group.variant]
    return list(groups.values())


def share_free_places(cohort: CohortPlaces, spec: StudyFile) -> None:
    """Gives each group the free places that assignment would send its way."""
    if not cohort.free:
        return
    takers = [group for group in cohort.groups if group.variant in spec.layout.arms]
    takers.sort(key=lambda group: group.filled_in_version)
    total = cohort.free + sum(group.filled_in_version for group in takers)
    while takers[-1].filled_in_version > total // len(takers):
        ahead_already = takers.pop()
        total -= ahead_already.filled_in_version
    even_size, remainder = divmod(total, len(takers))
    for group in takers:
        group.free = even_size - group.filled_in_version
    for group in takers[:remainder]:
        group.free += 1


def cohort_row(cohort: CohortPlaces) -> Row:
    return {
        "cohort": cohort.name,
        "places": cohort.limit,
        "filled": cohort.filled,
        "free": cohort.free,
    }


def group_row(group: Group, spec: StudyFile) -> Row:
    row: Row = {
        "cohort": group.cohort,
        "variant": group.variant,
        "failed_attention": group.failed_attention,
        "filled": group.filled,
        "filled_in_version": group.filled_in_version,
        "consented": group.consented,
        **{state: group.states[state] for state in State.values},
        "standings": {standing: group.standings[standing] for standing in Standing.values},
    }
    if group.cohort in spec.cohorts:
        has_limit = spec.cohorts[group.cohort].places is not None
        row["places"] = group.filled + group.free if has_limit else None
    return row


def median_minutes(people: QuerySet[Participant], finished: int) -> float | None:
    if not finished:
        return None
    durations = (
        people.filter(state=State.FINISHED)
        .annotate(duration=F("seen_at") - F("consented_at"))
        .order_by("duration")
        .values_list("duration", flat=True)
    )
    middle = list(durations[(finished - 1) // 2 : finished // 2 + 1])  # one, or two
    seconds = sum(duration.total_seconds() for duration in middle) / len(middle)
    return round(seconds / 60, 1)


def unfinished(people: QuerySet[Participant]) -> list[Row]:
    """How many are on each page, and in which block that page is."""
    by_page: Counter[tuple[int, str]] = Counter()
    active = people.filter(state=State.ACTIVE)
    for version, route, position in active.values_list("version", "route", "position").iterator():
        block = survey_of(version).block_name(routes.trial_at(route, position))
        by_page[position + 1, block] += 1
    return [
        {"page": page, "block": block, "participants": count}
        for (page, block), count in sorted(by_page.items())
    ]
