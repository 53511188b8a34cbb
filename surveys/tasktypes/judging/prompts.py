"""From a table's or a bundle's outputs to prompts as they are shown."""

import numpy as np
import pandas as pd

from explainers.bundle.columns import TextColumn
from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from explainers.items.outputs import Outputs
from surveys.display import rendering
from surveys.display.aids import is_for_any_item, shown_aids
from surveys.display.forms import Content, Explanation, Illustration, Missing, Verdict, Written
from surveys.display.parts import Facts
from surveys.display.verdicts import certainty_verdict
from surveys.display.wording import Wording
from surveys.tasktypes.judging.block import Judging
from surveys.tasktypes.judging.material import Output, Prompt

MOST_OUTPUTS = 20_000
MOST_CHARACTERS = 20_000_000  # of those and their prompts, which a web process holds
MOST_CHECKS = 100


def sampled(rows: pd.DataFrame, block: Judging, rng: np.random.Generator) -> pd.DataFrame:
    """In an order that doesn't depend on the table's. A larger sample holds a smaller one."""
    ids = pd.Series(rng.permutation(np.sort(rows["prompt"].unique())), dtype="str")
    is_check = ids.isin(rows["prompt"][rows["is_check"]])
    kept = pd.concat([ids[~is_check][: block.prompts], ids[is_check][:MOST_CHECKS]])
    rows = rows[rows["prompt"].isin(kept)]
    if len(rows) > MOST_OUTPUTS:
        fitting = MOST_OUTPUTS // rows["system"].nunique() - is_check.any() * MOST_CHECKS
        raise InputError(
            f"it has {len(rows):,} outputs, and the most is {MOST_OUTPUTS:,}. Draw a sample with "
            f"`prompts: {max(fitting, 1)}` or fewer"
        )
    return rows.sort_values(["prompt", "system"])


def rendered(found: Outputs, rows: pd.DataFrame, block: Judging, words: Wording) -> list[Prompt]:
    """`rows` are those of `found` that are used, with what is known of them."""
    bundle = found.bundle
    shown = {
        aid: shown_aids(bundle, aid, part["row"].tolist(), words, block.uncertainty)
        for aid, part in rows.groupby("aid")
    }
    firsts = rows.drop_duplicates("prompt").to_dict("records")
    beside = [
        shown_aids(bundle, name, [row["prompt_row"] for row in firsts], words, block.uncertainty)
        for name in block.show
        if name in bundle.manifest.aids
    ]
    outputs: dict[str, list[Output]] = {row["prompt"]: [] for row in firsts}
    for row in rows.to_dict("records"):
        aids = [plain(aid, words) for aid in shown[row["aid"]][row["row"]]]
        if not isinstance(aids[0], Missing):
            known = {name: row[name] for name in ["score", "accepted"] if pd.notna(row[name])}
            outputs[row["prompt"]].append(Output(system=row["system"], shown=aids, **known))
    verdicts = verdicts_of(bundle, rows["aid"].unique().tolist(), block, words)
    prompts = [
        Prompt(
            id=row["prompt"],
            content=content_of(bundle, row["prompt_row"], words)
            if found.has_prompts
            else Content(),
            verdict=verdicts.get(row["prompt_row"]),
            aids=[aid for by_item in beside for aid in by_item[row["prompt_row"]]],
            outputs=outputs[row["prompt"]],
            preferred=row["preferred"],
            better=row["better"],
        )
        for row in firsts
    ]
    require_room(prompts)
    return prompts


def verdicts_of(
    bundle: Bundle, aids: list[str], block: Judging, words: Wording
) -> dict[int, Verdict]:
    """By item. There are none unless a method explains the model's uncertainty."""
    if all(is_for_any_item(bundle, name) for name in aids):
        return {}
    rejected = bundle.is_rejected(block.uncertainty or next(iter(bundle.manifest.thresholds)))
    both = {answer: certainty_verdict(answer, False, words) for answer in [False, True]}
    return dict(zip(rejected.index, map(both.__getitem__, rejected), strict=True))


def plain(aid: Explanation, words: Wording) -> Explanation:
    """A text or a picture needs no heading beside its letter."""
    if isinstance(aid, Illustration):
        photo = aid.photo.model_copy(update={"label": words.output})
        return aid.model_copy(update={"heading": "", "photo": photo})
    return aid.model_copy(update={"heading": ""}) if isinstance(aid, Written) else aid


def content_of(bundle: Bundle, item: int, words: Wording) -> Content:
    """A prompt that lacks one of the texts, such as an input, has nothing unknown about it."""
    columns = bundle.manifest.columns
    content = rendering.item_content(bundle, item, words)
    texts = {words.term(column.label) for column in columns if isinstance(column, TextColumn)}
    parts = []
    for part in content.parts:
        if isinstance(part, Facts):
            part = Facts(form="facts", rows=[row for row in part.rows if row.label not in texts])
        if not isinstance(part, Facts) or part.rows:
            parts.append(part)
    rows = [row for row in content.rows if row.label not in texts]
    return content.model_copy(update={"parts": parts, "rows": rows})


def require_room(prompts: list[Prompt]) -> None:
    size = sum(len(prompt.model_dump_json(exclude_defaults=True)) for prompt in prompts)
    if size > MOST_CHARACTERS:
        fitting = int(0.9 * len(prompts) * MOST_CHARACTERS / size)
        raise InputError(
            f"its prompts and outputs take {size:,} characters, and the most is "
            f"{MOST_CHARACTERS:,}. Draw a sample with `prompts: {max(fitting, 1)}` or fewer"
        )
