"""Simple programs that take a block: they show how much room it leaves, and say nothing of people.

Each knows the context with its labels, and each changed item with the model's verdict on it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from explainers.schema import Table
from surveys.domain.matching import Picked
from surveys.domain.material import Material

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


def quizzes(material: Material, picked: Picked, methods: list[str]) -> list[Quiz]:
    """One for a shared context, or one for each question of a paired block."""

    def quiz(context: list[int], questions: list[int]) -> Quiz:
        changed = material.changed
        rows = [row for item in context for row in material.shown_changes(item, methods)]
        known = np.vstack([material.points[context], changed.points[rows]])
        labels = np.concatenate([material.answers[context], changed.answers[rows]])
        right = material.agree(labels, material.answers[questions][:, None])
        return Quiz(known, labels, material.points[questions], right)

    if picked.context:
        return [quiz(picked.context, [question.item for question in picked.scored])]
    with_certain = not set(methods) & set(material.bundle.manifest.changing_methods)
    return [quiz(q.beside if with_certain else q.beside[:1], [q.item]) for q in picked.scored]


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


def learners_for(material: Material) -> dict[str, Learner]:
    """Numbers have no classes to average."""
    if material.tolerance is not None:
        return {"nearest_example": nearest_example}
    return {"nearest_example": nearest_example, "class_average": class_average}


def accuracies(material: Material, picked: Picked, methods: list[str]) -> dict[str, float]:
    """Of each learner, in a variant that shows these methods."""
    taken = quizzes(material, picked, methods)
    return {
        name: float(np.concatenate([learner(quiz) for quiz in taken]).mean())
        for name, learner in learners_for(material).items()
    }


def at_ceiling(material: Material, picked: Picked) -> bool:
    """Whether a learner gets nearly all of this draw right with no explanation."""
    enough = len(picked.scored) >= FEWEST_JUDGED
    return enough and max(accuracies(material, picked, []).values()) >= CEILING


def single_features(material: Material, picked: Picked) -> dict[str, float]:
    """By feature: the accuracy of copying the context item that is closest on it alone."""
    space = material.bundle.manifest.space
    if not isinstance(space, Table):
        return {}
    chances = []
    for quiz in quizzes(material, picked, []):
        for question, right in zip(quiz.asked, quiz.right, strict=True):
            by_feature = np.add.reduceat(np.abs(quiz.known - question), space.starts, axis=1).T
            chances.append(copying(by_feature, right))
    labels = [feature.label for feature in space.features]
    return dict(zip(labels, np.mean(chances, 0).tolist(), strict=True))


def closeness(material: Material, picked: Picked) -> float | None:
    """How often distance alone tells whether the nearest rejected context item's answer holds.

    Of two questions for which it does and doesn't, this is the chance that the first is closer.
    """
    where_it_holds, where_it_fails = [], []
    for question in picked.scored:
        context = [item for item in picked.context or question.beside if material.rejected[item]]
        if not context:
            return None
        distances = np.abs(material.points[context] - material.points[question.item]).sum(1)
        answer = material.answers[context[distances.argmin()]]
        if material.agree(answer, material.answers[question.item]):
            where_it_holds.append(distances.min())
        else:
            where_it_fails.append(distances.min())
    leads = np.subtract.outer(where_it_fails, where_it_holds)
    return float(np.mean((leads > TIE) + (np.abs(leads) <= TIE) / 2)) if leads.size else None
