"""A random change as large as the item's CLUE: as much on the screen, with no aim behind it."""

from typing import cast

from explainers.methods.problem import Changes, Problem


def explain(problem: Problem) -> Changes:
    clues = cast(Changes, problem.earlier["clue"]).first()
    origin, codec = problem.origin[clues.rows], problem.model.codec
    values = codec.scramble(clues.values, origin)
    visible = codec.visible(values, origin.values)
    return Changes(clues.rows[visible], values[visible])
