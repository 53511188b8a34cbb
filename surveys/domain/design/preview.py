"""Every page of a survey, laid out for a researcher with the variants next to each other."""

from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from surveys.domain.taking.survey import Survey
from surveys.tasktypes.base.frozen import FrozenBlock
from surveys.tasktypes.base.steps import Step


@dataclass(frozen=True)
class Preview:
    block: FrozenBlock
    pages: list[dict[str, SafeString]]  # on which variants differ, each as every variant gets it


def side_by_side(survey: Survey, most_pages: int | None = None) -> list[Preview]:
    previews = []
    for block in survey.blocks:
        steps = block.steps(survey.spec.wording)
        pages = [in_variants(survey, steps[key]) for key in block.previewed()[:most_pages]]
        previews.append(Preview(block, pages))
    return previews


def in_variants(survey: Survey, step: Step) -> dict[str, SafeString]:
    return {
        variant: render_to_string(step.template, step.show(methods, "") | {"words": step.words})
        for variant, methods in survey.spec.shown.items()
    }
