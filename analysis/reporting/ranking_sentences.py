"""What comparisons and ratings of systems show, in plain sentences."""

import math
from typing import Any

from analysis.formats import amount, counted, level_text, p_statement, some_of, span, with_span
from analysis.rankings.ranking import Ranking
from analysis.rankings.verdicts import CLEAR
from analysis.tables.judgements import Judged

MOST_PAIRS = 3  # that get a sentence each
NOTHING_YET = "There is no judgement that counts yet."
INSEPARABLE = {
    "side": "no pair of systems was shown both ways round",
    "length": "it doesn't vary apart from the systems",
}


def notes(judged: Judged, rankings: list[Ranking]) -> list[str]:
    """What a reader must know before any number."""
    if not rankings:
        return [NOTHING_YET]
    found = [] if judged.is_from_a_study else ["Exploratory: no frozen plan names this analysis."]
    if len(rankings) > 1:
        found.append(
            f"Each of the {len(rankings)} rankings is corrected for its own pairs, and not for the "
            "other rankings."
        )
    for ranking in rankings:
        label = ranking.judgements.label
        found += [f"{label}: {note}" if label else note for note in ranking.standings.notes]
    return found


def verdicts(ranking: Ranking) -> list[str]:
    """A short paragraph each on the systems, on side and length, and on agreement."""
    paragraphs = [
        on_systems(ranking),
        [on_bias(ranking, bias) for bias in ranking.biases.itertuples()],
        on_alpha(ranking) + on_judge(ranking),
    ]
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def on_systems(ranking: Ranking) -> list[str]:
    pairs = ranking.pairs
    if pairs.empty:
        return []
    if len(pairs) <= MOST_PAIRS:
        sentences = [on_pair(ranking, pair) for pair in pairs.itertuples()]
    elif (pairs["verdict"] == "untestable").all():
        sentences = [f"No pair of systems can be tested{so_far(ranking)}."]
    else:
        clear = pairs["verdict"].isin(CLEAR).sum()
        rest = "" if clear == len(pairs) else ", which isn't proof that any are equal"
        sentences = [
            on_first_place(ranking),
            f"Of the {len(pairs):,} pairs, {clear:,} can be told apart{rest}.",
        ]
    clear_if_fixed = ((pairs["fixed_ci_low"] > 0) | (pairs["fixed_ci_high"] < 0)).sum()
    if clear_if_fixed > pairs["verdict"].isin(CLEAR).sum():
        who = "this very rater" if ranking.raters == 1 else f"these very {ranking.raters:,} raters"
        sentences.append(
            f"For {who}, with no claim about other people, {clear_if_fixed:,} of "
            f"{counted(len(pairs), 'pair')} can be told apart."
        )
    return sentences


def so_far(ranking: Ranking) -> str:
    return " yet" if ranking.status.recruiting else ""


def on_first_place(ranking: Ranking) -> str:
    systems = ranking.systems
    top = systems.iloc[0]
    if top["worst_rank"] == 1:
        return f"{top['system']} is clearly ahead of every other system."
    measure = "win rate" if ranking.is_comparison else "mean rating"
    if ranking.is_comparison and systems["strength"].notna().all():
        measure = "strength"
    opening = f"{top['system']} heads the table by {measure}"
    rivals = systems["system"][1:][systems["best_rank"][1:] == 1].tolist()
    if not rivals:
        return f"{opening}, but it is not clearly ahead of every other."
    return f"{opening}, but the tests don't rule out first place for {some_of(rivals)}."


def on_pair(ranking: Ranking, pair: Any) -> str:
    subject = f"{pair.system} against {pair.other}"
    if pair.verdict == "untestable":
        return f"{subject} can't be tested{so_far(ranking)}."
    support = evidence(ranking, pair, len(ranking.pairs))
    if pair.verdict == "unclear":
        return f"{subject}: no clear difference, which isn't proof of none ({support})."
    better, worse = pair.system, pair.other
    if pair.verdict == "lower":
        better, worse = worse, better
        support = f"{subject}: {support}"
    size = amount(abs(pair.difference))
    if ranking.is_comparison:
        return f"{better} is preferred to {worse}, by {size} in log-odds ({support})."
    return f"{better} is rated {size} higher than {worse} ({support})."


def evidence(ranking: Ranking, test: Any, tests: int, percent: bool = False) -> str:
    bounds = span(test.ci_low, test.ci_high, percent, signed=True)
    bounds += " points" if percent else ""
    if ranking.status.sequential:
        return f"interval {bounds}, which allows for repeated looks"
    adjusted = "Holm-adjusted " if tests > 1 else ""
    return f"{level_text(test.level)} interval {bounds}, {adjusted}{p_statement(test.p_holm)}"


def on_bias(ranking: Ranking, bias: Any) -> str:
    if math.isnan(bias.difference):
        return f"An effect of {bias.effect} can't be tested: {INSEPARABLE[bias.effect]}."
    if bias.verdict == "untestable":
        observed = amount(bias.difference, percent=ranking.is_comparison, signed=True)
        return (
            f"An effect of {bias.effect} can't be tested{so_far(ranking)}. In these judgements it "
            f"is {observed} points."
        )
    support = evidence(ranking, bias, len(ranking.biases), percent=ranking.is_comparison)
    if bias.verdict == "unclear":
        return f"No clear effect of {bias.effect}, which isn't proof of none ({support})."
    size = amount(abs(bias.difference), percent=ranking.is_comparison)
    if not ranking.is_comparison:
        return (
            f"Within a system, an output twice as long is rated {size} {bias.verdict} ({support}). "
            "Length need not be the cause."
        )
    change = f"A system's win rate is {size} points {bias.verdict}"
    if bias.effect == "side":
        return f"{change} on the left (as a) than on the right ({support})."
    return (
        f"{change} when its output is the longer than when it is the shorter ({support}). Length "
        "need not be the cause."
    )


def on_alpha(ranking: Ranking) -> list[str]:
    return [
        f"Between raters, Krippendorff's alpha is {with_span(row.alpha, row.ci_low, row.ci_high)}."
        for row in ranking.alpha.itertuples()
    ]


def on_judge(ranking: Ranking) -> list[str]:
    figures = [
        with_span(row.agreement, row.ci_low, row.ci_high, percent=ranking.is_comparison)
        for row in ranking.judge.itertuples()
    ]
    if not figures or math.isnan(ranking.judge["agreement"][0]):
        return []
    if ranking.is_comparison:
        claim = f"The automatic judge gives a person's verdict in {figures[0]} of cases"
    else:
        claim = f"The automatic judge's rank correlation with a person is {figures[0]}"
    if len(figures) == 1:
        return [f"{claim}. None of those had two raters, so there is no yardstick."]
    return [f"{claim}; between two people it is {figures[1]}."]
