"""Which of a survey's blocks measure what, and in which variants. Blocks go by their position."""

from dataclasses import dataclass

from analysis.layout import Layout
from analysis.plan import Outcome
from analysis.tables.design import between_only, restricted
from surveys.domain.taking.survey import Survey
from surveys.studyfile.tailoring import audiences
from surveys.tasktypes.base.frozen import FrozenItems

IN_EVERY_TRIAL = ["correct", "seconds"]


@dataclass(frozen=True)
class Measuring:
    survey: Survey

    @property
    def positions(self) -> dict[str, int]:
        return {block.name: position for position, block in enumerate(self.survey.blocks)}

    def has_items(self, position: int) -> bool:
        return isinstance(self.survey.blocks[position], FrozenItems)

    def built_in(self, position: int) -> list[str]:
        """The measures of its task type."""
        measures = IN_EVERY_TRIAL + self.survey.blocks[position].measures
        return measures if self.has_items(position) else []

    def measures(self, position: int) -> list[str]:
        found = self.built_in(position)
        for showing, *_ in self.survey.showings[position].values():
            settings = showing.block.settings
            scales = settings.scored_scales(showing.block.name, showing.words)
            found += [*settings.ratings(), *(scale.name for scale in scales)]
        return list(dict.fromkeys(found))

    def blocks(self, outcome: Outcome) -> list[int]:
        """A task's own measure beats a question of that name, and the levels beat the rest."""
        found = [
            position
            for name, position in self.positions.items()
            if outcome.block in (None, name)
            and name != outcome.baseline
            and outcome.measure in self.measures(position)
        ]
        found = [i for i in found if outcome.measure in self.built_in(i)] or found
        return [position for position in found if self.survey.rotates(position)] or found

    def variants(self, position: int) -> set[str]:
        """Those whose participants get the block."""
        behind = audiences(self.survey.spec.blocks[position], self.survey.spec.layout)
        return {variant for name in self.survey.showings[position] for variant in behind[name]}

    def yielding(self, position: int, measure: str) -> set[str]:
        """Those of its variants in which the measure exists: a first answer needs a second."""
        spec = self.survey.spec
        if measure not in self.survey.blocks[position].measures:
            return self.variants(position)
        behind = audiences(spec.blocks[position], spec.layout)
        found = set()
        for name, (showing, *_) in self.survey.showings[position].items():
            if measure in showing.block.measured(spec.shown_in(showing.block.settings, name)):
                found.update(behind[name])
        return found

    def reached(self, outcome: Outcome) -> list[str]:
        """The variants that have the outcome."""
        found = set().union(*(self.yielding(i, outcome.measure) for i in self.blocks(outcome)))
        return [variant for variant in self.survey.spec.layout.variants if variant in found]

    def is_asked_once(self, outcome: Outcome) -> bool:
        """Whether, within subjects, it is measured outside the levels."""
        in_levels = any(map(self.survey.rotates, self.blocks(outcome)))
        return bool(self.survey.spec.within) and not in_levels

    def compared(self, outcome: Outcome) -> Layout:
        """The part of the study's layout that can be compared on the outcome."""
        whole = self.survey.spec.layout
        layout = restricted(whole, self.reached(outcome) or whole.variants)
        return between_only(layout) if self.is_asked_once(outcome) else layout

    def is_questionnaires(self, name: str) -> bool:
        """Whether only questionnaires measure it."""
        blocks = [i for i in self.positions.values() if name in self.measures(i)]
        return bool(blocks) and not any(map(self.has_items, blocks))
