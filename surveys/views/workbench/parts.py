"""The parts of a study file that the editor has a form for."""

from dataclasses import dataclass
from typing import Any

from analysis.layout import ONLY_FACTOR
from surveys.domain.design import drafts, editing
from surveys.domain.design.editing import NEW, Document, NoSuchPartError
from surveys.domain.design.factor_editing import Factor, put_factor
from surveys.models import Study
from surveys.tasktypes.registry import TASK_TYPES, task_of

OWN_PAGES = ["slug", "variants", "factors", "within", "cohorts", "blocks", "plan", "wording"]
PLAN_LISTS = ["outcomes", "contrasts"]
BLOCK_PAGES = ["for", "wording"]  # beside its task type's subparts
SIDES = ["first", "second"]


@dataclass(frozen=True)
class Part:
    """As its form holds it. One that the file has under a name has that `name` among its fields."""

    path: list[str]
    fields: Document

    @property
    def heading(self) -> str:
        match self.path:
            case []:
                return "Texts and settings"
            case ["plan"]:
                return "Analysis plan"
            case ["factors", factor] if factor == ONLY_FACTOR:
                return "Between or within participants"
            case ["factors", factor, _]:
                return f"Level of {factor}"
            case ["blocks", _]:
                return f"Block: {task_of(self.fields)}"
            case ["blocks", _, "wording"]:
                return "Wording in this block"
            case ["blocks", _, "for", _]:
                return "Other settings for a variant or a level"
            case ["blocks", _, "for", step, "wording"]:
                return f"Wording in this block for {editing.name_in(step)}"
            case ["blocks", *_, "ask", _]:
                return "Question after each item"
        list_name = self.path[-2] if len(self.path) > 1 else self.path[0]
        return list_name.removesuffix("s").capitalize()


def part_at(study: Study, path: list[str], new_task: str = "") -> Part:
    if path[:-1] == ["factors"]:
        return Part(path, factor_fields(study, path[-1]))
    slot = editing.locate(editing.document(study, path), path)
    name = "" if slot.key == NEW else slot.key
    match path:
        case []:
            fields = {key: value for key, value in slot.part.items() if key not in OWN_PAGES}
        case ["variants", _] | ["factors", _, _]:
            fields = {"name": name, "methods": list(slot.part)}
        case ["cohorts", _] | ["blocks", _, "for", _]:
            fields = {"name": name} | slot.part
        case ["blocks", editing.NEW] if new_task in TASK_TYPES:
            fields = {"task": new_task} | TASK_TYPES[new_task].block.starter
        case ["blocks", editing.NEW]:
            raise NoSuchPartError
        case ["plan", "contrasts", _]:
            sides = [[side] if isinstance(side, str) else side for side in slot.part]
            fields = dict(zip(SIDES, sides, strict=False))
        case ["plan" | "wording"] | ["plan", "outcomes", _] | ["blocks", _, *_]:
            fields = slot.part
        case _:
            raise NoSuchPartError
    if not isinstance(fields, dict):
        raise NoSuchPartError
    return Part(path, fields)


def factor_fields(study: Study, name: str) -> Document:
    layout = drafts.draft_of(study).layout
    if name == NEW:
        return {"name": "", "within": False}
    if name not in layout.factors:
        raise NoSuchPartError
    return {"name": name, "within": name in layout.within}


def save(study: Study, part: Part, who: str) -> None:
    fields = dict(part.fields)
    value: Any = fields
    name = ""
    match part.path:
        case ["factors", key]:
            put_factor(study, key, Factor(**fields), who)
            return
        case []:
            document = editing.document(study)
            value = {key: document[key] for key in OWN_PAGES if key in document} | fields
        case ["variants", _] | ["factors", _, _]:
            name = fields["name"]
            value = fields["methods"]
        case ["cohorts", _] | ["blocks", _, "for", _]:
            name = fields.pop("name")
        case ["plan", "contrasts", _]:
            value = [fields[side][0] if len(fields[side]) == 1 else fields[side] for side in SIDES]
    editing.put(study, part.path, value, who, name)
