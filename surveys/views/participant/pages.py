"""Renders a participant's step. Most look the same to everyone, apart from a few numbers."""

import math
import sys
import threading
from typing import NamedTuple
from uuid import UUID

from cachetools import LRUCache, cached
from django.template.loader import render_to_string
from django.utils.timezone import now

from surveys.domain.taking.answering import Place
from surveys.domain.taking.routes import Trial
from surveys.domain.taking.survey import survey_of
from surveys.models import Seat
from surveys.tokens import new_token
from surveys.views.participant import preloading

# Each stands for a number until the page is sent. No study's text can hold them.
MOVE = new_token()
NUMBER = new_token()
COUNT = new_token()
ELAPSED = new_token()
CACHE_SIZE = 4 * 2**20  # bytes


class Look(NamedTuple):
    """All that decides a page, beside what its step remembers."""

    version_id: UUID | str
    trial: Trial
    test: bool
    shared: bool


def step_page(place: Place, notes: dict[str, object]) -> str:
    """`notes` are for this one showing: mistakes, what was entered, or that it came twice."""
    look = Look(place.version_id, place.trial, place.test, place.seat == Seat.SHARED)
    visible = None if notes else place.step.visible(place.memo)
    html = rendered(look, place.memo, notes) if visible is None else usual_page(look, visible)
    if ELAPSED in html:
        html = html.replace(ELAPSED, f"{math.floor(10 * place.seconds_until(now())) / 10}")
    html = html.replace(MOVE, str(place.moves))
    html = html.replace(NUMBER, str(place.position + 1))
    html = html.replace(COUNT, str(place.pages))
    return preloading.with_next_pictures(html, place)


@cached(LRUCache(CACHE_SIZE, sys.getsizeof), lambda look, memo: (look, memo), threading.Lock())
def usual_page(look: Look, memo: str) -> str:
    return rendered(look, memo, {})


def rendered(look: Look, memo: str, notes: dict[str, object]) -> str:
    survey = survey_of(look.version_id)
    page = survey.page(look.trial)
    step = page.step
    frame = {
        "words": step.words,
        "study_title": survey.spec.title,
        "template": step.template,
        "instructions": survey.spec.instructions,
        "record": " ".join(survey.spec.record),
        "test": look.test,
        "shared": look.shared,
        "move": MOVE,
        "number": NUMBER,
        "count": COUNT,
        "elapsed": ELAPSED,
    }
    content = step.show(page.methods, memo)
    return render_to_string("participant/step.html", content | frame | notes)
