"""Freezes a draft: as the version that new participants get, or for a test run."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from explainers.common.errors import InputError, listing
from surveys.domain.audit import log
from surveys.domain.design import check, drafts, drawing
from surveys.domain.design.fingerprints import fingerprint
from surveys.domain.taking import joining, places
from surveys.domain.taking.survey import Survey
from surveys.models import Participant, Status, Study, Version

TEST_RUN_LIFE = timedelta(days=1)


def freeze(study: Study, survey: Survey, number: int | None) -> Version:
    spec = survey.spec.written(defaults=True)
    design = survey.stored()
    digest = fingerprint(spec, design)
    return study.versions.create(number=number, spec=spec, design=design, digest=digest)


def open_study(study: Study, who: str, revision: int | None = None) -> None:
    """`revision` is the one that they saw checked. A paused study stays paused."""
    drafts.require_revision(study, revision)
    checked_revision = study.revision
    checked = check.of_draft(study)
    if checked.errors:
        raise InputError(
            "\n".join(["The design is broken, so it can't be opened.", *checked.errors])
        )
    survey = checked.design.survey()
    with transaction.atomic():
        drafts.lock(study)
        drafts.require_revision(study, checked_revision)
        if study.status == Status.CLOSED:
            raise InputError("A closed study can't be opened again. Make a copy of it.")
        if study.current_id and not drafts.has_changes(study):
            raise InputError(f"The study is {study.status} already, and its design hasn't changed.")
        if study.current_id:
            drafts.refuse_rewriting_history(study, survey.spec)
        if places.would_extend(places.note_size(study.pk), survey.spec):
            study.extended = True
            log(study, who, "Added places after the final test, so there are no more p-values")
        number = study.versions.filter(number__isnull=False).count() + 1
        study.current = freeze(study, survey, number)
        if study.status == Status.DRAFT:
            study.status = Status.OPEN
        study.save(update_fields=["current", "status", "extended"])
        log(study, who, f"Opened version {number} ({study.current.digest[:12]})")


def start_test_run(study: Study, variant: str) -> Participant:
    variants = drafts.draft_of(study).variants
    if variant not in variants:
        raise InputError(f"There is no variant {variant!r}. The variants are {listing(variants)}.")
    survey = drawing.of_draft(study).survey()
    with transaction.atomic():
        old = study.versions.filter(number=None, created_at__lt=timezone.now() - TEST_RUN_LIFE)
        study.participants.filter(version__in=old).delete()
        old.delete()
        return joining.join_test_run(freeze(study, survey, None), variant)
