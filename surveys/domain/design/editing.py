"""Changes to one part of a draft. Each goes through the schema, as an uploaded study file does.

A part's path holds names and ids, never positions, so it means the same part after any other edit.
An outcome or a contrast has neither, and goes by a digest of what it says.
"""

import hashlib
import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from analysis.layout import ONLY_FACTOR, Layout
from explainers.common.errors import InputError, validated
from surveys.domain.design import drafts
from surveys.domain.design.level_names import Renaming
from surveys.models import Study
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import Block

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


def step_for(name: str) -> str:
    """A variant's name as a step of a path, which is part of an address."""
    return name.replace("/", "+")


def name_in(step: str) -> str:
    return step.replace("+", "/")


def step_to(entry: Any) -> str:
    """The step that leads to an entry of a list."""
    if isinstance(entry, dict) and (identity := entry.get("id") or entry.get("name")):
        return str(identity)
    return hashlib.sha256(json.dumps(entry, sort_keys=True).encode()).hexdigest()[:12]


def outcome_entries(spec: StudyFile) -> list[Document]:
    return [outcome.model_dump(exclude_unset=True, exclude_none=True) for outcome in spec.outcomes]


def block_at(spec: StudyFile, path: Sequence[str]) -> Block:
    """The path may go on to an entry of its `for`, for the block as that has it."""
    block = {str(block.id): block for block in spec.blocks}.get(path[1])
    match path[2:]:
        case [] if block:
            return block
        case ["for", step] if block and name_in(step) in block.for_:
            return block.adjusted(block.for_[name_in(step)])
    raise NoSuchPartError


def document(study: Study, path: Sequence[str] = ()) -> Document:
    """The draft as plain data, with the parts that hold other parts written out.

    So is whatever holds the part at `path`, if the draft has left it to a default.
    """
    spec = drafts.draft_of(study)
    cohorts = {
        name: cohort.model_dump(mode="json", exclude_unset=True)
        for name, cohort in spec.cohorts.items()
    }
    written = spec.model_dump(mode="json", exclude_unset=True)
    fields: Document = deepcopy(UNWRITTEN) | written | {"cohorts": cohorts}
    match path:
        case ["plan", "outcomes", _]:
            fields["plan"].pop("outcome", None)
            fields["plan"]["outcomes"] = outcome_entries(spec)
        case ["plan", "contrasts", _]:
            fields["plan"].setdefault("contrasts", [])
        case ["blocks", _, "for", _]:
            locate(fields, path[:2]).part.setdefault("for", {})
        case ["blocks", _, "wording"] | ["blocks", _, "for", _, "wording"]:
            holder = locate(fields, path[:-1]).part
            holder["wording"] = holder.get("wording") or {}
        case ["blocks", _, list_name, _] | ["blocks", _, "for", _, list_name, _]:
            block = block_at(spec, path[:-2])
            if list_name not in block.subparts:
                raise NoSuchPartError
            locate(fields, path[:-2]).part[list_name] = [
                entry.model_dump(mode="json", exclude_unset=True)
                for entry in getattr(block, list_name)
            ]
    return fields


def locate(fields: Document, path: Sequence[str]) -> Slot:
    slot = Slot({"": fields}, "")
    for step in path:
        if slot.key == NEW:
            raise NoSuchPartError
        slot = Slot(slot.part, key_in(slot.part, step))
    return slot


def key_in(holder: Any, step: str) -> str | int:
    if isinstance(holder, dict) and (step == NEW or name_in(step) in holder):
        return name_in(step)
    if isinstance(holder, list):
        if step == NEW:
            return step
        for position, entry in enumerate(holder):
            if step_to(entry) == step:
                return position
    raise NoSuchPartError


def as_spec(fields: Document) -> StudyFile:
    written = {key: value for key, value in fields.items() if value != UNWRITTEN.get(key)}
    return validated(StudyFile, written)


def put(study: Study, path: list[str], part: Any, who: str, name: str = "") -> None:
    """Replaces or adds a part. One that is held under a `name` may be given a new one."""
    fields = document(study, path) if path else part
    if path:
        slot = locate(fields, path)
        if len(path) > 1 and slot.key == "wording" and not name and not part:
            del slot.holder[slot.key]
        elif isinstance(slot.holder, dict):
            put_named(slot, name or str(slot.key), part)
        elif slot.key == NEW:
            slot.holder.append(part)
        else:
            slot.holder[slot.key] = part
    if path[:1] in (["variants"], ["factors"]):
        follow_level(fields, drafts.draft_of(study).layout, path, name)
    drafts.save_draft(study, as_spec(fields), who, study.revision)


def follow_level(fields: Document, before: Layout, path: list[str], name: str) -> None:
    """The level or variant at `path` is now called `name`."""
    factor = path[1] if path[0] == "factors" else ONLY_FACTOR
    levels = list(locate(fields, path[:-1]).part)
    after = Layout(factors=before.factors | {factor: levels})
    Renaming(before, after, levels={(factor, path[-1]): name}).apply(fields)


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
    fields = document(study, path)
    slot = locate(fields, path)
    if len(path) < 2 or slot.key == NEW:
        raise InputError("That part of the study can't be moved or removed.")
    if action == "remove":
        del slot.holder[slot.key]
    elif isinstance(slot.key, int) and slot.key > 0:
        slot.holder.insert(slot.key - 1, slot.holder.pop(slot.key))
    drafts.save_draft(study, as_spec(fields), who, study.revision)
