"""Methods and results in APA style, for comparisons and ratings of systems."""

import math
from typing import Any

from analysis.formats import bounded, counted, in_words, level_text
from analysis.rankings.ranking import Ranking
from analysis.rankings.verdicts import CLEAR
from analysis.reporting.apa_methods import REPEATED_LOOKS
from analysis.reporting.apa_results import p_text, two_decimals

MOST_SYSTEMS = 6  # whose figures and clear differences are all written out
ALPHA = "Krippendorff's \N{GREEK SMALL LETTER ALPHA}"
ESTIMATES = {
    "comparisons": "Strengths were estimated with the Bradley-Terry model, in log-odds with mean "
    "zero, counting a tie as half a win for each side.",
    "ratings": "Mean ratings weighed prompts equally, and two systems were compared on the prompts "
    "that both had.",
}
SLOPES = {
    "comparisons": "the least-squares difference in win rate within pairs of systems",
    "ratings": "the least-squares slope of ratings on the base-2 logarithm of length, within "
    "systems",
}
VARIANCE = (
    "Raters and prompts were both treated as random: variances were clustered on both, with a "
    "jackknife correction, and combined in Banerjee's interval."
)
ORIENTATION = "For agreement, each pair of outputs was counted in both orders."
JACKKNIFE = "Intervals for agreement came from a jackknife over raters and over prompts."
HOLM = (
    "Within each ranking, the two-sided tests of all pairs were one family, and any others a "
    "second. Each family had Holm's correction at a level of .05, and each difference's interval "
    "has the level at which it was tested."
)
BIASES = {
    "side": "effect of side (win rate on the left less that on the right)",
    "length": "effect of length (win rate when longer less that when shorter)",
}


def methods(rankings: list[Ranking]) -> list[str]:
    if not rankings:
        return []
    steps = [sentence for ranking in rankings for sentence in steps_of(ranking)]
    has_agreement = any(len(ranking.alpha) or len(ranking.judge) for ranking in rankings)
    return [
        *map(sample, rankings),
        *dict.fromkeys(steps),
        VARIANCE,
        JACKKNIFE if has_agreement else "",
        REPEATED_LOOKS if rankings[0].status.sequential else HOLM,
    ]


def steps_of(ranking: Ranking) -> list[str]:
    """Only those that the judgements allowed."""
    kind = ranking.judgements.kind
    steps = [ESTIMATES[kind]] if ranking.systems[ranking.measure].notna().any() else []
    if effects := ranking.biases.dropna(subset="difference")["effect"].tolist():
        steps.append(f"An effect of {' or '.join(effects)} was {SLOPES[kind]}.")
    if ranking.is_comparison and len(ranking.alpha):
        steps.append(ORIENTATION)
    return steps


def opening(ranking: Ranking) -> str:
    label = ranking.judgements.label
    return f"For {label}, the" if label else "The"


def sample(ranking: Ranking) -> str:
    judgements = ranking.judgements
    noun = "pairwise comparison" if ranking.is_comparison else "rating"
    return (
        f"{opening(ranking)} data were {counted(len(judgements.table), noun)} of "
        f"{counted(len(judgements.systems), 'system')} by {counted(ranking.raters, 'rater')} on "
        f"{counted(ranking.prompts, 'prompt')}."
    )


def results(ranking: Ranking) -> list[str]:
    return [
        on_systems(ranking),
        *on_pairs(ranking),
        *(on_bias(ranking, bias) for bias in ranking.biases.itertuples()),
        *on_agreement(ranking),
    ]


def interval(row: Any, level: float = 0.95, factor: int = 1) -> str:
    """With a comma before it, or nothing if there is no interval."""
    if math.isnan(row.ci_low):
        return ""
    name = "confidence sequence" if math.isnan(level) else f"{level_text(level)} CI"
    return f", {name} [{two_decimals(factor * row.ci_low)}, {two_decimals(factor * row.ci_high)}]"


def statistics(test: Any, tests: int, percent: bool = False) -> str:
    factor, unit = (100, " percentage points") if percent else (1, "")
    text = f"difference = {two_decimals(factor * test.difference)}{unit}"
    text += interval(test, test.level, factor)
    return text if math.isnan(test.p_holm) else f"{text}, {p_text(test.p_holm, tests)}"


def on_systems(ranking: Ranking) -> str:
    systems = ranking.systems
    parts = []
    for row in systems.head(MOST_SYSTEMS).itertuples():
        if not ranking.is_comparison:
            parts.append(f"{row.system} (M = {two_decimals(row.mean)}{interval(row)})")
        elif math.isnan(row.strength):
            parts.append(f"{row.system} (win rate {row.win_rate:.1%})")
        else:
            strength = f"strength {two_decimals(row.strength)}{interval(row)}"
            parts.append(f"{row.system} (win rate {row.win_rate:.1%}; {strength})")
    verb = "began with" if len(systems) > MOST_SYSTEMS else "was"
    return f"{opening(ranking)} observed order {verb} {in_words(parts)}."


def significant(ranking: Ranking) -> str:
    return "clear" if ranking.status.sequential else "significant"


def on_pairs(ranking: Ranking) -> list[str]:
    pairs = ranking.pairs
    tested = pairs[pairs["verdict"] != "untestable"]
    if tested.empty:
        return ["No difference could be tested."]
    clear = tested[tested["verdict"].isin(CLEAR)]
    sentences = []
    if len(pairs) > 1:
        sentences.append(
            f"Of {len(pairs):,} pairwise differences, {len(tested):,} could be tested and "
            f"{len(clear):,} {'was' if len(clear) == 1 else 'were'} {significant(ranking)}."
        )
    if len(ranking.systems) > MOST_SYSTEMS:
        return sentences
    for pair in (tested if len(pairs) == 1 else clear).itertuples():
        negation = "" if pair.verdict in CLEAR else "not "
        sentences.append(
            f"The contrast of {pair.system} with {pair.other} was {negation}"
            f"{significant(ranking)}, {statistics(pair, len(pairs))}."
        )
    return sentences


def on_bias(ranking: Ranking, bias: Any) -> str:
    name = BIASES[bias.effect] if ranking.is_comparison else "effect of length (for each doubling)"
    if bias.verdict == "untestable":
        return f"The effect of {bias.effect} could not be tested."
    negation = "" if bias.verdict in CLEAR else "not "
    support = statistics(bias, len(ranking.biases), percent=ranking.is_comparison)
    return f"The {name} was {negation}{significant(ranking)}, {support}."


def on_agreement(ranking: Ranking) -> list[str]:
    def coefficient(value: float, row: Any) -> str:
        if math.isnan(row.ci_low):
            return bounded(value, 2)
        return f"{bounded(value, 2)}, 95% CI [{bounded(row.ci_low, 2)}, {bounded(row.ci_high, 2)}]"

    sentences = [
        f"{ALPHA} ({row.level}) was {coefficient(row.alpha, row)}."
        for row in ranking.alpha.itertuples()
    ]
    measure = "proportion of identical verdicts" if ranking.is_comparison else "rank correlation"
    between = {"judge": "the automatic judge and one rater", "people": "two raters"}
    return sentences + [
        f"The {measure} between {between[row.of]} was {coefficient(row.agreement, row)}."
        for row in ranking.judge.itertuples()
        if row.of in between and not math.isnan(row.agreement)
    ]
