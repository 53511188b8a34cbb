"""A random change as large as the item's CLUE: as much on the screen, with no aim behind it."""

from explainers.methods.problem import Changes, Problem


def explain(problem: Problem) -> Changes:
    clues = problem.changes_by("clue").first()
    origin = problem.origin[clues.rows]
    codec = problem.model.codec
    values = codec.scramble(clues.values, origin, problem.kept if problem.has_rules else None)
    visible = codec.visible(values, origin.values)
    return Changes(clues.rows[visible], values[visible])
