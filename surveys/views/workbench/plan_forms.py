"""The forms for the analysis plan, and for its outcomes and contrasts."""

from django import forms
from django.http import QueryDict

from analysis.plan import COHORT, Outcome, Plan
from surveys.display.wording import Wording
from surveys.domain.design.level_names import names_of
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import Block, ItemBlock
from surveys.views.workbench.forms import PartForm, SchemaForm, one_of, ticks
from surveys.views.workbench.parts import PLAN_LISTS, Part

TRIAL_MEASURES = {
    "correct": "1 if the answer was right.",
    "error": "A number's distance from the right one.",
    "confidence": "The rating that came with the answer.",
    "seconds": "The time for a question.",
}
Choices = list[tuple[str, str]]


def scores(block: Block) -> list[str]:
    """Its scales, and then its single ratings."""
    return [scale.name for scale in block.scored_scales("", Wording())] + block.ratings()


def variations(spec: StudyFile) -> list[Block]:
    return [variation for block in spec.blocks for variation in block.variations()]


def plan_form(spec: StudyFile, part: Part, data: QueryDict | None) -> PartForm:
    offered = [COHORT]
    for block in variations(spec):
        if not isinstance(block, ItemBlock):
            offered += block.categories() + scores(block)
    form = SchemaForm(Plan, part.fields, data, ["outcome", *PLAN_LISTS])
    form.fields["moderators"] = ticks(
        offered,
        part.fields.get("moderators", []),
        help_text="What the effects on the primary outcome may depend on.",
    )
    form.sections["exclude_unfinished"] = "Who is left out"
    return form


def measures(spec: StudyFile, saved: str) -> list[tuple[str, Choices]]:
    """Under headings, each with its meaning. What is saved stays on offer."""
    blocks = variations(spec)
    groups = {
        "Answers": TRIAL_MEASURES,
        "Worked out from answers": {
            name: meaning for block in blocks for name, meaning in block.derived.items()
        },
        "Scales and ratings": {name: "" for block in blocks for name in scores(block)},
        "Also recorded": {
            name: meaning
            for block in blocks
            for name, meaning in block.added_columns().items()
            if name in block.numeric_exports
        },
    }
    if not any(saved in group for group in groups.values()):
        groups["As saved"] = {saved: ""}
    return [
        (heading, [(name, f"{name}: {text}" if text else name) for name, text in group.items()])
        for heading, group in groups.items()
        if group
    ]


def outcome_form(spec: StudyFile, part: Part, data: QueryDict | None) -> PartForm:
    named = [block.name for block in spec.blocks if block.name]
    form = SchemaForm(Outcome, part.fields, data)
    form.fields["measure"].widget = forms.Select(choices=measures(spec, form.initial["measure"]))
    form.fields["measure"].help_text = "A scale or a rating is offered once a block has it."
    form.fields["block"] = one_of(
        named,
        part.fields.get("block"),
        blank="Every block",
        help_text="A block can be chosen once you have given it a name.",
    )
    form.fields["baseline"] = one_of(
        named, part.fields.get("baseline"), "None", help_text=form.fields["baseline"].help_text
    )
    return form


def contrast_form(spec: StudyFile, part: Part, data: QueryDict | None) -> PartForm:
    labels = {"second": "Compare", "first": "Against this baseline"}
    form = PartForm(data, initial=part.fields)
    for side, label in labels.items():
        form.fields[side] = ticks(
            names_of(spec.layout),
            part.fields.get(side, []),
            label=label,
            help_text="Several are averaged.",
        )
        form.fields[side].required = True
    return form
