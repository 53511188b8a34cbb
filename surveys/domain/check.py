"""The design check: what can be known about a study before anyone is paid."""

import json
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

from analysis.plan import LARGEST_SIZE, Assumptions
from analysis.planning.power import WANTED, power
from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError, listing
from surveys.domain import bundles, design
from surveys.domain.places import would_extend
from surveys.domain.survey import Survey
from surveys.models import Project
from surveys.studyfile.schema import CONSENT, StudyFile
from surveys.tasktypes.base import Drawn, ItemBlock

Level = Literal["error", "warning", "note"]
REDRAWS = 30  # other draws on which each block is judged

EXTENDING = (
    "The study has reached its planned size and had its final test. If you open it with more "
    "places, its report loses its p-values for good. To keep them, run a copy instead."
)


@dataclass
class Inspection:
    project: Project
    spec: StudyFile
    design: list[Drawn] = field(default_factory=list)
    findings: list[dict[str, str]] = field(default_factory=list)
    rules: list[dict[str, Any]] = field(default_factory=list)  # how well trivial rules do, by block
    learners: list[dict[str, Any]] = field(default_factory=list)  # simulated, by block and variant
    changes: list[dict[str, str]] = field(default_factory=list)  # features, by block and method
    planned: Assumptions | None = None  # what the figure for power was simulated with
    power: float | None = None

    def bundle(self, reference: str) -> Bundle:
        return bundles.opened(bundles.find(self.project, reference))

    def say(self, level: Level, text: str) -> None:
        finding = {"level": level, "text": text}
        if finding not in self.findings:
            self.findings.append(finding)

    @property
    def errors(self) -> list[str]:
        return [finding["text"] for finding in self.findings if finding["level"] == "error"]

    @cached_property
    def minutes(self) -> int | None:
        return Survey(self.spec, self.design).minutes if self.design else None

    def to_dict(self) -> dict[str, Any]:
        order = ["error", "warning", "note"]
        return {
            "can_open": not self.errors,
            "findings": sorted(self.findings, key=lambda finding: order.index(finding["level"])),
            "rules": self.rules,
            "simulated_learners": self.learners,
            "redraws": REDRAWS,
            "changed_features": self.changes,
            "minutes": self.minutes,
            "power": self.planned
            and {"power": self.power, "assumptions": self.planned.model_dump()},
        }


def check(project: Project, spec: StudyFile) -> Inspection:
    return inspected(project, json.dumps(spec.written()))


@lru_cache(maxsize=16)
def inspected(project: Project, written: str) -> Inspection:
    """A saved draft names its very bundles, so the result depends on nothing else."""
    inspection = Inspection(project, StudyFile.stored(json.loads(written)))
    try:
        inspection.design = design.draw(project, inspection.spec)
        for block, drawn in zip(inspection.spec.blocks, inspection.design, strict=True):
            block.inspect(drawn, inspection)
    except InputError as error:
        inspection.say("error", str(error))
        return inspection
    inspect_whole(inspection)
    return inspection


def inspect_whole(inspection: Inspection) -> None:
    spec = inspection.spec
    if spec.consent == CONSENT:
        inspection.say(
            "warning", "The consent text is the default one, which names no researcher or contact."
        )
    for methods, count in Counter(map(frozenset, spec.variants.values())).items():
        if count > 1:
            alike = [name for name, shown in spec.variants.items() if set(shown) == methods]
            inspection.say("warning", f"The variants {listing(alike)} show exactly the same.")
    inspect_methods(inspection)
    inspect_size(inspection)
    measured = {"correct", "seconds"} | {
        name for drawn in inspection.design for name in drawn.get("measures", [])
    }
    if spec.plan.outcome not in measured:
        inspection.say("error", f"plan.outcome: no block measures {spec.plan.outcome!r}.")
    questions = sum(block.questions for block in spec.blocks if isinstance(block, ItemBlock))
    if questions < 2 or len(spec.variants) < 2:
        inspection.say("warning", "Nothing can be compared without two variants and two questions.")
    else:
        inspect_power(inspection, questions)


def inspect_methods(inspection: Inspection) -> None:
    """A method must suit some block, and then every other block of that task too."""
    pairs = [
        (b.task, d)
        for b, d in zip(inspection.spec.blocks, inspection.design, strict=True)
        if "offers" in d
    ]
    for method in inspection.spec.methods:
        tasks = {task for task, drawn in pairs if method in drawn["offers"]}
        if not pairs:
            inspection.say("error", f"variants: no block has items to show {method!r} with.")
        for task, drawn in pairs:
            if method not in drawn["offers"] and (task in tasks or not tasks):
                inspection.say(
                    "error",
                    f"variants: {drawn['name']} has no method {method!r}, only "
                    f"{listing(drawn['offers'])}.",
                )


def inspect_size(inspection: Inspection) -> None:
    study = inspection.project.studies.filter(slug=inspection.spec.slug).first()
    if study and would_extend(study, inspection.spec):
        inspection.say("warning", EXTENDING)


def inspect_power(inspection: Inspection, questions: int) -> None:
    spec = inspection.spec
    places = [cohort.places or 0 for cohort in spec.cohorts.values()]
    if not all(places):
        inspection.say(
            "warning",
            "No size is planned. Give each cohort its places; until then, p-values wait for you "
            "to close the study.",
        )
        return
    people = sum(places) // len(spec.variants)
    if people < 2:
        inspection.say("warning", "Nothing can be tested with under two participants a variant.")
        return
    participants = min(people, LARGEST_SIZE)
    assumed = Assumptions(
        questions=min(questions, 200), variants=len(spec.variants), participants=participants
    )
    inspection.planned = assumed
    inspection.power = power(assumed, participants, assumed.questions)
    understated = people > participants or questions > assumed.questions or spec.question_sets > 1
    inspection.say(
        "note" if inspection.power >= WANTED else "warning",
        f"With {people} participants a variant, the chance of detecting a rise in accuracy from "
        f"{assumed.baseline:.0%} to {assumed.treated:.0%} is "
        f"{'at least' if understated else 'about'} {inspection.power:.0%} "
        "(simulated, with the planning page's default assumptions).",
    )
