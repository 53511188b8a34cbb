"""How much of a study's shared-out work is done, live."""

from collections import Counter
from typing import Any

from django.db.models import Count, F

from surveys.domain.taking.handing import pools_of
from surveys.domain.taking.slots import Pool
from surveys.domain.taking.survey import survey_of
from surveys.models import Study


def coverage(study: Study) -> list[dict[str, Any]]:
    """For each block and variant of the version that is open."""
    if not study.current_id:
        return []
    return [of_pool(pool) for pool in pools_of(study.pk, survey_of(study.current_id))]


def of_pool(pool: Pool) -> dict[str, Any]:
    block = pool.block
    raters = block.settings.raters
    by_unit = pool.judged.values_list(F("rank") % block.size).annotate(Count("pk"))
    judgements = dict(by_unit)
    units: Counter[str] = Counter()
    judged: Counter[str] = Counter()
    for unit in range(block.size):
        for system in block.systems_of(unit):
            units[system] += 1
            judged[system] += judgements.get(unit, 0)
    levels = Counter(judgements.values())
    levels[0] = block.size - len(judgements)
    return {
        "block": block.name,
        "variant": pool.variant,
        "noun": block.noun,
        "units": block.size,
        "raters": raters,
        "wanted": block.wanted,
        "judged": sum(judgements.values()),
        "handed_out": pool.slots.filter(judge=None, held_at__gte=pool.spec.idle_since()).count(),
        "by_judgements": [
            {"judgements": level, "units": count}
            for level, count in sorted(levels.items())
            if count
        ],
        "systems": [
            {"system": name, "judged": judged[name], "wanted": raters and raters * count}
            for name, count in sorted(units.items())
        ],
    }
