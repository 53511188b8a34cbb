"""The design check's look at the analysis plan: whether the study can give what it names."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from analysis.inference import contrasts
from analysis.plan import COHORT, Outcome
from explainers.common.errors import InputError, listing
from surveys.domain.design.measuring import IN_EVERY_TRIAL, Measuring
from surveys.domain.design.protocol import ranges_of, scales_of
from surveys.domain.taking.survey import Survey
from surveys.studyfile.repeating import originals
from surveys.tasktypes.base.designer import Finding

TOO_LATE = "after variants begin to differ, so they may have changed it, which biases the effects"


@dataclass(frozen=True)
class PlanCheck(Measuring):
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

    def fault_of(self, outcome: Outcome) -> str:
        for name in filter(None, [outcome.block, outcome.baseline]):
            if name not in self.positions:
                return f"there is no block {name!r}, only {listing(self.positions)}"
            if outcome.measure not in (known := self.measures(self.positions[name])):
                return f"{name} doesn't measure {outcome.measure!r}{only(known)}"
        blocks = self.blocks(outcome)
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
        if outcome.baseline and (fault := self.fault_of_baseline(outcome.baseline, blocks)):
            return fault
        is_primary = outcome == self.survey.spec.outcomes[0]
        return self.why_untestable(outcome) if is_primary else ""

    def why_untestable(self, outcome: Outcome) -> str:
        """Empty if some planned contrast can be made on it, or if the study has one variant."""
        spec = self.survey.spec
        blocks = self.blocks(outcome)
        if len(spec.layout.variants) == 1 or not self.contrasts_are_valid:
            return ""
        is_once = self.is_asked_once(outcome)
        compared = self.compared(outcome)
        planned = contrasts.possible(compared, spec.plan.contrasts)
        if not planned and is_once:
            if outcome.baseline and len(compared.variants) == 1:
                return ""  # its change is the effect
            return (
                "it is asked once, so no planned contrast can be made on it; ask it in each level"
            )
        if not planned:
            return "too few variants get it for any planned contrast"
        if is_once or not self.has_items(blocks[0]):
            return ""
        cells = [set(contrast.coefficients) for contrast in planned]
        if any(needed <= self.variants(position) for needed in cells for position in blocks):
            return ""
        return "the variants compared share no block, so they answer different questions"

    @property
    def contrasts_are_valid(self) -> bool:
        spec = self.survey.spec
        pairs = spec.plan.contrasts
        return not pairs or len(contrasts.possible(spec.layout, pairs)) == len(pairs)

    def would_pool(self, blocks: list[int]) -> bool:
        """Whether they hold a before and an after, or one person's several ratings."""
        if all(map(self.has_items, blocks)):
            explains = {self.survey.spec.blocks[position].explains for position in blocks}
            pairs = originals(self.survey.spec.blocks).items()
            return len(explains) > 1 or any({*pair} <= {*blocks} for pair in pairs)
        audiences = Counter(name for position in blocks for name in self.survey.showings[position])
        return any(map(self.has_items, blocks)) or max(audiences.values()) > 1

    def fault_of_baseline(self, name: str, blocks: list[int]) -> str:
        baseline = self.positions[name]
        spec = self.survey.spec
        if baseline > min(blocks):
            return "the baseline must come before the block that it is a baseline for"
        if self.survey.rotates(baseline):
            return "a baseline is taken once, before the levels; give it `each_level: false`"
        if self.has_items(baseline) != self.has_items(blocks[0]):
            return "the baseline must be the same kind of block"
        if any(not self.variants(position) <= self.variants(baseline) for position in blocks):
            return "every variant that gets the outcome must get its baseline"
        is_repeated = all(originals(spec.blocks).get(position) == baseline for position in blocks)
        if len(spec.layout.variants) == 1 and self.has_items(baseline) and not is_repeated:
            return f"a change is tested on the same or matched items; set `repeats` to {name!r}"
        return ""

    def doubt_about(self, outcome: Outcome) -> str:
        if outcome.baseline and self.is_treated(self.positions[outcome.baseline]):
            return f"the baseline is taken {TOO_LATE}"
        return self.why_untestable(outcome) if self.blocks(outcome) else ""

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
    if survey.spec.outcomes != opened[0].spec.outcomes:
        faults.append(
            "blocks: the outcome was frozen when the study opened, and this would change it. Keep "
            "the names of a block and the one that it repeats, and add no `repeats`."
        )
    live_ranges = ranges_of(opened[-1])
    faults += [
        f"plan: people have rated {name!r} on another range, which can't be pooled with this one."
        for name, spans in ranges_of(survey).items()
        if live_ranges.get(name, spans) != spans
    ]
    return [Finding("error", fault) for fault in faults]
