"""The live view of a study, in a fixed number of queries."""

from collections import Counter
from typing import Any

from django.db.models import Count, F, QuerySet

from surveys.domain.joining import places_held
from surveys.domain.studies import live_spec
from surveys.domain.survey import survey_of
from surveys.models import Answer, Participant, State, Study


def overview(study: Study) -> dict[str, Any]:
    spec, people = live_spec(study), study.participants.filter(test=False).order_by()
    keys = ("cohort", "variant")
    held = places_held(study, spec)
    states = Counter(
        {(c, v, s): n for c, v, s, n in people.values_list(*keys, "state").annotate(n=Count("pk"))}
    )
    failed = Answer.objects.filter(participant__in=people, role="attention", correct=False)
    careless = Counter(
        {
            (c, v): n
            for c, v, n in people.filter(pk__in=failed.values("participant"))
            .values_list(*keys)
            .annotate(n=Count("pk"))
        }
    )
    names = dict.fromkeys(
        [*((c, v) for c in spec.cohorts for v in spec.variants), *(key[:2] for key in states)]
    )
    groups = [
        {
            "cohort": cohort,
            "variant": variant,
            "places": spec.cohorts[cohort].places
            and -(-(spec.cohorts[cohort].places or 0) // len(spec.variants)),
            "filled": sum(n for key, n in held.items() if key[:2] == (cohort, variant)),
            "consented": sum(states[cohort, variant, state] for state in State),
            "failed_attention": careless[cohort, variant],
        }
        | {state.value: states[cohort, variant, state] for state in State}
        for cohort, variant in names
    ]
    finished = sum(count for key, count in states.items() if key[2] == State.FINISHED)
    lengths = (
        people.filter(state=State.FINISHED)
        .annotate(length=F("seen_at") - F("consented_at"))
        .order_by("length")
    )
    middle = list(
        lengths.values_list("length", flat=True)[max(finished - 1, 0) // 2 : finished // 2 + 1]
    )
    return {
        "visits": study.visits,
        "declined": study.declined,
        "consented": states.total(),
        "finished": finished,
        "median_minutes": round(sum(t.total_seconds() for t in middle) / len(middle) / 60, 1)
        if middle
        else None,
        "groups": groups,
        "unfinished": unfinished(people),
    }


def unfinished(people: QuerySet[Participant]) -> list[dict[str, Any]]:
    """How many are on each page, and in which block that page is."""
    stops: Counter[tuple[int, str]] = Counter()
    places = people.filter(state=State.ACTIVE).values_list("version", "rota", "position")
    for version, rota, position, count in places.annotate(n=Count("pk")):
        stops[position + 1, survey_of(version).block_at(rota, position)] += count
    return [
        {"page": page, "block": block, "participants": n}
        for (page, block), n in sorted(stops.items())
    ]
