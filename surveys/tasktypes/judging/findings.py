"""What the design check says of a block of judgements."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import coo_array, csgraph

from explainers.common.errors import listing
from surveys.tasktypes.base.designer import Inspection
from surveys.tasktypes.judging.frozen import FrozenJudging
from surveys.tasktypes.judging.material import Prompt

FEWEST_PROMPTS = 20
SHORTEST_NAME = 3  # characters; a system called A is in every text
SPEAKS_OF_ITSELF = r"\b(I['’]m|I am|as|my name is)( an?)?"
NAMES_ITS_MAKER = re.compile(
    r"\b(I['’]m|I am|I was|As an?)\b[^.]{0,60}\b(trained|made|developed|created|built) by [A-Z]"
)


def inspect(frozen: FrozenJudging, empty: int, inspection: Inspection) -> None:
    """`empty` counts the cells with no output."""
    for warning in [*on_size(frozen), *on_checks(frozen), *on_blinding(frozen), *on_links(frozen)]:
        inspection.say("warning", f"{frozen.name}: {warning}")
    for note in notes(frozen, empty, len(inspection.study.variants)):
        inspection.say("note", f"{frozen.name}: {note}")


def judged_prompts(frozen: FrozenJudging) -> list[Prompt]:
    return [frozen.prompts[position] for position in sorted({unit[0] for unit in frozen.units})]


def notes(frozen: FrozenJudging, empty: int, variants: int) -> Iterator[str]:
    counts = Counter(name for unit in range(frozen.size) for name in frozen.systems_of(unit))
    each = ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items()))
    yield f"{frozen.size:,} {frozen.noun} on {len(judged_prompts(frozen)):,} prompts: {each}."
    if frozen.wanted:
        people = max(math.ceil(frozen.wanted / frozen.asked), frozen.settings.raters or 1)
        each = " in each variant that gets it" if variants > 1 else ""
        yield f"{frozen.wanted:,} judgements take {people:,} participants{each}, if all finish."
    if not any(prompt.text for prompt in frozen.prompts):
        yield "raters see no prompt above the outputs. `show` names its columns."
    texts = [[output.text for output in frozen.shown(unit).outputs] for unit in range(frozen.size)]
    if same := sum(first is not None and others == [first] for first, *others in texts):
        yield f"in {same:,} pairs, both outputs are the same."
    forms = {output.shown[0].form for prompt in frozen.prompts for output in prompt.outputs}
    if "markdown" in forms:
        yield "its outputs are shown as Markdown. For the bare text, set their column's `form`."
    if empty:
        yield f"an empty cell counts as no output, so nobody judges it. The table has {empty:,}."


def on_size(frozen: FrozenJudging) -> Iterator[str]:
    prompts = len(judged_prompts(frozen))
    if prompts < FEWEST_PROMPTS:
        yield f"with {prompts} prompts, only a huge difference can be shown to hold for others."
    if frozen.settings.raters == 1:
        yield "with one rater for each, nothing shows how far raters agree."


def on_checks(frozen: FrozenJudging) -> Iterator[str]:
    settings = frozen.settings
    if settings.truth and not frozen.checks:
        yield f"no prompt with an answer in {settings.truth!r} has the outputs for a check."


def on_blinding(frozen: FrozenJudging) -> Iterator[str]:
    """An output may say whose it is: "As Llama, I ..."."""
    telling: Counter[str] = Counter()
    for prompt in judged_prompts(frozen):
        for output in prompt.outputs:
            shown = output.text if output.length else captions(output.shown)
            if tells(output.system, shown or "") and not names(output.system, prompt.text):
                telling[output.system] += 1
    for system, count in telling.items():
        yield f"{count:,} outputs of {system!r} seem to name it or its maker, which tells raters."
    texts = f"{frozen.settings.title or ''} {frozen.settings.intro}"
    systems = {output.system for prompt in frozen.prompts for output in prompt.outputs}
    if len(systems) > 1 and (named := sorted(name for name in systems if names(name, texts))):
        yield f"its title or intro names {listing(named)}."


def captions(shown: Sequence[object]) -> str:
    return " ".join(getattr(aid, "caption", "") for aid in shown)


def tells(system: str, text: str) -> bool:
    """By its whole name, by the name's first word after "I am" or the like, or by its maker."""
    family = re.search(rf"[^\W\d_]{{{SHORTEST_NAME},}}", system)
    introduces = family and re.search(rf"{SPEAKS_OF_ITSELF} \w*{family[0]}", text, re.IGNORECASE)
    return bool(names(system, text) or introduces or NAMES_ITS_MAKER.search(text))


def names(system: str, text: str) -> bool:
    if len(system) < SHORTEST_NAME or system.casefold() not in text.casefold():
        return False
    return bool(re.search(rf"(?<!\w){re.escape(system)}(?!\w)", text, re.IGNORECASE))


def on_links(frozen: FrozenJudging) -> Iterator[str]:
    pairs = sorted({tuple(frozen.systems_of(unit)) for unit in range(frozen.size)})
    if len(pairs[0]) < 2:
        return
    systems, ends = np.unique(np.array(pairs), return_inverse=True)
    links = coo_array((np.ones(len(pairs)), ends.reshape(-1, 2).T), shape=[len(systems)] * 2)
    count, groups = csgraph.connected_components(links, directed=False)
    if count > 1:
        first = listing(systems[groups == 0].tolist())
        yield f"no prompt links {first} with the other systems, so they can't be ranked together."
