"""Changes to one part of a draft. Each goes through the schema, as an uploaded study file does."""

from typing import Any

from explainers.common.errors import InputError, validated
from surveys import domain
from surveys.domain import studies
from surveys.models import Project, StoredBundle, Study
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base import Fields, ItemBlock
from surveys.tasktypes.forecast import all_context

NEW = "~"  # in a path, in place of a name or position: a part that is being added
TEMPLATES = {
    "uncertainty": "Does an explanation help people tell when the model is less sure?",
    "placebo": "The same, with a placebo as a third variant",
    "prediction": "Does an explanation help people forecast the model's prediction?",
    "concepts": "Do suggestions help people correct a concept model?",
}


def from_template(
    project: Project, template: str, bundle: StoredBundle, slug: str, title: str, who: str
) -> Study:
    if (template == "concepts") == bool(bundle.kinds):
        raise InputError(
            f"That template needs {'a concept model' if bundle.kinds else 'a bundle from explain'}."
        )
    method = "clue" if "clue" in bundle.methods else next(iter(bundle.methods), "")
    variants: dict[str, list[str]] = (
        {"labels": []}
        | ({method: [method]} if method else {})
        | ({"placebo": ["placebo"]} if template == "placebo" else {})
    )
    task = "prediction" if template == "prediction" else "uncertainty"
    blocks: list[Fields] = [
        {
            "task": task,
            "bundle": bundle.reference,
            "uncertainty": "".join(bundle.kinds[:1]),
            "questions": 10,
        }
    ]
    if template == "concepts":
        variants = {
            "unaided": ["live-prediction"],
            "suggested": ["suggest-change", "live-prediction"],
        }
        blocks = [{"task": "concepts", "bundle": bundle.reference, "questions": 10}]
    spec = validated(
        StudyFile, {"slug": slug, "title": title, "variants": variants, "blocks": blocks}
    )
    return studies.create(project, spec, who)


def document(study: Study) -> Fields:
    """The draft as plain data, with the parts that hold other parts written out."""
    spec = studies.draft_of(study)
    cohorts = {
        name: cohort.model_dump(mode="json", exclude_unset=True)
        for name, cohort in spec.cohorts.items()
    }
    return {"cohorts": cohorts, "plan": {}, "wording": {}} | spec.model_dump(
        mode="json", exclude_unset=True
    )


def locate(fields: Fields, path: list[str]) -> tuple[Any, Any]:
    """The list or mapping that holds the part at `path`, and the part's key in it."""
    holder: Any = {"": fields}
    key: Any = ""
    try:
        for step in path:
            holder = holder[key]
            key = int(step) if isinstance(holder, list) and step != NEW else step
        holder[key] if key != NEW else len(holder)  # noqa: B018 (checks that it exists)
    except (KeyError, IndexError, ValueError, TypeError) as error:
        raise InputError("That part of the study no longer exists.") from error
    return holder, key


def commit(study: Study, fields: Fields, who: str) -> None:
    plain: Fields = {"cohorts": {"main": {}}, "plan": {}, "wording": {}}
    written = {
        key: value for key, value in fields.items() if key not in plain or value != plain[key]
    }
    studies.save_draft(study, validated(StudyFile, written), who)


def put(study: Study, path: list[str], part: Any, who: str, name: str = "") -> None:
    """Replaces or adds a part. Variants and cohorts have a `name`, which may be a new one."""
    fields = document(study)
    if not path:
        return commit(study, part, who)
    holder, key = locate(fields, path)
    if isinstance(holder, list):
        holder[slice(len(holder), None) if key == NEW else slice(key, key + 1)] = [part]
    elif name and name != key and name in holder:
        raise InputError(f"name: there is a {name!r} already; choose another")
    else:
        entries = [
            (name or key, part) if k == key else (k, v) for k, v in (holder | {key: part}).items()
        ]
        holder.clear()
        holder.update(entries)
    return commit(study, fields, who)


def rearrange(study: Study, path: list[str], action: str, who: str) -> None:
    """Removes a part, or moves it up one place."""
    fields = document(study)
    holder, key = locate(fields, path)
    if len(path) < 2 or key == NEW or not isinstance(holder, list | dict):
        raise InputError("That part of the study can't be moved or removed.")
    if action == "remove":
        del holder[key]
    elif isinstance(holder, list) and key > 0:
        holder[key - 1], holder[key] = holder[key], holder[key - 1]
    commit(study, fields, who)


def staying(entry: Fields, swapped: int, pins: list[int]) -> int | None:
    """The entry's item, unless it is swapped out or stood, unpinned, beside the one that is."""
    item: int = entry["item"]
    released = entry.get("near") == swapped and item not in pins
    return None if item == swapped or released else item


def steer(study: Study, position: int, action: str, item: int | None, who: str) -> None:
    """Pins, unpins or swaps an item; without one, unpins all or draws the unpinned again."""
    spec, fields = studies.draft_of(study), document(study)
    if not (
        0 <= position < len(spec.blocks) and isinstance(block := spec.blocks[position], ItemBlock)
    ):
        raise InputError(f"Block {position + 1} has no items.")
    part = fields["blocks"][position]
    pins = {
        key: getattr(block, key) for key in ["pin_context", "pin_questions"] if hasattr(block, key)
    }
    if action not in ("redraw", "unpin") and item is None:
        raise InputError("Name the item.")
    if action == "redraw":
        part["seed"] = block.seed + 1
    elif item is None:
        part |= {key: [] for key in pins}
    elif action in ("pin_context", "pin_questions", "unpin") and action in {*pins, "unpin"}:
        part |= {
            key: [i for i in ids if i != item] + [item] * (key == action)
            for key, ids in pins.items()
        }
    elif action == "swap":
        drawn = domain.design.draw(study.project, spec)[position]
        questions: list[Fields] = sum(drawn["sets"], [])
        if item not in [
            entry["item"] for entry in all_context(drawn) + questions + drawn.get("practice", [])
        ]:
            raise InputError(f"Block {position + 1} doesn't use item {item}.")
        used = {"pin_context": drawn.get("context", []), "pin_questions": questions}
        part |= {key: [staying(entry, item, block.pins) for entry in used[key]] for key in pins}
        part["avoid"] = [*block.avoid, item]
    else:
        raise InputError(f"Block {position + 1} can't do {action!r}.")
    if action != "unpin":  # a change that leaves the block unfillable is refused, not saved
        domain.design.draw(study.project, validated(StudyFile, fields))
    commit(study, fields, who)
