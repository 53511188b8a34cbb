"""The live view of a study, in a fixed number of queries."""

from collections import Counter
from typing import Any

from django.db.models import F, QuerySet

from surveys.domain.taking import places
from surveys.domain.taking.places import Standing
from surveys.domain.taking.survey import live_spec, survey_of
from surveys.models import Answer, Participant, State, Study
from surveys.snapshots import snapshot
from surveys.studyfile.schema import StudyFile

Row = dict[str, Any]
FILLING = [Standing.COMPLETE, Standing.UNDER_WAY]


@snapshot()
def overview(study: Study) -> dict[str, Any]:
    spec = live_spec(study)
    people = study.participants.filter(test=False).order_by()
    groups = group_rows(study, spec, people)
    cohorts = [cohort_row(name, cohort.places, groups) for name, cohort in spec.cohorts.items()]
    for cohort in cohorts:
        share_places(cohort, spec, groups)
    finished = sum(group["finished"] for group in groups)
    return {
        "visits": study.visits,
        "declined": study.declined,
        "consented": sum(group["consented"] for group in groups),
        "finished": finished,
        "failed_attention": sum(group["failed_attention"] for group in groups),
        "median_minutes": median_minutes(people, finished),
        "cohorts": cohorts,
        "groups": groups,
        "unfinished": unfinished(people),
    }


def group_rows(study: Study, spec: StudyFile, people: QuerySet[Participant]) -> list[Row]:
    names = [(cohort, variant) for cohort in spec.cohorts for variant in spec.variants]
    counts: dict[tuple[str, str], Counter[str]] = {name: Counter() for name in names}
    standings: dict[tuple[str, str], Counter[str]] = {name: Counter() for name in names}
    fields = ["cohort", "variant", "version", "state", "standing"]
    kinds = places.tally(people.annotate(standing=places.standing(spec)), *fields)
    for (cohort, variant, version, state, standing), number in kinds.items():
        standings.setdefault((cohort, variant), Counter())[standing] += number
        count = counts.setdefault((cohort, variant), Counter())
        count.update({"consented": number, state: number})
        if standing in FILLING:
            count["filled"] += number
            count["filled_in_version"] += number if version == study.current_id else 0

    failed = Answer.objects.filter(participant__in=people, role="attention", correct=False)
    careless = places.tally(people.filter(pk__in=failed.values("participant")), "cohort", "variant")
    return [
        {"cohort": cohort, "variant": variant, "failed_attention": careless[cohort, variant]}
        | {
            name: count[name]
            for name in ["filled", "filled_in_version", "consented", *State.values]
        }
        | {"standings": {name: standings[cohort, variant][name] for name in Standing.values}}
        for (cohort, variant), count in counts.items()
    ]


def cohort_row(name: str, limit: int | None, groups: list[Row]) -> Row:
    filled = sum(group["filled"] for group in groups if group["cohort"] == name)
    free = None if limit is None else max(limit - filled, 0)
    return {"cohort": name, "places": limit, "filled": filled, "free": free}


def share_places(cohort: Row, spec: StudyFile, groups: list[Row]) -> None:
    """Gives each group its filled places, and the free ones that assignment would send its way."""
    own = [group for group in groups if group["cohort"] == cohort["cohort"]]
    for group in own:
        group["places"] = None if cohort["free"] is None else group["filled"]
    if not cohort["free"]:
        return
    takers = [group for group in own if group["variant"] in spec.variants]
    takers.sort(key=lambda group: group["filled_in_version"])
    total = cohort["free"] + sum(group["filled_in_version"] for group in takers)
    while takers[-1]["filled_in_version"] > total // len(takers):  # ahead already
        total -= takers.pop()["filled_in_version"]
    level, spare = divmod(total, len(takers))
    for position, group in enumerate(takers):
        group["places"] += level + (position < spare) - group["filled_in_version"]


def median_minutes(people: QuerySet[Participant], finished: int) -> float | None:
    if not finished:
        return None
    lengths = (
        people.filter(state=State.FINISHED)
        .annotate(length=F("seen_at") - F("consented_at"))
        .order_by("length")
        .values_list("length", flat=True)
    )
    middle = list(lengths[(finished - 1) // 2 : finished // 2 + 1])
    return round(sum(length.total_seconds() for length in middle) / len(middle) / 60, 1)


def unfinished(people: QuerySet[Participant]) -> list[Row]:
    """How many are on each page, and in which block that page is."""
    stops: Counter[tuple[int, str]] = Counter()
    pages = places.tally(people.filter(state=State.ACTIVE), "version", "rota", "position")
    for (version, rota, position), count in pages.items():
        stops[position + 1, survey_of(version).block_at(rota, position)] += count
    return [
        {"page": page, "block": block, "participants": n}
        for (page, block), n in sorted(stops.items())
    ]
