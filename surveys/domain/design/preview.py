"""Every page of a survey, laid out for a researcher with the variants next to each other."""

from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from surveys.domain.taking.survey import Survey, Visit
from surveys.tasktypes.base.frozen import FrozenBlock


@dataclass(frozen=True)
class Preview:
    """One draw of a block."""

    heading: str
    block: FrozenBlock
    pages: list[dict[str, SafeString]]  # on which variants differ, each as every variant gets it


def side_by_side(survey: Survey, most_pages: int | None = None) -> list[Preview]:
    previews = []
    for position, block in enumerate(survey.blocks):
        for draw in range(block.draw_count):
            visits = [Visit(position, draw, variant) for variant in survey.showings[position]]
            heading = f"{block.name}, part {draw + 1}" if block.draw_count > 1 else block.name
            pages = in_variants(survey, visits, most_pages)
            previews.append(Preview(heading, block.shown_as(block.settings, draw), pages))
    return previews


def in_variants(
    survey: Survey, visits: list[Visit], most_pages: int | None
) -> list[dict[str, SafeString]]:
    pages: dict[tuple[int, int], dict[str, SafeString]] = {}  # by step and stage
    for visit in visits:
        showing = survey.showing(visit)
        methods = survey.spec.shown_in(showing.block.settings, visit.variant)
        for number, step in enumerate(showing.previewed(most_pages)):
            for stage, memo in enumerate(step.previewed(methods)):
                content = step.show(methods, memo) | {"words": step.words, "preview": True}
                html = render_to_string(step.template, content)
                pages.setdefault((number, stage), {})[visit.variant] = html
    return [pages[key] for key in sorted(pages)]
