"""Every page of a survey, laid out for a researcher with the variants next to each other."""

from random import Random

from django.template.loader import render_to_string

from surveys.domain.survey import Survey
from surveys.tasktypes.base import Fields


def side_by_side(survey: Survey) -> list[Fields]:
    """For each block: its first page in every variant, and its questions with their key."""
    blocks = []
    for i, (block, drawn) in enumerate(zip(survey.spec.blocks, survey.design, strict=True)):
        step = survey.steps[f"{i}/{block.route(drawn, 0, Random(0))[block.previewed]}"]  # noqa: S311
        pages = {
            variant: render_to_string(step.template, step.show(methods, {}) | {"words": step.words})
            for variant, methods in survey.spec.variants.items()
        }
        blocks.append({"drawn": drawn, "pages": pages})
    return blocks
