"""How sure the model is of an item, in words."""

from surveys.display.forms import Verdict
from surveys.display.wording import Wording

CERTAINTY = {False: "certain", True: "uncertain"}  # by whether the item is rejected


def certainty_verdict(rejected: bool, changed: bool, words: Wording) -> Verdict:
    if rejected:
        text = words.then_uncertain if changed else words.uncertain
        return Verdict(truth="uncertain", tone="uncertain", text=text)
    text = words.then_certain if changed else words.certain
    return Verdict(truth="certain", tone="certain", text=text)
