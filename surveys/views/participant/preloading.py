"""Each page loads the pictures of the next, whose clock starts when this one is sent."""

import threading
from uuid import UUID

from cachetools import LRUCache, cached
from django.template.loader import render_to_string

from surveys import pictures
from surveys.domain.taking import routes
from surveys.domain.taking.answering import Place
from surveys.domain.taking.survey import survey_of

END = "</main>"  # a study's own text is escaped, so it can't hold this
CACHED_PAGES = 4096


def with_next_pictures(html: str, place: Place) -> str:
    if not place.survey.has_pictures or place.position + 1 == place.pages:
        return html
    trial = routes.trial_at(place.route, place.position + 1)
    return html.replace(END, preloads(place.version_id, trial) + END)


@cached(LRUCache(CACHED_PAGES), lock=threading.Lock())
def preloads(version_id: UUID | str, trial: routes.Trial) -> str:
    """For the page as it first appears, so nothing that it holds back."""
    page = survey_of(version_id).page(trial)
    step = page.step
    html = render_to_string(step.template, step.show(page.methods, "") | {"words": step.words})
    files = pictures.files_in(html)
    return render_to_string("participant/preloads.html", {"files": files}) if files else ""
