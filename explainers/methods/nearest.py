"""The nearest training item that the model is certain about."""

from explainers.methods.problem import Changes, Problem
from explainers.models.neighbours import nearest


def explain(problem: Problem) -> Changes:
    train = problem.data.train.values
    found = nearest(problem.model, problem.origin.values, train, problem.certain)
    rows = found.distances.isfinite().nonzero()[:, 0]
    return Changes(rows, found.values[rows])
