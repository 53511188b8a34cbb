"""Changes to one part of a draft. Each goes through the schema, as an uploaded study file does.

A part's path holds names and ids, never positions, so it means the same part after any other edit.
"""

from dataclasses import dataclass
from typing import Any

from explainers.common.errors import InputError, validated
from surveys.domain.design import drafts
from surveys.models import Study
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.registry import TASK_TYPES, task_of

Document = dict[str, Any]
NEW = "~"  # in a path, in place of a name or id: a part that is being added
UNWRITTEN: Document = {"cohorts": {"main": {}}, "plan": {}, "wording": {}}


class NoSuchPartError(InputError):
    def __init__(self) -> None:
        super().__init__("That part of the study no longer exists.")


@dataclass(frozen=True)
class Slot:
    """Where a part is: a key in a mapping, or a position in a list."""

    holder: Any
    key: str | int

    @property
    def part(self) -> Any:
        return {} if self.key == NEW else self.holder[self.key]


def document(study: Study) -> Document:
    """The draft as plain data, with the parts that hold other parts written out."""
    spec = drafts.draft_of(study)
    cohorts = {
        name: cohort.model_dump(mode="json", exclude_unset=True)
        for name, cohort in spec.cohorts.items()
    }
    blocks = [
        {name: [] for name in block.subparts} | block.model_dump(mode="json", exclude_unset=True)
        for block in spec.blocks
    ]
    fields = UNWRITTEN | spec.model_dump(mode="json", exclude_unset=True)
    return fields | {"cohorts": cohorts, "blocks": blocks}


def locate(fields: Document, path: list[str]) -> Slot:
    slot = Slot({"": fields}, "")
    for step in path:
        if slot.key == NEW:
            raise NoSuchPartError
        slot = Slot(slot.part, key_in(slot.part, step))
    return slot


def key_in(holder: Any, step: str) -> str | int:
    if isinstance(holder, dict) and (step == NEW or step in holder):
        return step
    if isinstance(holder, list):
        if step == NEW:
            return step
        for position, entry in enumerate(holder):
            if isinstance(entry, dict) and str(entry.get("id") or entry.get("name")) == step:
                return position
    raise NoSuchPartError


def as_spec(fields: Document) -> StudyFile:
    written = {key: value for key, value in fields.items() if value != UNWRITTEN.get(key)}
    return validated(StudyFile, written | {"blocks": list(map(as_written, fields["blocks"]))})


def as_written(block: Document) -> Document:
    """Without the empty lists that `document` adds."""
    holders = TASK_TYPES[task_of(block)].block.subparts
    return {key: value for key, value in block.items() if value or key not in holders}


def put(study: Study, path: list[str], part: Any, who: str, name: str = "") -> None:
    """Replaces or adds a part. Variants and cohorts have a `name`, which may be a new one."""
    fields = document(study) if path else part
    if path:
        slot = locate(fields, path)
        if isinstance(slot.holder, dict):
            put_named(slot, name or str(slot.key), part)
        elif slot.key == NEW:
            slot.holder.append(part)
        else:
            slot.holder[slot.key] = part
    drafts.save_draft(study, as_spec(fields), who, study.revision)


def put_named(slot: Slot, name: str, part: Any) -> None:
    """A renamed part keeps its place in the order."""
    if name != slot.key and name in slot.holder:
        raise InputError(f"name: there is a {name!r} already; choose another")
    entries = slot.holder | {slot.key: part}
    slot.holder.clear()
    for key, value in entries.items():
        slot.holder[name if key == slot.key else key] = value


def rearrange(study: Study, path: list[str], action: str, who: str) -> None:
    """Removes a part, or moves it up one place."""
    fields = document(study)
    slot = locate(fields, path)
    if len(path) < 2 or slot.key == NEW:
        raise InputError("That part of the study can't be moved or removed.")
    if action == "remove":
        del slot.holder[slot.key]
    elif isinstance(slot.key, int) and slot.key > 0:
        slot.holder.insert(slot.key - 1, slot.holder.pop(slot.key))
    drafts.save_draft(study, as_spec(fields), who, study.revision)
