"""The design check: what can be known about a study before anyone is paid."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import Any

from analysis.formats import Section
from explainers.common.errors import InputError, listing
from surveys.domain.design import drawing
from surveys.domain.design.drawing import Design
from surveys.domain.design.plan_check import PlanCheck, rescored
from surveys.domain.design.power_check import PlannedPower, inspect_power
from surveys.domain.taking.handing import pools_of
from surveys.domain.taking.places import would_extend
from surveys.domain.taking.survey import Survey, opened_surveys, survey_of
from surveys.models import Project, Study
from surveys.studyfile import repeating, tailoring
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import Block
from surveys.tasktypes.base.designer import Finding, Inspection
from surveys.tasktypes.base.frozen import FrozenBlock, FrozenItems
from surveys.tasktypes.base.shared_out import FrozenSharedOut
from surveys.tasktypes.designers import DESIGNERS, designer_of

LEVELS = ["error", "warning", "note"]
EXTENDING = (
    "The study has reached its planned size and had its final test. If you open it with more "
    "places, its report loses its p-values for good. To keep them, run a copy instead."
)


@dataclass(frozen=True)
class Checked:
    design: Design
    findings: list[Finding]
    tables: dict[str, list[dict[str, Any]]]  # the task types' own
    planned: PlannedPower | None = None

    @property
    def errors(self) -> list[str]:
        return [finding.text for finding in self.findings if finding.level == "error"]

    def to_dict(self) -> dict[str, Any]:
        findings = sorted(self.findings, key=lambda finding: LEVELS.index(finding.level))
        result = {
            "can_open": not self.errors,
            "findings": [asdict(finding) for finding in findings],
            "minutes": None if self.design.errors else self.design.survey().minutes,
            "power": self.planned.to_dict() if self.planned else None,
        }
        for designer in DESIGNERS.values():
            result |= designer.blank_check
        return result | self.tables

    def sections(self) -> list[Section]:
        """The task types' tables, as text. Task types may share theirs."""
        result = self.to_dict()
        tabulators = dict.fromkeys(designer.check_sections for designer in DESIGNERS.values())
        return [section for tabulate in tabulators for section in tabulate(result)]


def of_draft(study: Study) -> Checked:
    spec = drawing.of_draft(study).spec
    checked = check(study.project, spec)
    findings = list(checked.findings)
    if study.current_id and not checked.design.errors:
        findings += rescored(checked.design.survey(), list(opened_surveys(study).values()))
        findings += restarted(study, checked.design.survey())
    if not checked.design.errors and would_extend(study, checked.design.survey()):
        findings.append(Finding("warning", EXTENDING))
    return replace(checked, findings=findings)


def restarted(study: Study, survey: Survey) -> list[Finding]:
    """Work is shared out by its place in a list, so another list begins anew."""
    live = pools_of(study.pk, survey_of(str(study.current_id)))
    begun = {pool.block.settings.id: pool.block.pool for pool in live if pool.judged.exists()}
    return [
        Finding(
            "warning",
            f"{block.name}: its {block.noun}, their order or its criteria have changed, so all "
            "are handed out anew. The judgements so far still count in the report.",
        )
        for block in survey.blocks
        if isinstance(block, FrozenSharedOut)
        and begun.get(block.settings.id, block.pool) != block.pool
    ]


def check(project: Project, spec: StudyFile) -> Checked:
    settled = drawing.draw(project, spec).spec
    return inspected(project, json.dumps(settled.written()))


@lru_cache(maxsize=8)
def inspected(project: Project, written: str) -> Checked:
    design = drawing.drawn(project, written)
    spec = design.spec
    inspection = Inspection(drawing.setting_of(project, spec))
    for error in design.errors.values():
        inspection.say("error", error)
    blocks = list(design.blocks.values())
    for position in design.blocks:
        inspect_block(design, position, inspection)
    if design.errors:
        return Checked(design, inspection.findings, inspection.tables)
    inspect_texts_and_variants(spec, inspection)
    inspect_repeats(spec, inspection)
    inspect_methods(spec, blocks, inspection)
    survey = design.survey()
    inspect_balance(survey, inspection)
    on_plan = list(PlanCheck(survey).findings())
    inspection.findings += on_plan
    is_sound = all(finding.level != "error" for finding in on_plan)
    planned = inspect_power(survey, inspection) if is_sound and not spec.only_judges else None
    return Checked(design, inspection.findings, inspection.tables, planned)


def inspect_block(design: Design, position: int, inspection: Inspection) -> None:
    """Each draw is judged once, with all that any block shows beside its items."""
    spec = design.spec
    frozen = design.blocks[position]
    draws: Sequence[FrozenBlock] = [frozen]
    if isinstance(frozen, FrozenItems):
        draws = named_draws(design, position)
        variants: dict[str, list[str]] = {}
        for block in repeating.family(spec.blocks, position).values():
            for variant, methods in methods_in(spec, block).items():
                variants[variant] = methods or variants.get(variant, [])
        inspection = replace(inspection, study=replace(inspection.study, variants=variants))
    for draw in draws:
        try:
            designer_of(draw.settings).inspect(draw, inspection)
        except InputError as error:
            inspection.say("error", f"{draw.name}: {error}")


def named_draws(design: Design, position: int) -> list[FrozenItems]:
    """Those that a block made itself, with the names that they have in the check."""
    family = repeating.family(design.spec.blocks, position)
    name = " and ".join(design.blocks[member].name for member in family if member in design.blocks)
    draws = [(member, draw) for member in family for draw in design.parts.get(member, [])]
    return [
        draw.model_copy(update={"name": f"{name}, part {number}" if len(draws) > 1 else name})
        for number, (member, draw) in enumerate(draws, 1)
        if member == position
    ]


def methods_in(spec: StudyFile, block: Block) -> dict[str, list[str]]:
    """By the variants or arms that get the block."""
    return {name: spec.shown_in(block, name) for name in tailoring.entries(block, spec.layout)}


def inspect_texts_and_variants(spec: StudyFile, inspection: Inspection) -> None:
    if spec.consent == spec.usual_texts["consent"]:
        inspection.say(
            "warning", "The consent text is the default one, which names no researcher or contact."
        )
    changes = [tailoring.changes_by_variant(block, spec.layout) for block in spec.blocks]
    by_look: dict[str, list[str]] = {}
    for variant, methods in spec.shown.items():
        look = [sorted(set(methods)), *(block.get(variant) for block in changes)]
        by_look.setdefault(json.dumps(look, sort_keys=True), []).append(variant)
    for alike in by_look.values():
        if len(alike) > 1:
            inspection.say("warning", f"The variants {listing(alike)} show exactly the same.")


def inspect_repeats(spec: StudyFile, inspection: Inspection) -> None:
    for position, earlier in repeating.originals(spec.blocks).items():
        is_told = any(block.tells_answers for block in spec.blocks[earlier].variations())
        if is_told and repeating.sources(spec.blocks, position) == [earlier]:
            inspection.say(
                "warning",
                f"blocks.{position + 1}: it asks again what block {earlier + 1} told the answers "
                "to, so it measures memory. Give it `matched: true`.",
            )


def inspect_methods(spec: StudyFile, blocks: list[FrozenBlock], inspection: Inspection) -> None:
    """A method must suit some block that shows it, and then every other one of that task too."""
    field = "factors" if spec.factors else "variants"
    shown = [
        (block, set(chain.from_iterable(methods_in(spec, block.settings).values())))
        for block in blocks
        if isinstance(block, FrozenItems)
    ]
    for method in inspection.study.methods:
        with_items = [block for block, methods in shown if method in methods]
        if not with_items:
            inspection.say("error", f"{field}: no block has items to show {method!r} with.")
        suited = {block.settings.task for block in with_items if method in block.offers}
        for block in with_items:
            expected = block.settings.task in suited or not suited
            if expected and method not in block.offers:
                inspection.say(
                    "error",
                    f"{field}: {block.name} has no method {method!r}, only "
                    f"{listing(block.offers)}.",
                )


def inspect_balance(survey: Survey, inspection: Inspection) -> None:
    if survey.turns == 1:
        return
    spec = survey.spec
    round_size = len(spec.layout.arms) * survey.turns * spec.question_sets
    for name, cohort in spec.cohorts.items():
        if cohort.places and cohort.places % round_size:
            inspection.say(
                "warning",
                f"cohorts.{name}: its {cohort.places} places can't fill every order equally. A "
                f"multiple of {round_size} can.",
            )
