"""Freezes a draft: as the version that new participants get, or for a test run."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from explainers.common.errors import InputError, listing
from surveys.domain.audit import log
from surveys.domain.design import check, drafts, drawing, history
from surveys.domain.design.fingerprints import fingerprint
from surveys.domain.taking import joining, places
from surveys.domain.taking.survey import Survey
from surveys.models import Participant, Status, Study, Version

TEST_RUN_LIFE = timedelta(days=1)


def frozen(study: Study, survey: Survey, number: int | None) -> Version:
    """Not yet saved."""
    spec = survey.spec.written(defaults=True)
    design = survey.stored()
    digest = fingerprint(spec, design)
    return Version(study=study, number=number, spec=spec, design=design, digest=digest)


def open_study(study: Study, who: str, revision: int | None = None) -> None:
    """`revision` is the one that they saw checked. A paused study stays paused."""
    study.refresh_from_db()
    drafts.require_revision(study, revision)
    checked = check.of_draft(study)
    if checked.errors:
        raise InputError(
            "\n".join(["The design is broken, so it can't be opened.", *checked.errors])
        )
    survey = checked.design.survey()
    require_openable(study)
    if study.current_id:
        history.refuse_rewriting(study, survey.spec)
    version = frozen(study, survey, study.versions.filter(number__isnull=False).count() + 1)
    checked_revision = study.revision
    replaced = study.current_id
    with transaction.atomic():
        drafts.lock(study)
        drafts.require_revision(study, checked_revision)
        if study.status == Status.CLOSED or study.current_id != replaced:
            require_openable(study)  # someone has just closed it, or opened this very draft
        if places.would_extend(places.note_size(study.pk), survey):
            study.extended = True
            log(study, who, "Added places after the final test, so there are no more p-values")
        version.save()
        study.current = version
        if study.status == Status.DRAFT:
            study.status = Status.OPEN
        study.save(update_fields=["current", "status", "extended"])
        log(study, who, f"Opened version {version.number} ({version.digest[:12]})")


def require_openable(study: Study) -> None:
    if study.status == Status.CLOSED:
        raise InputError("A closed study can't be opened again. Make a copy of it.")
    if study.current_id and not drafts.has_changes(study):
        raise InputError(f"The study is {study.status} already, and its design hasn't changed.")


def start_test_run(study: Study, variant: str) -> Participant:
    """`variant` is an arm, or one of an arm's variants."""
    layout = drafts.draft_of(study).layout
    arm = layout.arm_of(variant) if variant in layout.variants else variant
    if arm not in layout.arms:
        known = listing(layout.variants)
        raise InputError(f"There is no variant {variant!r}. The variants are {known}.")
    version = frozen(study, drawing.of_draft(study).survey(), None)
    with transaction.atomic():
        old = study.versions.filter(number=None, created_at__lt=timezone.now() - TEST_RUN_LIFE)
        study.participants.filter(version__in=old).delete()
        old.delete()
        version.save()
    return joining.join_test_run(version, arm)
