"""Studies of a plain table, from what a researcher says of its columns."""

import json
from typing import Any

from django.utils.text import slugify

from explainers.common.errors import InputError, listing, validated
from explainers.common.vocabulary import simplified
from explainers.items.reading import ColumnSummary, Reading
from surveys.domain.design import drafts, editing, studies
from surveys.domain.jobs import fetching, kinds
from surveys.models import StoredBundle, Study
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import ItemBlock
from surveys.tasktypes.base.table_block import TableBlock

MOST_AIDS = 10  # that a variant may list
QUESTIONS = 20


def summaries(table: StoredBundle) -> list[ColumnSummary]:
    return [ColumnSummary.model_validate(column) for column in table.columns]


def offered_aids(bundle: StoredBundle, block: ItemBlock) -> list[str]:
    """What a variant can list for this block."""
    if not isinstance(block, TableBlock):
        return list(bundle.methods)
    if not bundle.is_table:
        return bundle.aid_names
    taken = {simplified(name) for name in [*block.show, *block.options, block.truth or ""]}
    return [column.name for column in summaries(bundle) if simplified(column.name) not in taken]


def checked_size(table: StoredBundle, reading: Reading) -> int:
    """Has a worker check every row. It gives their number."""
    work = kinds.CheckColumns(bundle=table.pk, reading=reading)
    return int(fetching.result(work, table.project).json()["items"])


def block_fields(reading: Reading) -> dict[str, Any]:
    return reading.model_dump(mode="json", exclude={"listed"}, exclude_defaults=True)


def ladder(reading: Reading) -> dict[str, list[str]]:
    """Variants of which each shows one aid more than the last."""
    if len(reading.listed) > MOST_AIDS:
        raise InputError(
            f"A variant can show up to {MOST_AIDS} aids, with the AI's answer. Mark the others as "
            "not used; a variant can still list them later."
        )
    variants: dict[str, list[str]] = {"alone": []}
    for count, aid in enumerate(reading.listed, 1):
        name = "advice" if aid == reading.advice else slugify(aid)[:40]
        if not name or name in variants:
            name = f"aids-{count}"
        variants[name] = reading.listed[:count]
    return variants


def create(table: StoredBundle, reading: Reading, title: str, who: str) -> Study:
    """A study of decisions. `reading.listed` has its aids in the order that they are added in."""
    if not reading.truth:
        raise InputError("Choose the column with the right answer.")
    variants = ladder(reading)
    block = {"task": "decision", "items": table.reference} | block_fields(reading)
    block["questions"] = min(QUESTIONS, checked_size(table, reading))
    slug = studies.free_slug(slugify(title) or "study")
    fields = {"slug": slug, "title": title, "variants": variants, "blocks": [block]}
    return studies.create(table.project, validated(StudyFile, fields), who)


def create_judging(table: StoredBundle, block: dict[str, Any], title: str, who: str) -> Study:
    """A study in which people compare or rate outputs. A worker tries drawing it first."""
    slug = studies.free_slug(slugify(title) or "study")
    fields = {"slug": slug, "title": title, "blocks": [block | {"items": table.reference}]}
    spec = validated(StudyFile, fields)
    fetching.result(kinds.TryDrawing(written=json.dumps(spec.written())), table.project).json()
    return studies.create(table.project, spec, who)


def change(study: Study, path: list[str], table: StoredBundle, reading: Reading, who: str) -> None:
    """Replaces what the block at `path` says of its table."""
    listed = drafts.draft_of(study).methods
    kept = {simplified(name) for name in [*reading.listed, *reading.show]}
    dropped = {simplified(column.name) for column in summaries(table)} - kept
    if shown := [name for name in listed if simplified(name) in dropped]:
        raise InputError(f"A variant shows {listing(shown)}. Take it off there first.")
    checked_size(table, reading.model_copy(update={"listed": listed}))
    block = editing.locate(editing.document(study), path).part
    others = {name: value for name, value in block.items() if name not in Reading.model_fields}
    editing.put(study, path, others | block_fields(reading), who)
