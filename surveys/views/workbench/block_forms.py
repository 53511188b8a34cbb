"""The forms for a block, and for the parts inside it."""

from itertools import takewhile

from django import forms
from django.http import QueryDict

from surveys.display.wording import Wording
from surveys.domain.design import drafts, editing
from surveys.domain.design.editing import Document, NoSuchPartError
from surveys.domain.design.level_names import names_of
from surveys.models import Study
from surveys.studyfile.identity import BOOKKEEPING
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import Block, BundleBlock, ItemBlock
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.base.query_lists import by_stored_name
from surveys.tasktypes.questionnaire.scales import RatingScale
from surveys.tasktypes.registry import TASK_TYPES, task_of
from surveys.views.workbench.forms import ChangesForm, Group, PartForm, SchemaForm, one_of, ticks
from surveys.views.workbench.parts import BLOCK_PAGES, Part
from surveys.views.workbench.query_forms import QueryForm, scale_form

GROUPS = [  # any other field comes first
    Group(
        "What the AI shows", ["stages", "reveal", "wait_seconds", "advice_above", "alternatives"]
    ),
    Group("Answering", ["confidence", "time_limit", "bonus", "feedback"]),
    Group(
        "Columns",
        ["item", "system", "output", "systems", "truth", "advice", "judge", "show", "options"],
        is_rare=True,
    ),
    Group("Name and introduction", ["name", "title", "intro"], is_rare=True),
    Group("Tolerance and limits", ["tolerance", "min", "max"], is_rare=True),
    Group(
        "Choice and order of items",
        [
            "prompts",
            "pairs",
            "against",
            "order",
            "seed",
            "balanced",
            "pin_context",
            "pin_questions",
            "avoid",
        ],
        is_rare=True,
    ),
    Group("Who gets it", ["only", "each_level"], is_rare=True),
    Group("Before and after", ["explained", "repeats", "matched"], is_rare=True),
    Group("Pace", ["least_seconds", "too_soon"], is_rare=True),
]


class BlockForm(SchemaForm):
    """A block that repeats another has no settings of its own for choosing items."""

    def __init__(self, study: Study, part: Part, data: QueryDict | None) -> None:
        if task_of(part.fields) not in TASK_TYPES:
            raise NoSuchPartError
        spec = drafts.draft_of(study)
        schema = TASK_TYPES[task_of(part.fields)].block
        self.shared = schema.shared_fields() if issubclass(schema, ItemBlock) else set()
        omitted = ["task", *BOOKKEEPING, *BLOCK_PAGES, *schema.subparts, "columns"]
        if part.fields.get("repeats"):
            omitted += self.shared
        if not spec.layout.within:
            omitted.append("each_level")
        super().__init__(schema, part.fields, data, omitted)
        self.fields["only"] = ticks(
            names_of(spec.layout),
            part.fields.get("only", []),
            label="Only for",
            help_text="With nothing ticked, everyone gets it.",
        )
        if issubclass(schema, BundleBlock):
            references = [
                bundle.reference
                for bundle in study.project.bundles.defer("columns")
                if schema.takes_tables or not bundle.is_table
            ]
            choices = [(name, name) for name in references]
            self.fields[schema.bundle_field()] = forms.ChoiceField(choices=choices)
        if issubclass(schema, ItemBlock):
            self.fields["repeats"] = one_of(
                repeatable(spec, part),
                part.fields.get("repeats"),
                blank="No block",
                help_text="An earlier block of the same task that has a name. This one gets its "
                "items, and its settings for choosing them replace those here.",
            )
        self.gather(groups_for(schema))

    def entered(self) -> Document:
        part = super().entered()
        if not part.get("repeats"):
            return part
        return {key: value for key, value in part.items() if key not in self.shared}


def groups_for(schema: type[Block]) -> list[Group]:
    """A block without items is mostly its texts, so those stay in view."""
    if issubclass(schema, BundleBlock):
        return GROUPS
    return [group for group in GROUPS if "intro" not in group.names]


def repeatable(spec: StudyFile, part: Part) -> list[str]:
    earlier = takewhile(lambda block: str(block.id) != part.path[-1], spec.blocks)
    return [block.name for block in earlier if block.name and block.task == task_of(part.fields)]


def inner_form(spec: StudyFile, part: Part, data: QueryDict | None) -> PartForm:
    block = editing.block_at(spec, part.path[:2])
    match part.path[2:]:
        case ["wording"]:
            return ChangesForm(Wording, spec.wording.model_dump(), part.fields, data)
        case ["for", _]:
            return variation_form(spec, block, part, data)
        case ["for", step, "wording"] if editing.name_in(step) in block.for_:
            inherited = spec.wording.model_dump() | block.wording
            return ChangesForm(Wording, inherited, part.fields, data)
        case [_, _] | ["for", _, _, _]:
            return subpart_form(editing.block_at(spec, part.path[:-2]), part, data)
    raise NoSuchPartError


def variation_form(spec: StudyFile, block: Block, part: Part, data: QueryDict | None) -> PartForm:
    inherited = block.model_dump(mode="json")
    offered = block.adjustable() - {*BLOCK_PAGES, *block.subparts}
    form = ChangesForm(type(block), inherited, part.fields, data, inherited.keys() - offered)
    free = [name for name in names_of(spec.layout) if name not in block.for_]
    name = one_of(free, part.fields.get("name"), "Choose one", label="For")
    name.help_text = "Below, change only what should differ from the block's own settings."
    name.required = True
    form.gather(groups_for(type(block)))
    form.add_first("name", name)
    return form


def subpart_form(block: Block, part: Part, data: QueryDict | None) -> PartForm:
    list_name, name = part.path[-2:]
    if list_name not in block.subparts:
        raise NoSuchPartError
    schema = block.subparts[list_name]
    if schema is RatingScale:
        return scale_form(part.fields, data, block.ratings())
    if schema is Query:
        before = takewhile(lambda query: query.name != name, getattr(block, list_name))
        earlier = by_stored_name([query for query in before if query.type != "text"])
        return QueryForm(
            part.fields, data, list(earlier), checks=not isinstance(block, BundleBlock)
        )
    return SchemaForm(schema, part.fields, data)
