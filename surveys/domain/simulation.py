"""Fills a closed copy of a study with simulated participants, to try out the results page."""

import math
from dataclasses import replace
from datetime import timedelta
from random import Random
from urllib.parse import urlencode

from django.db import transaction
from django.http import QueryDict

from explainers.common.errors import InputError
from surveys.domain import check, studies
from surveys.domain.answering import Place, after, row_of
from surveys.domain.exclusions import plan_exclusion
from surveys.domain.survey import survey_of
from surveys.models import Answer, Participant, Seat, State, Status, Study
from surveys.tokens import new_token

MOST = 2_000


def simulate(study: Study, count: int, who: str) -> Study:
    """People and questions differ in the simulation, but variants don't: it invents no effect."""
    if not 1 <= count <= MOST:
        raise InputError(f"Simulate from 1 to {MOST:,} participants.")
    spec = studies.draft_of(study)
    checked = check.check(study.project, spec)
    if checked.errors:
        raise InputError("\n".join(checked.errors))
    slug, title = (
        studies.free_slug(f"{study.slug[:40]}-simulated"),
        f"{spec.title[:180]} (simulated)",
    )
    spec = spec.model_copy(update={"slug": slug, "title": title})
    with transaction.atomic():
        copy = study.project.studies.create(
            slug=slug,
            title=title,
            draft=spec.written(),
            status=Status.CLOSED,
            simulated=True,
            visits=count,
        )
        copy.current = studies.freeze(copy, spec, checked.design, 1)
        copy.save(update_fields=["current"])
        studies.log(copy, who, f"Simulated {count} participants from {study.slug}")
    fill(copy, count, Random(spec.seed))  # noqa: S311
    return copy


def fill(copy: Study, count: int, rng: Random) -> None:
    survey = survey_of(str(copy.current_id))
    groups = [
        (cohort, variant) for cohort in survey.spec.cohorts for variant in survey.spec.variants
    ]
    ease = {key: rng.gauss(0.5, 0.8) for key in survey.steps}
    for batch in range(0, count, 50):  # in short transactions, so that real participants never wait
        people, answers = [], []
        for number in range(batch, min(batch + 50, count)):
            turn, group = divmod(number, len(groups))
            person = Participant(
                study=copy,
                version_id=str(copy.current_id),
                identity=new_token(),
                cohort=groups[group][0],
                variant=groups[group][1],
                rota=turn % survey.rotas,
                path=" ".join(survey.path(turn % survey.rotas, rng)),
            )
            people.append(person)
            answers += walk(person, ease, rng)
        with transaction.atomic():
            Participant.objects.bulk_create(people)
            Answer.objects.bulk_create(answers)


def walk(person: Participant, ease: dict[str, float], rng: Random) -> list[Answer]:
    """Answers every step through the same code that scores people."""
    skill = rng.gauss(0, 0.5)
    answers: list[Answer] = []
    place = Place(
        0,
        person.version_id,
        False,
        Seat.OWN,
        person.variant,
        person.path,
        0,
        0,
        "",
        State.ACTIVE,
        person.seen_at,
    )
    while place.state == State.ACTIVE:
        right = rng.random() < 1 / (1 + math.exp(-skill - ease[place.keys[place.position]]))
        form = QueryDict(urlencode(place.step.imitate(place.remembered, right, rng), doseq=True))
        reply = place.step.take(form, place.methods, place.remembered)
        seconds = round(rng.lognormvariate(2.5, 0.4), 3)
        person.seen_at += timedelta(seconds=seconds)
        seconds += sum(a.seconds for a in answers[len(answers) - reply.earlier_moves :])
        answers += [
            Answer(
                participant=person,
                move=place.moves,
                seconds=round(seconds, 3),
                answered_at=person.seen_at,
                **row_of(record),
            )
            for record in reply.records
        ]
        position, memo, state = after(place, reply)
        place = replace(place, position=position, memo=memo, state=state, moves=place.moves + 1)
    person.position, person.moves, person.state = place.position, place.moves, place.state
    finished = place.state == State.FINISHED
    person.plan_exclusion = plan_exclusion(place.survey.spec.plan, answers, finished)
    return answers
