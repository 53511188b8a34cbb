"""The rules of a table: those that its recipe states, and those that all its training rows keep.

A tie counts as found only if chance would hardly give it. So a combination that is merely rare,
or whose parts are, stays possible: that is where a model has most to learn.
"""

import numpy as np

from explainers.data.features import Number
from explainers.data.matrices import Matrix
from explainers.data.options import Column
from explainers.data.rules import arithmetic, determining, excluding
from explainers.data.rules.keeping import Rules
from explainers.data.rules.limits import Limits
from explainers.data.rules.pairs import PairSearch, likely_pairs
from explainers.data.rules.stated import stated_ties
from explainers.data.rules.ties import Combinations, Tie
from explainers.data.rules.training_rows import TrainingRows
from explainers.data.schema import Table

FALSE_ALARM = 0.01  # the chance of finding any tie in a table that has none
SAMPLE_ROWS = 10_000  # in which ties are looked for, before all rows must confirm them
SAMPLE_CELLS = 13_000_000  # enough rows for a formula among the most columns that a table may have


def rules_of(
    space: Table, values: Matrix, given: dict[str, Column], never: list[dict[str, str]]
) -> Rules:
    limits = Limits.of(space, values, given)
    train = TrainingRows.of(space, values)
    sample = train.sample(min(SAMPLE_ROWS, SAMPLE_CELLS // len(space.features)))
    stated = stated_ties(sample, given, never)
    free = [
        position
        for position, name in enumerate(space.columns)
        if not given.get(name, Column()).independent
    ]
    found = [tie for tie in found_ties(train, sample, free, limits) if not is_among(tie, stated)]
    return Rules(space, limits, stated + found, len(stated), per_deviation(sample))


def is_among(tie: Tie, others: list[Tie]) -> bool:
    """Whether one of them is of the same kind, and about the same columns."""
    alike = [other for other in others if type(other) is type(tie)]
    return not isinstance(tie, Combinations) and any(
        set(tie.columns) == set(other.columns) for other in alike
    )


def per_deviation(train: TrainingRows) -> np.ndarray:
    scales = np.zeros(len(train.space.features))
    for position, feature in enumerate(train.space.features):
        known = train.known([position])
        if isinstance(feature, Number) and len(known):
            scales[position] = 1 / (known.std() or 1)
    return scales


def found_ties(
    train: TrainingRows, sample: TrainingRows, columns: list[int], limits: Limits
) -> list[Tie]:
    pairs = likely_pairs(sample, columns)
    if not pairs:
        return []
    widths = [max(width, 2) for width in train.space.widths]
    tests = sum(widths[first] * widths[second] for first, second in pairs)
    evidence = float(np.log(tests / FALSE_ALARM))

    search = PairSearch(sample, evidence)
    pairs = [pair for pair in pairs if search.examine(*pair)]
    if len(sample) < len(train):
        search = PairSearch(train, evidence)
        for pair in pairs:
            search.examine(*pair)
    lookups = determining.lookups(train, search.followers)
    breakable = [pair for pair in search.exclusions if can_be_broken(pair, limits[pair.columns])]
    exclusions = [
        pair
        for pair in breakable
        if not any(set(pair.columns) <= set(lookup.columns) for lookup in lookups)
    ]
    triples = excluding.triples(train, breakable, evidence)
    formulas = arithmetic.formulas(train, sample, columns)
    return [*lookups, *exclusions, *triples, *search.orders, *formulas]


def can_be_broken(pair: Combinations, limits: Limits) -> bool:
    gaps_may_change = (limits.may_fill | limits.may_erase).any()
    return bool(gaps_may_change or not excluding.is_only_of_gaps(pair, limits.unknown))
