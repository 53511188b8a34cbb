"""What the Design page says of a draft."""

from dataclasses import dataclass
from typing import Any

from django.utils.text import Truncator

from analysis.layout import Layout
from analysis.plan import Outcome, Side
from explainers.items.reading import ADVICE_NAMES
from surveys.domain.design import editing
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import Block, ItemBlock
from surveys.tasktypes.base.table_block import TableBlock
from surveys.views.workbench.column_forms import is_among
from surveys.views.workbench.forms import label_of, steps_in_words

LONGEST_VALUE = 60  # characters


@dataclass(frozen=True)
class Listed:
    path: str
    text: str


@dataclass(frozen=True)
class Variation:
    """An entry of a block's `for`."""

    path: str
    name: str
    changed: list[str]
    block: Block


@dataclass(frozen=True)
class ListedBlock:
    path: str
    block: Block
    notes: list[str]
    variations: list[Variation]


def allocation(spec: StudyFile) -> str:
    layout = spec.layout
    order = "one after another, in an order that varies between participants"
    if spec.variants and layout.within:
        return f"Each participant gets every variant, {order}."
    if spec.variants:
        return "Each participant gets one variant."
    between = [factor for factor in layout.factors if factor not in layout.within]
    gets = [f"one level of {factor}" for factor in between]
    gets += [f"every level of {factor}" for factor in layout.within]
    sentence = f"Each participant gets {' and '.join(gets)}."
    count = len(layout.variants) // len(layout.arms)
    if not layout.within:
        return f"{sentence} That is one of the {len(layout.variants)} variants."
    return f"{sentence} That is {count} of the {len(layout.variants)} variants, {order}."


def notes_on(block: Block, layout: Layout) -> list[str]:
    notes = []
    if block.only:
        notes.append(f"Only for {', '.join(block.only)}.")
    if layout.within and not block.in_each_level:
        notes.append("Shown once.")
    elif layout.within and isinstance(block, ItemBlock):
        notes.append("Its questions are divided among a participant's variants.")
    elif layout.within:
        notes.append("Shown with each such variant." if block.only else "Shown with each variant.")
    if isinstance(block, ItemBlock) and block.repeats:
        notes.append(
            f"Repeats {block.repeats}, on {'matched' if block.matched else 'the same'} items."
        )
    if isinstance(block, ItemBlock) and not block.explained:
        notes.append("It shows no explanations.")
    if block.wording:
        notes.append(f"It has its own wording for {', '.join(block.wording)}.")
    return notes


def without_methods(spec: StudyFile) -> str:
    """What a variant that lists nothing shows."""
    if spec.only_judges:
        return "the outputs"
    advising = [
        block for block in spec.blocks if isinstance(block, TableBlock) and not block.about_an_ai
    ]
    if not advising:
        return "no explanation"
    for block in advising:
        if any(is_among(name, [block.advice, *ADVICE_NAMES]) for name in block.show):
            return "only what everyone sees"
    return "no advice from the AI"


def change_text(name: str, value: Any, schema: dict[str, Any]) -> str:
    label = label_of(name, schema)
    match value:
        case bool():
            return f"{label}: {'yes' if value else 'no'}"
        case None | "" | []:
            return f"{label}: none"
        case str() if "enum" in schema:
            return f"{label}: {steps_in_words([value]).lower()}"
        case list() if "enum" in schema["items"]:
            return f"{label}: {steps_in_words(value).lower()}"
        case str():
            return f"{label}: “{Truncator(value).chars(LONGEST_VALUE)}”"
        case int() | float():
            return f"{label}: {value:g}"
    return f"{label}: its own"


def variation(path: str, name: str, block: Block, entry: dict[str, Any]) -> Variation:
    adjusted = block.adjusted(entry)
    schemas = type(block).model_json_schema()["properties"]
    changed = [change_text(field, getattr(adjusted, field), schemas[field]) for field in entry]
    return Variation(path, name, changed, adjusted)


def listed_block(block: Block, layout: Layout) -> ListedBlock:
    path = f"blocks.{block.id}"
    variations = [
        variation(f"{path}.for.{editing.step_for(name)}", name, block, entry)
        for name, entry in sorted(block.for_.items())
    ]
    return ListedBlock(path, block, notes_on(block, layout), variations)


def outcome_text(outcome: Outcome) -> str:
    text = outcome.measure
    if outcome.block:
        text += f" in {outcome.block}"
    if outcome.baseline:
        text += f", adjusted for {outcome.baseline}"
    if outcome.smallest_effect:
        text += f"; the smallest effect that matters is {outcome.smallest_effect:g}"
    return text


def outcomes(spec: StudyFile) -> list[Listed]:
    return [
        Listed(f"plan.outcomes.{editing.step_to(entry)}", outcome_text(Outcome(**entry)))
        for entry in editing.outcome_entries(spec)
    ]


def side_text(side: Side) -> str:
    return side if isinstance(side, str) else f"the mean of {', '.join(side)}"


def contrasts(spec: StudyFile) -> list[Listed]:
    return [
        Listed(
            f"plan.contrasts.{editing.step_to([first, second])}",
            f"{side_text(second)} against {side_text(first)}",
        )
        for first, second in spec.plan.contrasts
    ]
