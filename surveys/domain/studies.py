"""A study's life: drafted, opened, changed, paused and closed."""

from datetime import timedelta
from pathlib import Path

from django.db import IntegrityError, transaction
from django.utils import timezone

from explainers.common.errors import InputError, listing
from surveys import domain
from surveys.domain import places
from surveys.domain.survey import opened_surveys, survey_of
from surveys.models import Participant, Project, Role, Status, Study, Version
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base import Block, Drawn, ItemBlock

MOVES = {
    "pause": ([Status.OPEN], Status.PAUSED, "Paused"),
    "resume": ([Status.PAUSED], Status.OPEN, "Resumed"),
    "close": ([Status.OPEN, Status.PAUSED], Status.CLOSED, "Closed"),
}


def log(study: Study, who: str, what: str) -> None:
    study.audit.create(who=who, what=what)


def find(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = listing(Study.objects.values_list("slug", flat=True)) or "none yet"
    raise InputError(f"There is no study {slug!r}. The studies are: {known}.")


def draft_of(study: Study) -> StudyFile:
    return StudyFile.stored(study.draft)


def draft_for(study: Study, role: int) -> StudyFile:
    return draft_of(study) if role >= Role.EDITOR else draft_of(study).without_codes()


def live_spec(study: Study) -> StudyFile:
    """What participants get now; for a study that never opened, its draft."""
    return survey_of(study.current_id).spec if study.current_id else draft_of(study)


def has_changes(study: Study) -> bool:
    return draft_of(study).written(defaults=True) != live_spec(study).written(defaults=True)


def pinned(project: Project, spec: StudyFile, folders: list[Path]) -> StudyFile:
    """Names each block's very bundle. A path under one of `folders` is added to the project.

    Only the command line passes folders: a page must never make the server read a path.
    """

    def pin(position: int, block: Block) -> Block:
        if not isinstance(block, ItemBlock):
            return block
        paths = [folder / block.bundle for folder in folders if (folder / block.bundle).exists()]
        try:
            stored = (
                domain.bundles.add(project, paths[0])
                if paths
                else domain.bundles.find(project, block.bundle)
            )
        except InputError as error:
            tried = "There is nothing at that path. " * bool(folders and not paths)
            raise InputError(f"blocks.{position}.bundle: {tried}{error}") from error
        return block.model_copy(update={"bundle": stored.reference})

    return spec.model_copy(update={"blocks": [pin(i, b) for i, b in enumerate(spec.blocks, 1)]})


def create(project: Project, spec: StudyFile, who: str) -> Study:
    draft = pinned(project, spec, []).written()
    try:
        with transaction.atomic():
            study = project.studies.create(slug=spec.slug, title=spec.title, draft=draft)
            log(study, who, "Created")
    except IntegrityError as error:
        raise InputError(f"slug: a study {spec.slug!r} exists already; choose another") from error
    return study


def free_slug(wanted: str) -> str:
    taken = set(Study.objects.filter(slug__startswith=wanted[:44]).values_list("slug", flat=True))
    slugs = [wanted[:50], *(f"{wanted[:44]}-{n}" for n in range(2, len(taken) + 2))]
    return next(slug for slug in slugs if slug not in taken)


def copy(study: Study, who: str) -> Study:
    spec = draft_of(study).model_copy(update={"slug": free_slug(f"{study.slug[:45]}-copy")})
    return create(study.project, spec, who)


@transaction.atomic
def save_draft(study: Study, spec: StudyFile, who: str) -> None:
    if study.status == Status.CLOSED:
        raise InputError("A closed study can't be changed. Make a copy of it.")
    if spec.slug != study.slug:
        raise InputError(f"slug: it is part of the study's address, so it stays {study.slug!r}")
    if study.current_id:
        refuse_rewriting_history(study, spec)
    before, study.draft = study.draft, pinned(study.project, spec, []).written()
    study.title = spec.title
    study.save(update_fields=["draft", "title"])
    changed = sorted(key for key in before | study.draft if before.get(key) != study.draft.get(key))
    if study.current_id and changed:
        log(study, who, f"Edited the next version: {', '.join(changed)}")


def refuse_rewriting_history(study: Study, spec: StudyFile) -> None:
    live = live_spec(study)
    if spec.plan != live.plan:
        raise InputError("plan: it was frozen when the study opened; make a copy to use another")
    seen = {
        name: methods
        for survey in opened_surveys(study).values()
        for name, methods in survey.spec.variants.items()
    }
    for name, methods in seen.items():
        if spec.variants.get(name, methods) != methods:
            raise InputError(
                f"variants.{name}: people have seen it as it is; add a variant with a new name"
            )
    if gone := [name for name in live.cohorts if name not in spec.cohorts]:
        raise InputError(
            f"cohorts: {listing(gone)} has a live link, so it stays; lower its places instead"
        )


def freeze(study: Study, spec: StudyFile, design: list[Drawn], number: int | None) -> Version:
    written = spec.written(defaults=True)
    digest = domain.design.fingerprint(written, design)
    return study.versions.create(number=number, spec=written, design=design, digest=digest)


def open_study(study: Study, who: str) -> None:
    """Freezes the draft as the version that new participants get. A paused study stays paused."""
    spec = draft_of(study)
    checked = domain.check.check(study.project, spec)
    if checked.errors:
        raise InputError(
            "\n".join(["The design is broken, so it can't be opened.", *checked.errors])
        )
    with transaction.atomic():
        study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
        if study.status == Status.CLOSED:
            raise InputError("A closed study can't be opened again. Make a copy of it.")
        if study.current_id and not has_changes(study):
            raise InputError(f"The study is {study.status} already, and its design hasn't changed.")
        if draft_of(study) != spec:
            raise InputError("The design was changed during the check. Open it again.")
        if study.current_id:
            refuse_rewriting_history(study, spec)
        if places.would_extend(places.note_size(study.pk), spec):
            study.extended = True
            log(study, who, "Added places after the final test, so there are no more p-values")
        number = study.versions.filter(number__isnull=False).count() + 1
        study.current = freeze(study, spec, checked.design, number)
        study.status = Status.OPEN if study.status == Status.DRAFT else study.status
        study.save(update_fields=["current", "status", "extended"])
        log(study, who, f"Opened version {number} ({study.current.digest[:12]})")


@transaction.atomic
def move(study: Study, action: str, who: str) -> None:
    """Pausing and closing only turn newcomers away: whoever has begun can finish."""
    origins, status, done = MOVES[action]
    if not Study.objects.filter(pk=study.pk, status__in=origins).update(status=status):
        raise InputError(f"Can't {action} the study: its status is {study.status}.")
    study.status = status
    log(study, who, done)


def start_test_run(study: Study, variant: str) -> Participant:
    spec = draft_of(study)
    if variant not in spec.variants:
        raise InputError(
            f"There is no variant {variant!r}. The variants are {listing(spec.variants)}."
        )
    design = domain.design.draw(study.project, spec)
    with transaction.atomic():
        old = study.versions.filter(number=None, created_at__lt=timezone.now() - timedelta(days=1))
        study.participants.filter(version__in=old).delete()
        old.delete()
        return domain.joining.join_test_run(freeze(study, spec, design, None), variant)


@transaction.atomic
def delete(study: Study) -> None:
    if not study.simulated and study.participants.filter(test=False).exists():
        raise InputError("People have taken part in this study, so it can't be deleted.")
    Study.objects.filter(pk=study.pk).update(current=None)
    study.participants.all().delete()
    study.delete()
