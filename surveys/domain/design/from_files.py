"""Drafts from study files that may name their bundles by path.

Only the command line uses this: a page must never make the server read a path.
"""

from pathlib import Path

from explainers.common.errors import InputError
from surveys.domain.design import check, drafts, drawing, studies
from surveys.domain.library import bundles, references
from surveys.models import Project, StoredBundle, Study
from surveys.studyfile import identity
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import ItemBlock


def create(project: Project, spec: StudyFile, folders: list[Path], who: str) -> Study:
    spec = with_bundles_added(project, spec, folders)
    return studies.create(project, sound(project, spec), who)


def update(study: Study, spec: StudyFile, folders: list[Path], who: str) -> None:
    spec = with_bundles_added(study.project, spec, folders)
    drawing.of_draft(study)  # so that unchanged blocks keep the items that they have now
    sound(study.project, drafts.as_next_draft(study, spec))
    drafts.save_draft(study, spec, who, study.revision)


def sound(project: Project, spec: StudyFile) -> StudyFile:
    """The file as drawn, unless it couldn't be opened."""
    checked = check.check(project, spec)
    if checked.errors:
        raise InputError("\n".join(checked.errors))
    return checked.design.spec


def with_bundles_added(project: Project, spec: StudyFile, folders: list[Path]) -> StudyFile:
    blocks = []
    for position, block in enumerate(spec.blocks, 1):
        if isinstance(block, ItemBlock):
            try:
                stored = bundle_at(project, block.bundle, folders)
            except InputError as error:
                raise InputError(f"blocks.{position}.bundle: {error}") from error
            block = block.model_copy(update={"bundle": stored.reference})
        blocks.append(block)
    return identity.with_blocks(spec, blocks)


def bundle_at(project: Project, reference: str, folders: list[Path]) -> StoredBundle:
    for folder in folders:
        if (folder / reference).exists():
            return bundles.add(project, folder / reference)
    try:
        return references.find(project, reference)
    except InputError as error:
        raise InputError(f"There is nothing at that path. {error}") from error
