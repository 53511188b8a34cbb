"""Drafts from study files that may name their bundles and tables by path.

Only the command line uses this: a page must never make the server read a path.
"""

from functools import cache, partial
from pathlib import Path

from explainers.common.errors import InputError
from explainers.items.summary import described
from surveys.domain.design import check, drafts, drawing, studies
from surveys.domain.library import bundles, references
from surveys.models import Project, StoredBundle, Study
from surveys.studyfile import identity
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import BundleBlock, ItemBlock


def create(project: Project, spec: StudyFile, folders: list[Path], who: str) -> Study:
    spec = with_bundles_added(project, spec, folders)
    return studies.create(project, sound(project, spec), who)


def update(study: Study, spec: StudyFile, folders: list[Path], who: str) -> None:
    spec = with_bundles_added(study.project, spec, folders)
    drawing.of_draft(study)  # so that unchanged blocks keep the items that they have now
    sound(study.project, drafts.as_next_draft(study, spec))
    drafts.save_draft(study, spec, who, study.revision)


def forms_read(study: Study) -> list[str]:
    """How each block has read its plain table, for the researcher to confirm."""
    spec = drafts.draft_of(study)
    readings = {}
    for block in spec.blocks:
        if isinstance(block, ItemBlock) and references.find(study.project, block.bundle).is_table:
            read = bundles.of_block(study.project, spec.methods, block)
            heading = f"{read.manifest.name} is read so. Set any form under `columns`."
            readings[read.id] = "\n  ".join([heading, *described(read)])
    return list(readings.values())


def sound(project: Project, spec: StudyFile) -> StudyFile:
    """The file as drawn, unless it couldn't be opened."""
    checked = check.check(project, spec)
    if checked.errors:
        raise InputError("\n".join(checked.errors))
    return checked.design.spec


def with_bundles_added(project: Project, spec: StudyFile, folders: list[Path]) -> StudyFile:
    blocks = []
    stored_at = cache(partial(bundle_at, project, folders=folders))
    for position, block in enumerate(spec.blocks, 1):
        if isinstance(block, BundleBlock):
            try:
                stored = stored_at(block.bundle)
            except InputError as error:
                raise InputError(f"blocks.{position}.{block.bundle_field()}: {error}") from error
            block = block.model_copy(update={"bundle": stored.reference})
        blocks.append(block)
    return identity.with_blocks(spec, blocks)


def bundle_at(project: Project, reference: str, folders: list[Path]) -> StoredBundle:
    for folder in folders:
        if (folder / reference).exists():
            return bundles.add_path(project, folder / reference)
    try:
        return references.find(project, reference)
    except InputError as error:
        raise InputError(f"There is nothing at that path. {error}") from error
