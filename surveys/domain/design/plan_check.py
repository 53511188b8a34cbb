"""The design check's look at the analysis plan: whether the study can give what it names."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from analysis.inference import contrasts
from analysis.plan import COHORT, Outcome
from explainers.common.errors import InputError, listing
from surveys.domain.design.protocol import ranges_of, scales_of
from surveys.domain.taking.survey import Survey
from surveys.studyfile.repeating import originals
from surveys.tasktypes.base.designer import Finding
from surveys.tasktypes.base.frozen import FrozenItems

IN_EVERY_TRIAL = ["correct", "seconds"]
TOO_LATE = "after variants begin to differ, so they may have changed it, which biases the effects"


@dataclass(frozen=True)
class PlanCheck:
    """Blocks go by their position."""

    survey: Survey

    def findings(self) -> Iterator[Finding]:
        plan = self.survey.spec.plan
        for number, outcome in enumerate(self.survey.spec.outcomes, 1):
            field = f"plan.outcomes.{number}" if plan.outcomes else "plan.outcome"
            if fault := self.fault_of(outcome):
                yield Finding("error", f"{field}: {fault}.")
            elif doubt := self.doubt_about(outcome):
                yield Finding("warning", f"{field}: {doubt}.")
        for number, pair in enumerate(plan.contrasts, 1):
            try:
                contrasts.between_sides(self.survey.spec.layout, *pair)
            except InputError as error:
                yield Finding("error", f"plan.contrasts.{number}: {error}.")
        for name in plan.moderators:
            yield from self.on_moderator(name)
        scored = Counter((scale.block, scale.name) for scale in scales_of(self.survey))
        for block, name in (key for key, ways in scored.items() if ways > 1):
            yield Finding("error", f"{block}: the scale {name!r} differs between variants.")
        for name in (name for name, spans in ranges_of(self.survey).items() if len(spans) > 1):
            yield Finding("error", f"plan: {name!r} is rated on different ranges; give it one.")

    def measures(self, position: int) -> list[str]:
        block = self.survey.blocks[position]
        found = IN_EVERY_TRIAL + block.measures if self.has_items(position) else []
        for showing, *_ in self.survey.showings[position].values():
            settings = showing.block.settings
            found += settings.ratings()
            found += [scale.name for scale in settings.scored_scales(block.name, showing.words)]
        return list(dict.fromkeys(found))

    def has_items(self, position: int) -> bool:
        return isinstance(self.survey.blocks[position], FrozenItems)

    @property
    def positions(self) -> dict[str, int]:
        return {block.name: position for position, block in enumerate(self.survey.blocks)}

    def measuring(self, outcome: Outcome) -> list[int]:
        """The outcome's blocks. If some are shown in each level, it is those alone."""
        found = [
            position
            for name, position in self.positions.items()
            if outcome.block in (None, name)
            and name != outcome.baseline
            and outcome.measure in self.measures(position)
        ]
        return [position for position in found if self.survey.rotates(position)] or found

    def fault_of(self, outcome: Outcome) -> str:
        for name in filter(None, [outcome.block, outcome.baseline]):
            if name not in self.positions:
                return f"there is no block {name!r}, only {listing(self.positions)}"
            if outcome.measure not in (known := self.measures(self.positions[name])):
                return f"{name} doesn't measure {outcome.measure!r}{only(known)}"
        blocks = self.measuring(outcome)
        if not blocks:
            known = [name for i in self.positions.values() for name in self.measures(i)]
            is_default = not self.survey.spec.plan.outcomes and outcome.measure in IN_EVERY_TRIAL
            return "" if is_default else f"no block measures {outcome.measure!r}{only(known)}"
        if self.would_pool(blocks):
            names = listing(self.survey.blocks[position].name for position in blocks)
            return (
                f"it would pool {names}; give the outcome one of them as its block, and an "
                "earlier one as its baseline"
            )
        return (
            self.fault_of_baseline(self.positions[outcome.baseline], blocks)
            if outcome.baseline
            else ""
        )

    def would_pool(self, blocks: list[int]) -> bool:
        """Whether they hold a before and an after, or one person's several ratings."""
        if all(map(self.has_items, blocks)):
            explains = {self.survey.spec.blocks[position].explains for position in blocks}
            pairs = originals(self.survey.spec.blocks).items()
            return len(explains) > 1 or any({*pair} <= {*blocks} for pair in pairs)
        audiences = Counter(name for position in blocks for name in self.survey.showings[position])
        return any(map(self.has_items, blocks)) or max(audiences.values()) > 1

    def fault_of_baseline(self, baseline: int, blocks: list[int]) -> str:
        if baseline > min(blocks):
            return "the baseline must come before the block that it is a baseline for"
        if self.survey.rotates(baseline):
            return "a baseline is taken once, before the levels; give it `each_level: false`"
        if self.has_items(baseline) != self.has_items(blocks[0]):
            return "the baseline must be the same kind of block"
        return ""

    def doubt_about(self, outcome: Outcome) -> str:
        layout = self.survey.spec.layout
        blocks = self.measuring(outcome)
        if outcome.baseline and self.is_treated(self.positions[outcome.baseline]):
            return f"the baseline is taken {TOO_LATE}"
        is_once = blocks and not any(map(self.survey.rotates, blocks))
        if is_once and layout.within and len(layout.arms) == 1 and not outcome.baseline:
            return "it is asked once, so no variants can be compared on it; use `each_level: true`"
        return ""

    def is_treated(self, position: int) -> bool:
        """Whether variants differ in this block or in an earlier one."""
        spec = self.survey.spec
        return len(spec.layout.variants) > 1 and any(
            block.only or block.for_ or (self.has_items(i) and block.explains and spec.methods)
            for i, block in enumerate(spec.blocks[: position + 1])
        )

    def on_moderator(self, name: str) -> Iterator[Finding]:
        spec = self.survey.spec
        if name == COHORT:
            if len(spec.cohorts) < 2:
                yield Finding("warning", "plan.moderators: there is only one cohort.")
            return
        asking = [
            position
            for position, block in enumerate(spec.blocks)
            if not self.has_items(position) and name in self.measures(position) + block.categories()
        ]
        if not asking:
            yield Finding(
                "error",
                f"plan.moderators: {name!r} is not cohort, nor a questionnaire's choice, rating "
                "or scale.",
            )
        elif self.is_treated(asking[0]):
            yield Finding("warning", f"plan.moderators: {name!r} is asked {TOO_LATE}.")


def only(known: list[str]) -> str:
    return f", only {listing(dict.fromkeys(known))}" if known else ""


def rescored(survey: Survey, opened: list[Survey]) -> list[Finding]:
    """A scale, or a rating that the plan names, must mean one thing in all versions."""
    earlier = {(scale.block, scale.name): scale for each in opened for scale in scales_of(each)}
    faults = [
        f"{scale.block}: people have answered the scale {scale.name!r} as it was; add the new one "
        "under another name."
        for scale in scales_of(survey)
        if earlier.get((scale.block, scale.name), scale) != scale
    ]
    live_ranges = ranges_of(opened[-1])
    faults += [
        f"plan: people have rated {name!r} on another range, which can't be pooled with this one."
        for name, spans in ranges_of(survey).items()
        if live_ranges.get(name, spans) != spans
    ]
    return [Finding("error", fault) for fault in faults]
