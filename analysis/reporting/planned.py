"""A design and its analysis in words: in the past for a paper, and ahead for a preregistration."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analysis.decisions import MEASURES, defined
from analysis.formats import in_words
from analysis.inference import contrasts
from analysis.layout import ONLY_FACTOR, Layout
from analysis.plan import FEWEST_IN_A_STRATUM, Outcome, Pair


@dataclass(frozen=True)
class Tense:
    was: str
    were: str


PAST = Tense("was", "were")
FUTURE = Tense("will be", "will be")


def design(layout: Layout, tense: Tense) -> str:
    if len(layout.variants) == 1:
        return f"There {tense.was} one condition."
    kind = "between-subjects"
    if layout.within:
        kind = "within-subjects" if len(layout.within) == len(layout.factors) else "mixed"
    if list(layout.factors) == [ONLY_FACTOR]:
        conditions = in_words(layout.variants)
        return f"The design {tense.was} {kind}, with the conditions {conditions}."
    shape = " \N{MULTIPLICATION SIGN} ".join(str(len(each)) for each in layout.factors.values())
    factors = [
        f"{name} ({', '.join(levels)}; {'within' if name in layout.within else 'between'} subjects)"
        for name, levels in layout.factors.items()
    ]
    return f"The design {tense.was} {shape} {kind}, with the factors {in_words(factors)}."


def outcome_text(outcome: Outcome) -> str:
    if outcome.baseline:
        return f"{outcome.name} (with “{outcome.baseline}” as its baseline)"
    return outcome.name


def outcomes(planned: Sequence[Outcome], tense: Tense) -> str:
    primary, *others = map(outcome_text, planned)
    if not others:
        return f"The outcome {tense.was} {primary}."
    rest = f"the secondary one {tense.was}" if len(others) == 1 else f"secondary ones {tense.were}"
    return f"The primary outcome {tense.was} {primary}, and {rest} {in_words(others)}."


def definitions(planned: Sequence[Outcome]) -> str:
    """Of those that are measures of decisions."""
    names = dict.fromkeys(outcome.measure for outcome in planned if outcome.measure in MEASURES)
    return " ".join(f"For each trial, {name} is {defined(name)}" for name in names)


def tolerances(given: Iterable[float]) -> str:
    """Those of the trials. A class has none, or 0."""
    found = sorted({tolerance for tolerance in given if tolerance > 0})
    if not found:
        return ""
    ends = " to ".join(dict.fromkeys(f"{end:,.15g}" for end in [found[0], found[-1]]))
    return f"A number counted as right within {ends} of the true value."


def comparisons(layout: Layout, pairs: Sequence[Pair], tense: Tense) -> str:
    if pairs:
        labels = [contrast.label for contrast in contrasts.planned(layout, pairs)]
        return f"These contrasts {tense.were} tested: {'; '.join(labels)}."
    if len(layout.variants) == 1:
        return ""
    if len(layout.factors) == 1:
        return f"Every pair of conditions {tense.was} compared."
    return (
        f"Each factor's levels {tense.were} compared in pairs, averaged over the other factors, "
        f"and interactions {tense.were} tested as differences of differences."
    )


def allocation(layout: Layout, tense: Tense) -> str:
    """As this platform does it."""
    sentences = []
    if len(layout.arms) > 1:
        sentences.append(
            f"Participants {tense.were} assigned to the least-filled group, with ties broken at "
            "random."
        )
    if layout.within:
        sentences.append(
            f"The order of the within-subject conditions {tense.was} counterbalanced by a Williams "
            "square."
        )
    return " ".join(sentences)


def estimator(layout: Layout, has_items: bool, has_cohorts: bool, tense: Tense) -> str:
    within_cohorts = " estimated within cohorts and" if has_cohorts else ""
    text = (
        f"Contrasts {tense.were}{within_cohorts} tested with t statistics and Satterthwaite's "
        "degrees of freedom"
    )
    if has_items:
        text += (
            ", treating as random both participants and, where an outcome has them, items (a "
            "quasi-F test; Clark, 1973)"
        )
    if layout.within:
        text += f". Within-subject contrasts {tense.were} paired"
    return f"{text}."


def strata(tense: Tense) -> str:
    return (
        f"A fixed number of items {tense.was} drawn from each stratum (for decisions, those on "
        "which the AI is right and those on which it is wrong), so inferences are to items in that "
        f"mix. Their variance {tense.was} estimated within strata wherever each had "
        f"{FEWEST_IN_A_STRATUM} items or more."
    )


def baselines(layout: Layout, planned: Sequence[Outcome], tense: Tense) -> str:
    if not any(outcome.baseline for outcome in planned):
        return ""
    change = f"The change from baseline {tense.was} tested as a paired contrast."
    if len(layout.variants) == 1:
        return change
    return (
        f"Each participant's mean baseline {tense.was} a covariate, with one slope for all "
        f"conditions. {change.removesuffix('.')} in each condition."
    )


def equivalence(planned: Sequence[Outcome], tense: Tense) -> str:
    margins = [
        f"\N{PLUS-MINUS SIGN}{margin_text(outcome)} for {outcome.name}"
        for outcome in planned
        if outcome.smallest_effect
    ]
    if not margins:
        return ""
    return f"Equivalence {tense.was} tested by two one-sided tests, against {in_words(margins)}."


def margin_text(outcome: Outcome) -> str:
    margin = outcome.smallest_effect or 0
    return f"{100 * margin:g} percentage points" if outcome.is_accuracy else f"{margin:g}"


def moderation(names: Sequence[str], tense: Tense) -> str:
    if not names:
        return ""
    return (
        f"Moderation of the primary outcome's effects by {in_words(names)} {tense.was} tested, "
        "with any numeric moderator split at its median."
    )


def correction(has_several: bool, tense: Tense) -> str:
    level = f"Tests of differences {tense.were} two-sided at \N{GREEK SMALL LETTER ALPHA} = .05."
    if not has_several:
        return level
    return (
        f"{level} Holm's correction {tense.was} applied within each kind of test (contrasts on the "
        "primary outcome, contrasts on secondary outcomes, changes, moderation, and equivalence), "
        f"and each confidence interval {tense.was} at the level at which it tested that effect."
    )
