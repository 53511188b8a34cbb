"""The design check's look at a study's size: its power for the primary outcome."""

from dataclasses import dataclass
from typing import Any

from analysis.assumptions import LARGEST_SIZE, Assumptions, design_for
from analysis.inference import contrasts
from analysis.layout import Layout
from analysis.plan import Outcome
from analysis.planning.curves import WANTED
from analysis.planning.simulated_power import power
from surveys.domain.design.measuring import Measuring
from surveys.domain.taking.survey import Survey
from surveys.tasktypes.base.designer import Inspection
from surveys.tasktypes.base.frozen import FrozenBlock, FrozenItems

MOST_SIMULATED_QUESTIONS = 200
FEWEST_DEFINED = 8
RATING_EFFECT = 0.4  # in standard deviations


@dataclass(frozen=True)
class PlannedPower:
    power: float
    assumptions: Assumptions

    def to_dict(self) -> dict[str, Any]:
        return {"power": self.power, "assumptions": self.assumptions.model_dump(exclude_none=True)}


@dataclass(frozen=True)
class Primary:
    """The primary outcome, as far as its power depends on it."""

    outcome: Outcome
    layout: Layout  # of what can be compared on it
    share: float  # of the participants, who get it
    asked: int  # questions; none for a rating
    questions: int  # of those, on which it is defined
    tests: int

    @classmethod
    def of(cls, survey: Survey) -> "Primary":
        spec = survey.spec
        outcome = spec.outcomes[0]
        measuring = Measuring(survey)
        blocks = [survey.blocks[position] for position in measuring.blocks(outcome)]
        layout = measuring.compared(outcome)
        questions = sum(defined_on(block, outcome) for block in blocks)
        tests = len(contrasts.possible(layout, spec.plan.contrasts)) if blocks else 0
        asked = sum(block.settings.questions for block in blocks if isinstance(block, FrozenItems))
        share = len(layout.arms) / len(spec.layout.arms)
        return cls(outcome, layout, share, asked, questions, tests)

    @property
    def factor(self) -> str:
        """The first that has something to compare."""
        return next(name for name, levels in self.layout.factors.items() if len(levels) > 1)

    def assumptions(self, people: int, **design: object) -> Assumptions:
        fields = {"participants": min(people, LARGEST_SIZE), "tests": self.tests}
        if not self.questions:
            return Assumptions.model_validate(fields | design | {"rating_effect": RATING_EFFECT})
        questions = min(self.questions, MOST_SIMULATED_QUESTIONS)
        return Assumptions.model_validate(fields | design | {"questions": questions})


def defined_on(block: FrozenBlock, outcome: Outcome) -> int:
    """How many of its questions yield the outcome: over-reliance needs the AI to be wrong."""
    if not isinstance(block, FrozenItems):
        return 0
    share = block.shown_as(block.settings, 0).share_with(outcome.measure)
    return max(1, round(block.settings.questions * share))


def inspect_power(survey: Survey, inspection: Inspection) -> PlannedPower | None:
    primary = Primary.of(survey)
    if primary.questions == 1 or not (primary.tests or primary.outcome.baseline):
        inspection.say("warning", "Nothing can be compared without two variants and two questions.")
        return None
    if primary.questions < min(FEWEST_DEFINED, primary.asked):
        inspection.say(
            "warning",
            f"The primary outcome, {primary.outcome.measure}, rests on about {primary.questions} "
            f"of {primary.asked} questions, which can show only a huge effect. Ask more, or more "
            "of those on which it is defined.",
        )
    places = [cohort.places or 0 for cohort in survey.spec.cohorts.values()]
    if not all(places):
        inspection.say(
            "warning",
            "No size is planned. Give each cohort its places; until then, p-values wait for you "
            "to close the study.",
        )
        return None
    total = round(sum(places) * primary.share)
    if total // len(primary.layout.arms) < 2:
        inspection.say("warning", "Nothing can be tested with under two participants a variant.")
        return None
    if len(primary.layout.variants) == 1:
        inspection.say("warning", "With one variant, a change from before may be practice alone.")
        return None
    planned = main_effect_power(survey, primary, total, inspection)
    interaction_power(primary, total, inspection)
    return planned


def main_effect_power(
    survey: Survey, primary: Primary, total: int, inspection: Inspection
) -> PlannedPower:
    levels = len(primary.layout.factors[primary.factor])
    is_within = primary.factor in primary.layout.within
    people = total if is_within else total // levels
    design = design_for(is_within, has_baseline=bool(primary.outcome.baseline))
    assumed = primary.assumptions(people, design=design, variants=levels)
    chance = power(assumed, min(people, LARGEST_SIZE), assumed.questions)
    is_capped = people > LARGEST_SIZE or primary.questions > assumed.questions
    understated = is_capped or survey.spec.question_sets > 1
    who = assumed.who
    if len(primary.layout.factors) > 1:
        who = f"participants at each level of {primary.factor}"
    inspection.say(
        "note" if chance >= WANTED else "warning",
        f"With {people} {who}, the chance of detecting {effect_text(assumed)} is "
        f"{'at least' if understated else 'about'} {chance:.0%} "
        "(simulated, with the planning page's default assumptions).",
    )
    return PlannedPower(chance, assumed)


def interaction_power(primary: Primary, total: int, inspection: Inspection) -> None:
    """Of a 2 x 2 design with a factor between subjects."""
    layout = primary.layout
    if [len(levels) for levels in layout.factors.values()] != [2, 2] or len(layout.arms) == 1:
        return
    people = total // len(layout.arms)
    design = "mixed" if layout.within else "factorial"
    assumed = primary.assumptions(people, design=design, interaction=True)
    chance = power(assumed, min(people, LARGEST_SIZE), assumed.questions)
    inspection.say(
        "note",
        f"If that effect is there at only one level of the other factor, the chance of detecting "
        f"the interaction is {'at least' if people > LARGEST_SIZE else 'about'} {chance:.0%}.",
    )


def effect_text(assumed: Assumptions) -> str:
    if assumed.is_rating:
        return f"a difference of {assumed.rating_effect} standard deviations in the primary outcome"
    return f"a rise in accuracy from {assumed.baseline:.0%} to {assumed.treated:.0%}"
