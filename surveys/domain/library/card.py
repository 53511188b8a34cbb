"""What a model card is made of."""

from dataclasses import dataclass, field

from analysis.formats import Section
from explainers.common.figures import Draw
from surveys.domain.library.browsing import Described


@dataclass(frozen=True)
class Card:
    sections: list[Section]
    plots: dict[str, Draw]  # by the name that a section gives its figure
    gallery: list[Described] = field(default_factory=list)
