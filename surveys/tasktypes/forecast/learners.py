"""Simple programs that take a block: they show how much room it leaves, and say nothing of people.

Each knows the context with its labels, and each changed item with the model's verdict on it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from explainers.data.schema import Table
from surveys.tasktypes.forecast.matching import Picked
from surveys.tasktypes.forecast.material import pair_for
from surveys.tasktypes.forecast.pool import ForecastPool

CEILING = 0.9
TIE = 1e-9  # distances this close are equal but for rounding
FEWEST_JUDGED = 6  # questions; a single draw with fewer is often answered perfectly by luck


@dataclass(frozen=True)
class Quiz:
    """Questions, and what is known beside them."""

    known: np.ndarray  # (m, dimensions)
    labels: np.ndarray  # (m,) the answer for each known point
    asked: np.ndarray  # (q, dimensions)
    right: np.ndarray  # (q, m) whether copying that point's label answers that question


Learner = Callable[[Quiz], np.ndarray]  # the chance (q,) that it answers each question rightly


def quizzes(pool: ForecastPool, picked: Picked, methods: list[str]) -> list[Quiz]:
    """One for a shared context, or one for each question of a paired block."""

    def quiz(context: list[int], questions: list[int]) -> Quiz:
        changed = pool.changed
        rows = [row for item in context for row in pool.shown_changes(item, methods)]
        known = np.vstack([pool.points[context], changed.points[rows]])
        labels = np.concatenate([pool.answers[context], changed.answers[rows]])
        right = pool.agree(labels, pool.answers[questions][:, None])
        return Quiz(known, labels, pool.points[questions], right)

    if picked.context:
        return [quiz(picked.context, [question.item for question in picked.scored])]
    changing = pool.bundle.manifest.changing_methods
    return [
        quiz(
            pair_for(question.beside, [*pool.target.everyone, *methods], changing), [question.item]
        )
        for question in picked.scored
    ]


def copying(distances: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The chance of being right by copying the closest column of each row. Ties are a toss."""
    closest = distances <= distances.min(1, keepdims=True) + TIE
    return (closest & right).sum(1) / closest.sum(1)


def nearest_example(quiz: Quiz) -> np.ndarray:
    return copying(cdist(quiz.asked, quiz.known, "cityblock"), quiz.right)


def class_average(quiz: Quiz) -> np.ndarray:
    labels, first = np.unique(quiz.labels, return_index=True)
    centres = [quiz.known[quiz.labels == label].mean(0) for label in labels]
    return copying(cdist(quiz.asked, centres), quiz.right[:, first])


def learners_for(pool: ForecastPool) -> dict[str, Learner]:
    """Numbers have no classes to average."""
    if pool.tolerance is not None:
        return {"nearest_example": nearest_example}
    return {"nearest_example": nearest_example, "class_average": class_average}


def accuracies(pool: ForecastPool, picked: Picked, methods: list[str]) -> dict[str, float]:
    """Of each learner, in a variant that shows these methods."""
    taken = quizzes(pool, picked, methods)
    return {
        name: float(np.concatenate([learner(quiz) for quiz in taken]).mean())
        for name, learner in learners_for(pool).items()
    }


def at_ceiling(pool: ForecastPool, picked: Picked) -> bool:
    """Whether a learner gets nearly all of this draw right with no explanation."""
    enough = pool.has_distances and len(picked.scored) >= FEWEST_JUDGED
    return enough and max(accuracies(pool, picked, []).values()) >= CEILING


def single_features(pool: ForecastPool, picked: Picked) -> dict[str, float]:
    """By feature: the accuracy of copying the context item that is closest on it alone."""
    space = pool.bundle.manifest.space
    if not isinstance(space, Table):
        return {}
    chances = []
    for quiz in quizzes(pool, picked, []):
        for question, right in zip(quiz.asked, quiz.right, strict=True):
            by_feature = np.add.reduceat(np.abs(quiz.known - question), space.starts, axis=1).T
            chances.append(copying(by_feature, right))
    labels = [feature.label for feature in space.features]
    return dict(zip(labels, np.mean(chances, 0).tolist(), strict=True))


def closeness(pool: ForecastPool, picked: Picked) -> float | None:
    """How often distance alone tells whether the nearest rejected context item's answer holds.

    Of two questions for which it does and doesn't, this is the chance that the first is closer.
    """
    where_it_holds = []
    where_it_fails = []
    for question in picked.scored:
        context = [item for item in picked.context or question.beside if pool.rejected[item]]
        if not context:
            return None
        distances = np.abs(pool.points[context] - pool.points[question.item]).sum(1)
        answer = pool.answers[context[distances.argmin()]]
        if pool.agree(answer, pool.answers[question.item]):
            where_it_holds.append(distances.min())
        else:
            where_it_fails.append(distances.min())
    leads = np.subtract.outer(where_it_fails, where_it_holds)
    return float(np.mean((leads > TIE) + (np.abs(leads) <= TIE) / 2)) if leads.size else None
