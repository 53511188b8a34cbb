"""One participant's way through a study: each page as it was shown, and what came of it."""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from surveys.domain.taking import routes
from surveys.domain.taking.survey import Page, Survey, survey_of
from surveys.models import ERASED, Answer, Participant, State, Trace


@dataclass(frozen=True)
class Moment:
    """One showing of a page. A trial with several stages has one for each."""

    survey: Survey
    position: int
    trial: routes.Trial
    memo: str
    answers: list[Answer]
    trace: Trace | None
    is_sent: bool

    @property
    def page(self) -> Page:
        return self.survey.page(self.trial)

    @property
    def number(self) -> int:
        return self.position + 1

    @property
    def sent_at(self) -> datetime | None:
        return self.answers[0].answered_at if self.answers else None

    @property
    def details(self) -> dict[str, object]:
        """What its task stored beside the first answer, such as whose output was on which side."""
        stored = json.loads(self.answers[0].detail or "{}") if self.answers else {}
        return {name: value for name, value in stored.items() if value is not None}

    @property
    def html(self) -> SafeString:
        step = self.page.step
        spec = self.survey.spec
        frame = {"words": step.words, "study_title": spec.title, "instructions": spec.instructions}
        content = step.show(self.page.methods, self.memo) | frame | {"preview": True}
        return render_to_string(step.template, content)


def moments(person: Participant) -> list[Moment]:
    """None are known of a record that is erased, or older than the keeping of pages' stages."""
    traces = {trace.move: trace for trace in person.traces.all()}
    memos = [traces[move].memo if move in traces else "" for move in range(person.moves)]
    if person.state == State.ACTIVE:
        memos.append(person.memo)
    steps_begun = person.position + (person.state == State.ACTIVE)
    if person.state in ERASED or memos.count("") != steps_begun:
        return []
    answers = defaultdict(list)
    for answer in person.answers.order_by("pk"):
        answers[answer.move].append(answer)

    survey = survey_of(person.version_id)
    route = routes.read(person.route)
    found = []
    position = -1
    for move, memo in enumerate(memos):
        if not memo:
            position += 1
        sent = answers[move], traces.get(move), move < person.moves
        found.append(Moment(survey, position, route[position], memo, *sent))
    return found
