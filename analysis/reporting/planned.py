"""A design and its analysis in words: in the past for a paper, and ahead for a preregistration."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis.formats import amount, in_words
from analysis.inference import contrasts
from analysis.layout import ONLY_FACTOR, Layout
from analysis.plan import Contrast, Outcome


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


def comparisons(layout: Layout, pairs: Sequence[Contrast], tense: Tense) -> str:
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


def estimator(layout: Layout, planned: Sequence[Outcome], tense: Tense) -> str:
    sentences = [
        f"Contrasts {tense.were} estimated within cohorts and tested with t statistics and "
        "Satterthwaite's degrees of freedom, treating as random both participants and, for an "
        "outcome with items, the items (a quasi-F test; Clark, 1973)."
    ]
    if layout.within:
        sentences.append(
            f"Within-subject contrasts {tense.were} paired, among participants with answers in "
            "each of the conditions compared."
        )
    if any(outcome.baseline for outcome in planned) and len(layout.variants) > 1:
        sentences.append(
            f"Each participant's mean baseline {tense.was} a covariate, with one slope for all "
            "conditions."
        )
    margins = [
        f"\N{PLUS-MINUS SIGN}{amount(outcome.smallest_effect, outcome.is_accuracy)}"
        f"{' percentage points' if outcome.is_accuracy else ''} for {outcome.name}"
        for outcome in planned
        if outcome.smallest_effect
    ]
    if margins:
        sentences.append(f"Equivalence {tense.was} tested against {in_words(margins)}.")
    return " ".join(sentences)


def moderation(names: Sequence[str], tense: Tense) -> str:
    if not names:
        return ""
    return (
        f"Moderation of the primary outcome's effects by {in_words(names)} {tense.was} tested, "
        "with any numeric moderator split at its median."
    )


def correction(tense: Tense) -> str:
    return (
        f"Tests of differences {tense.were} two-sided at \N{GREEK SMALL LETTER ALPHA} = .05. "
        f"Holm's correction {tense.was} applied within each family of tests, and each confidence "
        f"interval {tense.was} at the level at which that procedure tested its effect."
    )
