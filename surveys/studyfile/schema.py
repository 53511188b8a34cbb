"""The top level of a study file. Each kind of block is defined by its task type."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from analysis.layout import MOST_VARIANTS, ONLY_FACTOR, Layout, Levels
from analysis.plan import Outcome, Plan
from explainers.common.errors import listing
from explainers.common.vocabulary import Name
from surveys.display.wording import Wording
from surveys.fields import Line, Markdown, Part
from surveys.studyfile import designs, repeating
from surveys.studyfile.recording import NEEDED_BY, RECORDED, Recorded
from surveys.tasktypes.base.block import Block, BundleBlock, ItemBlock
from surveys.tasktypes.base.money import Money
from surveys.tasktypes.base.shared_out import SharedOutBlock
from surveys.tasktypes.registry import TASK_TYPES, AnyBlock, task_of

Ending = Literal["finished", "no_consent", "screened_out", "failed_check"]
Methods = Annotated[list[Line], BeforeValidator(lambda value: value or []), Field(max_length=10)]
Factor = Annotated[dict[Name, Methods], Field(min_length=1, max_length=MOST_VARIANTS)]

TERMS = """\
Your answers, and how long you take over them, are stored for research and may be published \
without anything that identifies you. Your IP address is not stored. If a recruiting service sent \
you here, the id that it gave you is stored too.

Taking part is voluntary. You can stop at any time, and you can withdraw and have your answers \
deleted with the link at the foot of each page.
"""
CONSENT = f"""\
This study is about how well people can understand an AI. You will look at some examples and \
answer questions about them.

{TERMS}"""
PLAIN_CONSENT = f"""\
This study is about how people make decisions. You will look at some cases and answer questions \
about them.

{TERMS}"""
INSTRUCTIONS = """\
The study has one or more parts. Each part begins by telling you about an AI, and then asks you \
about new cases, one at a time.

You don't need to know anything about AI. If you can't tell, give your best guess. Once you \
continue, an answer can't be changed.
"""
PLAIN_INSTRUCTIONS = """\
The study has one or more parts. Each part begins by telling you what to do, and then asks you \
about cases, one at a time.

If you can't tell, give your best guess. Once you continue, an answer can't be changed.
"""
RATERS = "raters"  # the one variant of a study that needs none
DEBRIEF = "Your answers are saved. You can close this page."


class Cohort(Part):
    places: int | None = Field(
        None, ge=1, le=1_000_000, description="For all variants together. Empty means no limit."
    )
    recruit: Literal["link", "prolific", "panel", "invitation"] = Field(
        "link", description="How people arrive."
    )
    signed: bool = Field(False, description="Prolific only: admit only links that Prolific signed.")
    id_parameter: str = Field(
        "id",
        pattern=r"^[A-Za-z0-9_-]+$",
        max_length=50,
        description="Panels only: the part of the link that holds the id.",
    )
    panel: Name | None = Field(
        None,
        description="Panels only. Cohorts that name the same panel share its ids, so that nobody "
        "joins two of them.",
    )
    return_url: Line | None = Field(
        None, description="Panels only. May hold $id, $code and $outcome."
    )
    codes: dict[Ending, Line] = Field({}, description="Your own completion codes, by ending.")
    shared_devices: bool = Field(
        False, description="As in a lab: a record closes when the next person begins."
    )

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if self.signed and self.recruit != "prolific":
            raise ValueError("only Prolific signs links; set recruit to prolific, or remove signed")
        if self.return_url and not self.return_url.startswith(("https://", "http://")):
            raise ValueError("return_url must begin with https://")
        if len(set(self.codes.values())) < len(self.codes):
            raise ValueError("give each ending its own code")
        return self


class StudyFile(Part):
    slug: Name = Field(description="Participants join at /s/<slug>/.")
    title: Line = Field(description="Participants see it.")
    variants: dict[Name, Methods] = Field(
        {},
        max_length=MOST_VARIANTS,
        description="The explanation methods that each shows. The first is the baseline.",
    )
    factors: dict[Name, Factor] = Field(
        {},
        max_length=4,
        description="Instead of variants: each factor's levels, and the methods that they show. "
        "A variant is one level of each.",
    )
    within: bool | Annotated[list[Name], Field(max_length=4)] = Field(
        False, description="The factors whose every level each participant gets. True means all."
    )
    cohorts: dict[Name, Cohort] = Field({"main": Cohort()}, min_length=1, max_length=50)
    blocks: list[AnyBlock] = Field(min_length=1, max_length=50)
    consent: Markdown = Field(
        CONSENT, min_length=1, description="Use the text that your ethics board approved."
    )
    instructions: Markdown = INSTRUCTIONS
    debrief: Markdown = DEBRIEF
    seed: int = Field(0, ge=0, lt=2**32, description="Decides which items are drawn.")
    question_sets: int = Field(
        1, ge=1, le=20, description="Each participant gets one; all variants share them evenly."
    )
    counterbalance: bool = Field(
        False, description="Vary the order of blocks. Questionnaires keep their places."
    )
    abandon_minutes: int = Field(
        60, ge=1, le=100_000, description="An idle participant's place is freed after this."
    )
    exclude_studies: list[Name] = Field(
        [], description="Slugs of studies whose participants may not join."
    )
    record: list[Recorded] = Field(
        [],
        max_length=4,
        description="What browsers report of each page. The consent page lists it below its text.",
    )
    plan: Plan = Plan()
    wording: Wording = Wording()

    @model_validator(mode="before")
    @classmethod
    def with_defaults_for_raters(cls, fields: Any) -> Any:
        """Where all work is shared out, nothing need vary, and each judgement stands by itself."""
        if not isinstance(fields, dict) or not shares_out_all(fields.get("blocks")):
            return fields
        fields = dict(fields)
        if not fields.get("variants") and not fields.get("factors"):
            fields["variants"] = {RATERS: []}
        if isinstance(plan := fields.get("plan") or {}, dict):
            fields["plan"] = {"exclude_unfinished": False} | plan
        return fields

    @field_validator("record", mode="before")
    @classmethod
    def all_is_a_list(cls, record: Any) -> Any:
        if record is True or record == "all":
            return list(RECORDED)
        return [record] if isinstance(record, str) else record or []

    @model_validator(mode="after")
    def records_what_excludes(self) -> Self:
        for flag in self.plan.exclude_flagged:
            if flag in NEEDED_BY and not set(NEEDED_BY[flag]) & set(self.record):
                needed = NEEDED_BY[flag][0]
                raise ValueError(f"record: the plan excludes for {flag}, which needs {needed} here")
        return self

    @field_validator("blocks")
    @classmethod
    def with_repeated_settings(cls, blocks: list[Block]) -> list[Block]:
        return repeating.resolved(blocks)

    @model_validator(mode="after")
    def runnable(self) -> Self:
        if self.variants and self.factors:
            raise ValueError("variants: give either variants or factors, and not both")
        if not self.variants and not self.factors:
            raise ValueError("variants: is required; add at least one, or give factors")
        designs.require_valid_layout(self.layout)
        designs.require_runnable(self.blocks, self.layout, self.abandon_minutes)
        designs.require_free_names(self.blocks)
        designs.require_one_currency(self.promises)
        return self

    @model_validator(mode="after")
    def with_fitting_texts(self) -> Self:
        usual = self.usual_texts
        vars(self).update({name: usual[name] for name in usual.keys() - self.model_fields_set})
        return self

    @property
    def usual_texts(self) -> dict[str, str]:
        """Someone who is to decide alone mustn't be told of an AI."""
        if all(block.about_an_ai for block in self.blocks):
            return {"consent": CONSENT, "instructions": INSTRUCTIONS}
        return {"consent": PLAIN_CONSENT, "instructions": PLAIN_INSTRUCTIONS}

    @property
    def whole_consent(self) -> str:
        """With all that is recorded, so that nothing is without the participant's knowing."""
        lines = [f"- {dict(self.wording)[f'records_{kind}']}" for kind in self.record]
        recorded = ["", "", self.wording.also_recorded, "", *dict.fromkeys(lines)] if lines else []
        return self.consent + "\n".join(recorded)

    @cached_property
    def shares_out(self) -> bool:
        return any(isinstance(block, SharedOutBlock) for block in self.blocks)

    @property
    def only_judges(self) -> bool:
        """Whether all that it tests is which systems are better."""
        has_items = any(isinstance(block, ItemBlock) for block in self.blocks)
        return self.shares_out and not has_items and not self.plan.outcomes

    def idle_since(self) -> datetime:
        """Whoever has sent nothing since then is taken to have left."""
        return datetime.now(UTC) - timedelta(minutes=self.abandon_minutes)

    @cached_property
    def promises(self) -> list[Money]:
        """Every bonus that anyone is promised."""
        given = [settings for block in self.blocks for settings in block.variations()]
        return [settings.promise for settings in given if settings.promise]

    @model_validator(mode="after")
    def distinct_names(self) -> Self:
        names = Counter(block.name for block in self.blocks if block.name)
        if twice := [name for name, count in names.items() if count > 1]:
            raise ValueError(f"blocks: more than one is called {listing(twice)}; rename one")
        return self

    @model_validator(mode="after")
    def distinct_ids(self) -> Self:
        ids = Counter(block.id for block in self.blocks if block.id)
        if twice := [block_id for block_id, count in ids.items() if count > 1]:
            raise ValueError(
                f"blocks: more than one has the id {twice[0]}; remove the `id` of the new one"
            )
        return self

    @property
    def outcomes(self) -> list[Outcome]:
        """Where the plan lists none, a block that repeats another has that one as its baseline."""
        if self.plan.outcomes:
            return self.plan.outcomes
        fields: dict[str, str | None] = {"measure": self.plan.outcome}
        if pairs := repeating.originals(self.blocks):
            after = min(pairs)
            fields |= {"block": self.blocks[after].name, "baseline": self.blocks[pairs[after]].name}
        return [Outcome.model_validate(fields)]

    @property
    def levels(self) -> dict[str, dict[str, list[str]]]:
        """By factor and level, the methods that it shows."""
        return self.factors or {ONLY_FACTOR: self.variants}

    @cached_property
    def layout(self) -> Layout:
        factors = {factor: list(levels) for factor, levels in self.levels.items()}
        if isinstance(self.within, bool):
            return Layout(factors=factors, within=list(factors) if self.within else [])
        return Layout(factors=factors, within=list(dict.fromkeys(self.within)))

    @cached_property
    def shown(self) -> dict[str, list[str]]:
        """Each variant's methods."""
        return {name: self.methods_of(levels) for name, levels in self.layout.variants.items()}

    @cached_property
    def shown_throughout(self) -> dict[str, list[str]]:
        """Each arm's methods: those of the factors that don't vary within a participant."""
        return {
            arm: self.methods_of(self.layout.between_levels(first))
            for arm, (first, *_) in self.layout.arms.items()
        }

    def shown_in(self, block: Block, audience: str) -> list[str]:
        """The methods that a block shows in the trials of a variant or an arm."""
        if not block.explains:
            return []
        if audience in self.shown:
            return self.shown[audience]
        return self.shown_throughout[audience]

    def methods_of(self, levels: Levels) -> list[str]:
        """A method that several of the levels list is shown once."""
        methods: list[str] = []
        for factor, level in levels.items():
            methods += [method for method in self.levels[factor][level] if method not in methods]
        return methods

    @property
    def methods(self) -> list[str]:
        return sorted({method for methods in self.shown.values() for method in methods})

    def same_panel(self, cohort: str) -> list[str]:
        """The cohorts in which an id means the same person as in this one."""
        panels = {name: other.panel or name for name, other in self.cohorts.items()}
        return [name for name, panel in panels.items() if panel == panels[cohort]]

    def without_codes(self) -> Self:
        return self.stored(without_codes(self.written()))

    def written(self, defaults: bool = False) -> dict[str, Any]:
        """As stored. Mappings whose order counts become pairs: PostgreSQL reorders a mapping."""
        fields = self.model_dump(mode="json", exclude_unset=not defaults)
        if "factors" in fields:
            fields["factors"] = {name: pairs(levels) for name, levels in fields["factors"].items()}
        return fields | {key: pairs(fields[key]) for key in ORDERED if key in fields}

    @classmethod
    def stored(cls, fields: dict[str, Any]) -> Self:
        fields = fields | {key: dict(fields[key]) for key in ORDERED if key in fields}
        if "factors" in fields:
            fields["factors"] = {name: dict(levels) for name, levels in fields["factors"].items()}
        return cls.model_validate(fields)


ORDERED = ("variants", "factors", "cohorts")
PROOFS = ("codes", "return_url")  # with either, anyone can claim to have finished


def shares_out_all(blocks: Any) -> bool:
    """Of blocks that may not be validated yet: whether those with material all share it out."""
    tasks = [task_of(block) for block in blocks] if isinstance(blocks, list) else []
    kinds = [TASK_TYPES[task].block for task in tasks if task in TASK_TYPES]
    with_material = [kind for kind in kinds if issubclass(kind, BundleBlock)]
    return bool(with_material) and all(issubclass(kind, SharedOutBlock) for kind in with_material)


def pairs(mapping: dict[str, Any]) -> list[list[Any]]:
    return [[key, value] for key, value in mapping.items()]


def without_codes(written: dict[str, Any]) -> dict[str, Any]:
    """A stored study file, as analysts and the public may see it."""
    if "cohorts" not in written:
        return written
    cohorts = [
        [name, {key: value for key, value in cohort.items() if key not in PROOFS or not value}]
        for name, cohort in written["cohorts"]
    ]
    return written | {"cohorts": cohorts}
