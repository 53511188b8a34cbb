"""Which of the model's outputs weights are for, and so what one above zero speaks for.

It is never guessed. It follows from the position of an output, or from the weights' sums.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from explainers.bundle.manifest import PREDICTED
from explainers.common.errors import InputError, listing
from explainers.data.features import Category, Number
from explainers.external.alignment import SAME_ORDER
from explainers.external.outputs import Outputs, as_answers, level_for
from explainers.external.weights import ONLY, Weights

FEWEST_ROWS = 5  # in which sums can show anything
LARGEST_RESIDUAL = 0.05  # of an output's spread; integrated gradients add up only roughly
SATURATED = 1e-5  # a probability this close to 0 or 1 has lost its log-odds
LARGEST_DIFFERENCE = 0.02  # between two evaluations of one probability
LEAST_CORRELATION = 0.5


@dataclass(frozen=True)
class Directed:
    rows: list[np.ndarray]
    towards: str  # a level, PREDICTED, or empty if it is unknown


@dataclass(frozen=True)
class Directions:
    weights: Weights
    target: Number | Category
    outputs: Outputs | None  # for the explained rows

    def chosen(self, wanted: str) -> Directed:
        """`wanted` is what the researcher says that they speak for, if anything."""
        self.require_same_model()
        if ONLY in self.weights.by_output[0]:
            rows = [row[ONLY] for row in self.weights.by_output]
            return Directed(rows, self.of_the_only_output(wanted))
        if not isinstance(self.target, Category):
            raise InputError(f"it explains several outputs, but {self.target.name!r} is a number")
        levels = self.levels(self.target)
        if levels is None:
            return self.of_unknown_classes(wanted)
        self.require_same_classes(len(levels))
        candidates = [wanted] if wanted else self.usual_choices(levels)
        for towards in candidates:
            if (found := self.rows_for(towards, levels)) is not None:
                return Directed(found, towards)
        what = repr(wanted) if wanted not in ("", PREDICTED) else "the predicted class"
        raise InputError(f"it doesn't explain {what} for every item")

    def levels(self, target: Category) -> list[str | None] | None:
        """The target's level at each position among the outputs, if anything tells."""
        classes = (self.outputs and self.outputs.classes) or self.weights.output_names
        if not classes:
            return None
        by_label = {label: level for level, label in target.level_labels.items()}
        levels = [level_for(target, name) or by_label.get(name) for name in classes]
        return levels if set(target.levels) <= set(levels) else None

    def usual_choices(self, levels: list[str | None]) -> list[str]:
        """Of two classes the second, and of more the predicted one. Then any that all have."""
        named = [level for level in reversed(levels) if level]
        return [named[0], PREDICTED, *named[1:]] if len(levels) == 2 else [PREDICTED, *named]

    def rows_for(self, towards: str, levels: list[str | None]) -> list[np.ndarray] | None:
        answers = [towards] * len(self.weights)
        if towards == PREDICTED:
            if self.outputs is None:
                return None
            answers = as_answers(self.target, self.outputs.predictions).tolist()
        pairs = list(zip(self.weights.by_output, map(levels.index, answers), strict=True))
        if all(position in row for row, position in pairs):
            return [row[position] for row, position in pairs]
        return None

    def of_unknown_classes(self, wanted: str) -> Directed:
        if any(len(row) > 1 for row in self.weights.by_output):
            raise InputError(
                "it explains several classes, and nothing says which is which. Pass `model`, or "
                "`predictions` as a DataFrame of probabilities in the order of the model's outputs"
            )
        return Directed([next(iter(row.values())) for row in self.weights.by_output], wanted)

    def of_the_only_output(self, wanted: str) -> str:
        possible = self.added_up_to()
        if wanted and possible and wanted not in possible:
            raise InputError(
                f"its scores add up to the model's output for {listing(possible)}, so they "
                f"don't speak for {wanted!r}"
            )
        return wanted or next(iter(possible), "")

    def added_up_to(self) -> list[str]:
        """What the weights explain, in that they follow the model's output for it row by row."""
        weights, outputs = self.weights, self.outputs
        totals = weights.observed
        if weights.are_additive:
            totals = np.array([row[ONLY].sum() for row in weights.by_output])
            if weights.bases is not None and weights.bases.size == len(totals):
                totals += weights.bases.ravel()
        if outputs is None or totals is None:
            return []
        if isinstance(self.target, Number):
            scales = {PREDICTED: [outputs.predictions.to_numpy(float)]}
        else:
            scales = outputs_by_class(outputs, self.target)
        found = [name for name in scales if any(follows(totals, each) for each in scales[name])]
        if not found and any(is_shuffled(totals, each) for name in scales for each in scales[name]):
            raise InputError(f"its scores add up to the outputs of other rows. {SAME_ORDER}")
        return found

    def require_same_model(self) -> None:
        observed = self.weights.observed
        probabilities = self.outputs.probabilities if self.outputs else None
        if observed is None or observed.ndim == 1 or probabilities is None:
            return
        if observed.shape != probabilities.shape:
            raise InputError(f"it explains a model with {observed.shape[1]} classes")
        differs = (probabilities - observed).abs().max(axis=1) > LARGEST_DIFFERENCE
        if differs.any():
            raise InputError(
                f"it explains other probabilities for item {differs.idxmax()} than the model "
                f"gives. {SAME_ORDER}, and with the same model"
            )

    def require_same_classes(self, count: int) -> None:
        by_output = self.weights.by_output
        given = {position for row in by_output for position in row}
        if max(given) >= count or (self.weights.are_additive and len(given) != count):
            raise InputError(
                f"it explains {len(given)} outputs, but the model has {count} classes. Explain "
                "them all, or pass one output's scores with `towards`"
            )
        probabilities = self.outputs.probabilities if self.outputs else None
        if not self.weights.are_additive or probabilities is None or len(by_output) < FEWEST_ROWS:
            return
        totals = np.array([[weights.sum() for weights in row.values()] for row in by_output])
        if self.weights.bases is not None and self.weights.bases.shape == totals.shape:
            totals += self.weights.bases
        pair = [centred(totals), centred(probabilities.to_numpy(float))]
        if all(each.any() for each in pair) and np.corrcoef(pair)[0, 1] < LEAST_CORRELATION:
            raise InputError(
                f"its scores don't add up to the model's outputs. {SAME_ORDER}, with the classes "
                "in the model's order"
            )


def centred(outputs: np.ndarray) -> np.ndarray:
    """Flat, without what all rows or all classes (rows, classes) have in common."""
    outputs = outputs - outputs.mean(axis=0)
    return (outputs - outputs.mean(axis=1, keepdims=True)).ravel()


def outputs_by_class(outputs: Outputs, target: Category) -> dict[str, list[np.ndarray]]:
    """For each level and the predicted one: the model's output, on each scale that is in use."""
    predicted = as_answers(target, outputs.predictions).to_numpy()
    found = {level: [(predicted == level).astype(float)] for level in target.levels}
    levels = [str(level_for(target, name)) for name in outputs.classes or []]
    if outputs.margins is not None:
        found[levels[0]].append(-outputs.margins)
        found[levels[1]].append(outputs.margins)
    if outputs.probabilities is not None:
        chances = dict(zip(levels, outputs.probabilities.to_numpy(float).T, strict=True))
        chances[PREDICTED] = outputs.stored(target)["confidence"].astype(float)
        for towards, chance in chances.items():
            log_odds = logit(np.where(np.abs(chance - 0.5) < 0.5 - SATURATED, chance, np.nan))
            found.setdefault(towards, []).extend([chance, log_odds])
    return found


def follows(totals: np.ndarray, output: np.ndarray) -> bool:
    """Whether they differ only by a constant, where the output is known."""
    known = np.isfinite(output)
    if known.sum() < FEWEST_ROWS:
        return False
    return bool((totals - output)[known].std() < LARGEST_RESIDUAL * output[known].std())


def is_shuffled(totals: np.ndarray, output: np.ndarray) -> bool:
    """Whether they would follow the output in another order, and are far from it in this one."""
    if not np.isfinite(output).all() or not follows(np.sort(totals), np.sort(output)):
        return False
    return bool(abs(np.corrcoef(totals, output)[0, 1]) < LEAST_CORRELATION)
