from surveys.domain.design import drawing
from surveys.domain.taking.survey import Survey
from surveys.tasktypes.registry import thaw
from tests.support import BLOCK, spec_of

CHANGE = "If this were changed"
THREE = {"labels": [], "clue": ["clue"], "nearest": ["nearest"]}
MIXED = {
    "variants": {},
    "factors": {"shown": {"labels": [], "clue": ["clue"]}, "pace": {"slow": [], "free": []}},
    "within": ["shown"],
}
EASE = {"name": "ease", "type": "likert", "text": "That was easy."}
RATING = {"task": "questionnaire", "name": "rating", "questions": [EASE]}
BEFORE = BLOCK | {"name": "before", "explained": False}
AFTER = {"name": "after", "bundle": "lsat", "repeats": "before"}


def survey_for(project, **fields):
    """Drawn, and then read as a version would store it."""
    drawn = drawing.draw(project, spec_of(**fields)).survey()
    spec = drawn.spec.stored(drawn.spec.written(defaults=True))
    return Survey(spec, list(map(thaw, spec.blocks, drawn.stored())))


def questions_on(survey, route):
    """The block, variant and item of each scored trial."""
    pages = [(trial, survey.page(trial)) for trial in route]
    return [
        (page.block.name, trial.variant, page.step.scored_item.item)
        for trial, page in pages
        if page.step.scored_item
    ]


def pages_of(visitor):
    """Goes through the whole study."""
    pages = []
    while visitor.is_answering:
        pages.append(visitor.html)
        visitor.advance()
    return pages
