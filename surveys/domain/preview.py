"""Every page of a survey, laid out for a researcher with the variants next to each other."""

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from surveys.domain.survey import Survey
from surveys.tasktypes.base import Fields, Step


def side_by_side(survey: Survey, most_pages: int | None = None) -> list[Fields]:
    """For each block: the pages on which variants differ, each as every variant gets it."""
    blocks = []
    for i, (block, drawn) in enumerate(zip(survey.spec.blocks, survey.design, strict=True)):
        steps = [survey.steps[f"{i}/{key}"] for key in block.previewed(drawn)[:most_pages]]
        blocks.append({"drawn": drawn, "pages": [in_variants(survey, step) for step in steps]})
    return blocks


def in_variants(survey: Survey, step: Step) -> dict[str, SafeString]:
    return {
        variant: render_to_string(step.template, step.show(methods, {}) | {"words": step.words})
        for variant, methods in survey.spec.variants.items()
    }
