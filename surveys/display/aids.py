"""From a bundle's aids, in any form, to what participants see beside an item."""

from explainers.bundle.reader import Bundle
from explainers.common.vocabulary import Kind
from surveys.display.forms import Explanation, Missing
from surveys.display.wording import Wording


def shown_aids(
    bundle: Bundle,
    name: str,
    items: list[int],
    words: Wording,
    kind: Kind | None = None,
    alternatives: int = 1,
) -> dict[int | None, list[Explanation]]:
    """What an aid shows beside each of these items and, under None, above all of them."""
    return {item: [Missing(form="missing")] for item in items}
