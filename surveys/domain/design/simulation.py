"""Fills a closed copy of a study with simulated participants, to try out the results page."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from itertools import product
from random import Random
from typing import Any
from urllib.parse import urlencode

from django.db import connection, transaction
from django.http import QueryDict

from explainers.common.errors import InputError
from explainers.common.progress import Progress, silent
from surveys.domain.audit import log
from surveys.domain.design import check, opening, studies
from surveys.domain.taking import routes
from surveys.domain.taking.answering import (
    ANSWER_COLUMNS,
    PLACE_COLUMNS,
    STORE,
    Place,
    after,
    columns_of,
    rerouted,
)
from surveys.domain.taking.exclusions import plan_exclusion
from surveys.domain.taking.handing import Dealer, first_route
from surveys.domain.taking.slots import pool_name
from surveys.domain.taking.survey import Survey, survey_of
from surveys.models import Answer, Participant, Slot, State, Status, Study, Trace
from surveys.tasktypes.base.shared_out import FrozenSharedOut
from surveys.tokens import new_token

MOST = 2_000
ANSWERS_AT_ONCE = 150  # in short transactions, so that real participants hardly wait


def simulate(study: Study, count: int, who: str, progress: Progress = silent) -> Study:
    """People and questions differ in the simulation, but variants don't: it invents no effect."""
    if not 1 <= count <= MOST:
        raise InputError(f"Simulate from 1 to {MOST:,} participants.")
    checked = check.of_draft(study)
    if checked.errors:
        raise InputError("\n".join(checked.errors))
    survey = checked.design.survey()
    slug = studies.free_slug(f"{study.slug[:40]}-simulated")
    title = f"{survey.spec.title[:180]} (simulated)"
    spec = survey.spec.model_copy(update={"slug": slug, "title": title})
    version = opening.frozen(study, Survey(spec, survey.blocks), 1)
    with transaction.atomic():
        copy = study.project.studies.create(
            slug=slug,
            title=title,
            draft=spec.written(),
            status=Status.CLOSED,
            simulated=True,
            visits=count,
        )
        version.study = copy
        version.save()
        copy.current = version
        copy.save(update_fields=["current"])
        log(copy, who, f"Simulated {count} participants from {study.slug}")
    fill(copy, count, Random(spec.seed), progress)  # noqa: S311
    return copy


@dataclass
class Batch:
    """What simulated participants have left behind since it was last stored."""

    people: list[Participant] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)


@dataclass
class Work:
    """Hands out ranks in their order, to people who come one at a time and never leave."""

    passed_over: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    made: Counter[str] = field(default_factory=Counter)

    def dealer(self, person: Participant, batch: Batch) -> Dealer:
        def deal(block: FrozenSharedOut, variant: str, had: list[int]) -> int | None:
            pool = pool_name(block, variant)
            rank = self.next_rank(pool, block, {rank % block.size for rank in had})
            if rank is not None:
                batch.slots.append(Slot(study=person.study, pool=pool, rank=rank, judge=person))
            return rank

        return deal

    def next_rank(self, pool: str, block: FrozenSharedOut, had: set[int]) -> int | None:
        free = self.passed_over[pool]
        while all(rank % block.size in had for rank in free):
            if self.made[pool] == block.wanted or len(had) == block.size:
                return None
            free.append(self.made[pool])
            self.made[pool] += 1
        rank = next(rank for rank in free if rank % block.size not in had)
        free.remove(rank)
        return rank


def fill(copy: Study, count: int, rng: Random, progress: Progress = silent) -> None:
    """Fewer take part if a study that ends with its judgements has them all before."""
    survey = survey_of(str(copy.current_id))
    groups = list(product(survey.spec.cohorts, survey.spec.layout.arms))
    ease: dict[str, float] = defaultdict(partial(rng.gauss, 0.5, 0.8))
    work = Work()
    batch = Batch()
    for number in range(count):
        turn, group = divmod(number, len(groups))
        cohort, arm = groups[group]
        person = Participant(
            study=copy,
            version_id=str(copy.current_id),
            identity=new_token(),
            cohort=cohort,
            variant=arm,
            rota=turn % survey.rotas,
        )
        deal = work.dealer(person, batch)
        if route := first_route(survey, arm, person.rota, rng, deal):
            person.route = routes.written(route)
            batch.people.append(person)
            walk(person, ease, rng, deal, batch)
        if len(batch.answers) >= ANSWERS_AT_ONCE or number == count - 1:
            store(batch)
            batch = Batch()
            progress("Simulating participants", number / count)


def store(batch: Batch) -> None:
    """Real participants wait for this transaction, so its rows are made ready before it."""
    values = [stored_values(answer) for answer in batch.answers]
    with transaction.atomic(), connection.cursor() as cursor:
        Participant.objects.bulk_create(batch.people)
        rows = zip(batch.answers, values, strict=True)
        cursor.executemany(STORE, [[answer.participant.pk, *row] for answer, row in rows])
        Trace.objects.bulk_create(batch.traces)
        Slot.objects.bulk_create(batch.slots)


def stored_values(answer: Answer) -> list[Any]:
    """For `STORE`, without the participant's id."""
    answered_at = connection.ops.adapt_datetimefield_value(answer.answered_at)
    columns = vars(answer) | {"answered_at": answered_at}
    return [columns[name] for name in ANSWER_COLUMNS if name != "participant_id"]


def least_seconds(place: Place) -> float:
    of_block = place.page.block.settings.least_seconds if place.page.block else 0
    return max(of_block, place.step.least_seconds(place.methods, place.memo))


def walk(
    person: Participant, ease: dict[str, float], rng: Random, deal: Dealer, batch: Batch
) -> None:
    """Answers every step through the same code that scores people."""
    skill = rng.gauss(0, 0.5)
    answers: list[Answer] = []
    durations: list[float] = []  # of each move
    place = Place(**{name: getattr(person, name) for name in PLACE_COLUMNS})
    while place.state == State.ACTIVE:
        item = place.step.scored_item  # it is as easy wherever it is asked
        logit = skill + ease[item.name if item else place.trial.step]
        right = rng.random() < 1 / (1 + math.exp(-logit))
        form = QueryDict(urlencode(place.step.imitate(place.memo, right, rng), doseq=True))
        durations.append(round(least_seconds(place) + rng.lognormvariate(2.5, 0.4), 3))
        reply = place.step.after(durations[-1]).take(form, place.methods, place.memo)
        person.seen_at += timedelta(seconds=durations[-1])
        answers += [
            Answer(
                participant=person,
                move=place.moves,
                variant=place.trial.variant,
                seconds=round(reply.seconds_before + sum(durations[-1 - reply.earlier_moves :]), 3),
                answered_at=person.seen_at,
                **columns_of(record),
            )
            for record in reply.records
        ]
        if place.memo:
            batch.traces.append(Trace(participant=person, move=place.moves, memo=place.memo))
        place = rerouted(place, after(place, reply), deal)
    person.route = place.route
    person.position = place.position
    person.moves = place.moves
    person.state = place.state
    finished = place.state == State.FINISHED
    person.plan_exclusion = plan_exclusion(place.survey.spec.plan, answers, finished)
    batch.answers += answers
