"""Aids that show another item: an example, or the item itself with changes."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd

from explainers.bundle.columns import TextColumn
from explainers.bundle.reader import Bundle
from explainers.data.schema import Picture
from surveys.display.contents import content, picture_space, shown_cell
from surveys.display.forms import Change, ChangedRow, Content, Example
from surveys.display.parts import Difference, Edit, Part, Row
from surveys.display.scores import mask
from surveys.display.wording import Wording

# Punctuation stands alone, and so does each character of the scripts that have no spaces.
WORD = re.compile(r'\s*(?:[^\s.,;:!?()"\u3000-\u9fff\uff00-\uffef]+|\S)|\s+')


@dataclass(frozen=True)
class OtherItems:
    """Each method takes a row of the aid, and any fields of `OtherItem`."""

    bundle: Bundle
    words: Wording
    whole_changes: bool = False  # so that a page is as long whatever is changed

    def example(self, row: pd.Series, **fields: Any) -> Example:
        shown = content(self.bundle, row["content"], self.words)
        return Example(form="example", **fields, **shown.model_dump(exclude_unset=True))

    def change(self, row: pd.Series, **fields: Any) -> Change:
        contents = pd.Series([self.bundle.items["content"][row["item"]], row["content"]])
        space = picture_space(self.bundle)
        if space and (after := content(self.bundle, row["content"], self.words)).image:
            return Change(form="change", **fields, **self.changed_pixels(space, contents, after))
        return Change(form="change", **fields, **self.changed_cells(contents))

    def changed_pixels(self, space: Picture, contents: pd.Series, after: Content) -> dict[str, Any]:
        old, new = space.unpack(contents)
        delta = (new - old) / max(np.abs(new - old).max(), 1)
        return after.model_dump(exclude_unset=True) | {
            "mask": mask((delta * np.abs(delta)).reshape(space.shape).mean(0)),
            "key": self.words.mask_key if space.ink else self.words.colour_mask_key,
        }

    def changed_cells(self, contents: pd.Series) -> dict[str, Any]:
        before, after = map(self.bundle.cells, contents)
        rows = []
        parts: list[Part] = []
        for column in self.bundle.manifest.columns:
            old, new = before[column.name], after[column.name]
            if isinstance(column, TextColumn):
                if old != new:
                    label = self.words.term(column.label)
                    found = edits(str(old or ""), str(new or ""))
                    parts.append(Difference(form="difference", label=label, edits=found))
                continue
            was = shown_cell(column, old, self.words)
            now = shown_cell(column, new, self.words)
            if isinstance(was, Row) and isinstance(now, Row):
                rows.append(ChangedRow(was.label, was.text, now.text))
            elif old != new and not isinstance(now, Row):
                parts.append(now)
        fields: dict[str, Any] = {"changes": [row for row in rows if row.old != row.new]}
        if self.whole_changes:
            fields["whole"] = rows
        if parts:
            fields["parts"] = parts
        return fields


def edits(old: str, new: str) -> list[Edit]:
    """Word by word. What is kept and removed spells `old`, and what is kept and added `new`."""
    old_words, new_words = WORD.findall(old), WORD.findall(new)
    found = []
    kept = ""
    for action, start, end, new_start, new_end in SequenceMatcher(
        None, old_words, new_words
    ).get_opcodes():
        removed = "".join(old_words[start:end])
        added = "".join(new_words[new_start:new_end])
        if action == "equal":
            kept = removed
            continue
        if removed.startswith(" ") and added.startswith(" "):  # that space isn't what changed
            found.append(Edit(f"{kept} ", removed[1:], added[1:]))
        else:
            found.append(Edit(kept, removed, added))
        kept = ""
    return [*found, Edit(kept, "", "")]
