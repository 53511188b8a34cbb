"""Whether a forecasting block leaves an explanation anything to add, in this draw and others."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass

import pandas as pd

from surveys.tasktypes.base.block import filled
from surveys.tasktypes.base.designer import Inspection
from surveys.tasktypes.forecast import learners, selection
from surveys.tasktypes.forecast.block import Forecast
from surveys.tasktypes.forecast.learners import CEILING
from surveys.tasktypes.forecast.matching import Picked
from surveys.tasktypes.forecast.material import Material
from surveys.tasktypes.forecast.pool import ForecastPool

REDRAWS = 30  # other draws on which each block is judged
CLOSENESS_WARNING = 0.7  # of pairs of questions that distance alone orders rightly; chance is half
CONSTANT_WARNING = 0.65
UNJUDGED = (
    "texts and photos have no distance between them, so its context is random and this check "
    "can't judge whether labels alone leave room for an explanation to help. Run a pilot."
)
PROGRAMS = {
    "nearest_example": "copies the nearest example",
    "class_average": "compares with each label's average",
}


@dataclass(frozen=True)
class Rules:
    """How well trivial rules do with labels only. `…_redrawn` is the mean over the redraws."""

    block: str
    key: list[tuple[str, int]]  # each right answer with its count; none for numbers
    constant: str
    constant_accuracy: float
    feature: str
    feature_accuracy: float
    feature_accuracy_redrawn: float
    closeness: float | None
    closeness_redrawn: float | None


def inspect(pool: ForecastPool, picked: Picked, frozen: Material, inspection: Inspection) -> None:
    name = frozen.name
    if not pool.has_distances:
        inspection.say("note", f"{name}: {UNJUDGED}")
        return
    others = selection.redraws(pool, REDRAWS)
    inspect_ceiling(pool, picked, others, name, inspection)

    rules = trivial_rules(pool, picked, others, frozen)
    inspection.add_row("rules", asdict(rules))
    for warning in warnings(pool.block, rules, len(picked.scored)):
        inspection.say("warning", f"{name}: {warning}")
    for variant, methods in inspection.study.variants.items():
        scores = learner_scores(pool, picked, others, methods)
        inspection.add_row("simulated_learners", {"block": name, "variant": variant} | scores)


def warnings(block: Forecast, rules: Rules, questions: int) -> Iterator[str]:
    judged = questions >= learners.FEWEST_JUDGED
    if judged and rules.constant_accuracy >= CONSTANT_WARNING:
        yield f"always answering {rules.constant} gets {rules.constant_accuracy:.0%} right."
    by_feature = max(rules.feature_accuracy_redrawn, rules.feature_accuracy if judged else 0)
    if by_feature >= CEILING:
        yield (
            f"“{rules.feature}” alone answers {by_feature:.0%} of the questions, which leaves an "
            "explanation little to add."
        )
    if block.context_by == "random":
        return
    if (rules.closeness_redrawn or 0) >= CLOSENESS_WARNING:
        yield (
            "its bundle has too few items that are equally far from the context and differ in "
            "their answer, so distance alone hints at the answer. More test items help."
        )
    if pinned := len(filled(block.pin_questions)):
        yield (
            f"{pinned} of its questions are pinned, by you or by a swap, and pins aren't matched "
            "by distance. “Unpin all” on the Items page restores the design."
        )


def over_draws(pool: ForecastPool, draws: list[Picked], methods: list[str]) -> pd.DataFrame:
    """A row for each draw, and a column for each learner."""
    return pd.DataFrame([learners.accuracies(pool, picked, methods) for picked in draws])


def inspect_ceiling(
    pool: ForecastPool, picked: Picked, others: list[Picked], name: str, inspection: Inspection
) -> None:
    here = pd.Series(learners.accuracies(pool, picked, []))
    redrawn = over_draws(pool, others, []).mean()
    if redrawn.max() >= CEILING:
        best = str(redrawn.idxmax())
    elif learners.at_ceiling(pool, picked):
        best = str(here.idxmax())
    else:
        return
    finding = (
        f"{name}: with labels only, a program that {PROGRAMS[best]} gets {here[best]:.0%} right in "
        f"this draw and {redrawn[best]:.0%} over {len(others)} redraws, so an explanation has next "
        "to nothing to add."
    )
    if pool.block.allow_ceiling:
        inspection.say("note", f"{finding} `allow_ceiling` says that this is meant.")
    else:
        inspection.say("error", f"{finding} {remedy(pool.block, redrawn.max() >= CEILING)}")


def remedy(block: Forecast, by_design: bool) -> str:
    if block.pins and not by_design:
        first = "Unpin some items"
    elif block.paired:
        first = "Try `context_by: neighbours`, or a model with more test items"
    elif block.context_by == "random":
        first = "Try `context_by: neighbours` or `paired`"
    else:
        first = "Try `context_by: paired`, a smaller `context`, or a model with more test items"
    return f"{first}. If you mean the block to be this easy, set `allow_ceiling: true`."


def learner_scores(
    pool: ForecastPool, picked: Picked, others: list[Picked], methods: list[str]
) -> dict[str, object]:
    """Each learner's accuracy in this draw, its mean over the others, and their middle 80%."""
    redrawn = over_draws(pool, others, methods)
    scores: dict[str, object] = dict.fromkeys(PROGRAMS)
    for learner, accuracy in learners.accuracies(pool, picked, methods).items():
        scores[learner] = accuracy
        scores[f"{learner}_redrawn"] = float(redrawn[learner].mean())
        scores[f"{learner}_range"] = redrawn[learner].quantile([0.1, 0.9]).tolist()
    return scores


def trivial_rules(
    pool: ForecastPool, picked: Picked, others: list[Picked], frozen: Material
) -> Rules:
    truths = [question.truth for question in frozen.questions]
    answers = pool.comparable(pd.Series(truths))
    by_constant = pool.agree(answers[:, None], answers).mean(1)

    # The feature is chosen on the redraws: the best of many on six questions would be luck.
    by_feature = pd.DataFrame([learners.single_features(pool, draw) for draw in others]).mean()
    feature = str(by_feature.idxmax()) if len(by_feature) else ""
    closeness = pd.Series([learners.closeness(pool, draw) for draw in others]).dropna()
    return Rules(
        block=frozen.name,
        key=sorted(Counter(truths).items()) if frozen.options else [],
        constant=truths[by_constant.argmax()],
        constant_accuracy=float(by_constant.max()),
        feature=feature,
        feature_accuracy=learners.single_features(pool, picked).get(feature, 0),
        feature_accuracy_redrawn=float(by_feature.get(feature, 0)),
        closeness=learners.closeness(pool, picked),
        closeness_redrawn=float(closeness.mean()) if len(closeness) else None,
    )
