"""New studies from the templates that task types offer."""

from explainers.bundle.manifest import Capability
from explainers.common.errors import InputError, validated
from surveys.domain.design import studies
from surveys.models import StoredBundle, Study
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.registry import TASK_TYPES

TASK_OF = {name: task for task in TASK_TYPES.values() for name in task.templates}
QUESTIONS = {name: task.templates[name].question for name, task in TASK_OF.items()}
NEEDED = {
    None: "a model's predictions",
    "uncertainty": "a bundle from explain",
    "concepts": "a concept model",
}


def suited_to(bundle: StoredBundle) -> list[str]:
    """None suits a plain table, whose study starts from its columns."""
    if bundle.is_table:
        return []
    return [
        name
        for name, task in TASK_OF.items()
        if has(bundle, task.needs)
        and len(methods_for(bundle, task.needs)) >= task.templates[name].fewest_methods
    ]


def has(bundle: StoredBundle, needed: Capability | None) -> bool:
    """A template whose task needs no capability still shows the model's predictions."""
    return needed in bundle.capabilities if needed else "prediction" in bundle.aid_names


def methods_for(bundle: StoredBundle, needed: Capability | None) -> list[str]:
    """Only the task that needs a concept model can show its methods."""
    if "concepts" in bundle.capabilities and not needed:
        return []
    if bundle.capabilities:
        return list(bundle.methods)
    return [name for name in bundle.aid_names if name not in ("prediction", "confidence")]


def create(template: str, bundle: StoredBundle, slug: str, title: str, who: str) -> Study:
    task = TASK_OF[template]
    if bundle.is_table:
        raise InputError("A study of a plain table starts from the page of its columns.")
    if template not in suited_to(bundle):
        fewest = task.templates[template].fewest_methods
        more = f", and {fewest} or more kinds of explanation" if fewest else ""
        raise InputError(f"That template needs {NEEDED[task.needs]}{more}.")
    outline = task.templates[template].outline(bundle.kinds, methods_for(bundle, task.needs))
    fields: dict[str, object] = {
        "slug": slug,
        "title": title,
        "variants": outline.variants,
        "blocks": [outline.block | {"bundle": bundle.reference}],
    }
    if outline.within:
        fields["within"] = True
    return studies.create(bundle.project, validated(StudyFile, fields), who)
