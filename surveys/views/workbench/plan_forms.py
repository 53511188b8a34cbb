"""The forms for the analysis plan, and for its outcomes and contrasts."""

from django.http import QueryDict

from analysis.plan import COHORT, Outcome, Plan
from surveys.display.wording import Wording
from surveys.domain.design.level_names import names_of
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import Block, ItemBlock
from surveys.views.workbench.forms import PartForm, SchemaForm, Suggesting, one_of, ticks
from surveys.views.workbench.parts import PLAN_LISTS, Part

TRIAL_MEASURES = ["correct", "error", "confidence", "seconds"]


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


def outcome_form(spec: StudyFile, part: Part, data: QueryDict | None) -> PartForm:
    measures = TRIAL_MEASURES + [name for block in variations(spec) for name in scores(block)]
    named = [block.name for block in spec.blocks if block.name]
    form = SchemaForm(Outcome, part.fields, data)
    measures += [name for block in spec.blocks for name in block.derived]
    form.fields["measure"].widget = Suggesting(measures)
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
