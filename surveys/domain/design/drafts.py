"""A study's draft: reading it, and replacing it without overwriting anyone's edit."""

from django.db import transaction

from explainers.common.errors import InputError
from surveys.domain.audit import log
from surveys.domain.design import history
from surveys.domain.library import references
from surveys.domain.taking.survey import live_spec
from surveys.models import Project, Role, Status, Study
from surveys.studyfile import identity
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import Block, BundleBlock


class ConflictError(InputError):
    """What was asked is about a revision of the draft that has been replaced."""

    def __init__(self, advice: str = "Look at it as it is now, and try again.") -> None:
        super().__init__(f"The design was changed elsewhere meanwhile. {advice}")


def draft_of(study: Study) -> StudyFile:
    return identity.with_ids(StudyFile.stored(study.draft))


def draft_for(study: Study, role: int) -> StudyFile:
    return draft_of(study) if role >= Role.EDITOR else draft_of(study).without_codes()


def has_changes(study: Study) -> bool:
    return bool(identity.changed_fields(live_spec(study), draft_of(study)))


def require_revision(study: Study, revision: int | None) -> None:
    """None stands for whichever is the newest."""
    if revision not in (None, study.revision):
        raise ConflictError


def lock(study: Study) -> None:
    """Inside a transaction: reads the study afresh, and keeps others from changing it."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))


def pinned(project: Project, spec: StudyFile) -> StudyFile:
    """Names each block's very bundle."""

    def pin(position: int, block: Block) -> Block:
        if not isinstance(block, BundleBlock):
            return block
        try:
            stored = references.find(project, block.bundle)
        except InputError as error:
            raise InputError(f"blocks.{position}.{block.bundle_field()}: {error}") from error
        return block.model_copy(update={"bundle": stored.reference})

    blocks = [pin(position, block) for position, block in enumerate(spec.blocks, 1)]
    return identity.with_blocks(spec, blocks)


def last_block_id(study: Study) -> int:
    blocks = enumerate(study.draft["blocks"], 1)  # with no ids yet, they count from 1
    ids = [block.get("id") or position for position, block in blocks]
    return max(study.last_block_id, *ids)


def as_next_draft(study: Study, spec: StudyFile) -> StudyFile:
    """`spec` as it would be saved."""
    return identity.following(pinned(study.project, spec), draft_of(study), last_block_id(study))


def save_draft(study: Study, spec: StudyFile, who: str, revision: int | None = None) -> None:
    """`revision` is the one that `spec` is an edit of."""
    while not try_saving(study, spec, who, revision):
        pass


def try_saving(study: Study, spec: StudyFile, who: str, revision: int | None) -> bool:
    """Fails if the study changes meanwhile. Only the write is locked: that holds up answers."""
    study.refresh_from_db()
    require_revision(study, revision)
    require_allowed(study, spec)
    before = draft_of(study)
    after = as_next_draft(study, spec)
    if study.current_id:
        history.refuse_rewriting(study, after)
    written = after.written()
    if written == before.written():
        return True
    changed = identity.changed_fields(before, after) if study.current_id else []
    last_id = last_block_id(study)
    as_read = editable_state(study)
    with transaction.atomic():
        lock(study)
        if editable_state(study) != as_read:
            return False
        study.draft = written
        study.title = spec.title
        study.revision += 1
        study.last_block_id = last_id
        study.save(update_fields=["draft", "title", "revision", "last_block_id"])
        if changed:
            log(study, who, f"Edited the next version: {', '.join(changed)}")
    return True


def editable_state(study: Study) -> list[object]:
    return [study.revision, study.status, study.current_id, study.draft]


def require_allowed(study: Study, spec: StudyFile) -> None:
    if study.status == Status.CLOSED:
        raise InputError("A closed study can't be changed. Make a copy of it.")
    if spec.slug != study.slug:
        raise InputError(f"slug: it is part of the study's address, so it stays {study.slug!r}")
