"""The table of stimuli: a row for each thing shown, by version, block, variant and question set."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import IO, cast

import pandas as pd

from analysis.tables.export import writer_for
from explainers.bundle.reader import Bundle
from explainers.data.schema import Feature, Number, Table
from surveys.display.forms import Attribution, Missing
from surveys.domain.design import drafts, drawing
from surveys.domain.library import bundles
from surveys.domain.results.codebook import STIMULI
from surveys.domain.taking.survey import Survey, Visit, opened_surveys, variant_labels
from surveys.models import Study
from surveys.tasktypes.base.frozen import FrozenItems, ShownExplanation, ShownItem, Stimulus

Row = dict[str, object]
MOST_PIXELS = 48 * 48 * 3  # a larger picture has only its `image`, and no column for each pixel
COLUMNS = {
    "version": "Int64",
    "block": "str",
    "variant": "str",
    "question_set": "Int64",
    "part": "Int64",
    "role": "str",
    "item": "Int64",
    "for_item": "Int64",
    "truth": "str",
    "name": "str",
    "method": "str",
    "form": "str",
    "scores": "str",
    "image": "str",
}


def column_name(feature: Feature) -> str:
    return f"{feature.name} (feature)" if feature.name in COLUMNS else feature.name


def column_type(feature: Feature) -> str:
    return "float64" if isinstance(feature, Number) else "str"


@dataclass(frozen=True)
class Source:
    """One block of one version."""

    version: int | None
    survey: Survey
    labels: dict[tuple[int, str], str]  # of every version's variants
    position: int
    bundle: Bundle

    @property
    def in_parts(self) -> bool:
        return self.survey.blocks[self.position].draw_count > 1

    @property
    def features(self) -> dict[str, str]:
        """The name and type of the column for each feature."""
        space = self.bundle.manifest.space
        if isinstance(space, Table):
            return {column_name(feature): column_type(feature) for feature in space.features}
        if self.bundle.manifest.concepts or len(space.columns) > MOST_PIXELS:
            return {}
        return dict.fromkeys(space.columns, "Int64")

    def tables(self) -> Iterator[pd.DataFrame]:
        spec = self.survey.spec
        block = self.survey.blocks[self.position]
        variants = self.survey.showings[self.position]
        draws = range(block.draw_count)
        for variant, question_set, draw in product(variants, range(spec.question_sets), draws):
            given = cast(
                FrozenItems, self.survey.showing(Visit(self.position, draw, variant)).block
            )
            shown = given.stimuli(spec.shown_in(given.settings, variant), question_set)
            table = pd.DataFrame([self.row(stimulus) for stimulus in shown])
            table = table.assign(
                version=self.version,
                block=block.name,
                variant=self.labels[self.version, variant] if self.version else variant,
                question_set=question_set + 1,
            )
            if self.in_parts:
                table["part"] = draw + 1
            yield table.drop(columns="content").join(self.values(table["content"].dropna()))

    def row(self, stimulus: Stimulus) -> Row:
        if isinstance(stimulus, ShownItem):
            return self.item_row(stimulus)
        return self.explanation_row(stimulus)

    def item_row(self, stimulus: ShownItem) -> Row:
        item = stimulus.item
        return {
            "role": stimulus.role,
            "item": item.item,
            "for_item": stimulus.for_item,
            "truth": item.truth,
            "name": item.name,
            "image": item.image or None,
            "content": self.bundle.items["content"][item.item],
        }

    def explanation_row(self, stimulus: ShownExplanation) -> Row:
        """The frozen block has the words that were shown, and the bundle the values behind them."""
        shown = stimulus.explanation
        row: Row = {
            "role": "explanation",
            "item": stimulus.item,
            "for_item": stimulus.for_item,
            "method": stimulus.method,
            "form": shown.form,
        }
        if isinstance(shown, Missing):
            return row
        stored = self.stored(stimulus)
        if not isinstance(shown, Attribution):
            image = shown.image or None
            return row | {
                "truth": shown.verdict.truth,
                "image": image,
                "content": stored["content"],
            }
        space = self.bundle.manifest.space
        if isinstance(space, Table):
            scores = dict(zip(space.columns, stored["scores"], strict=True))
            return row | {"scores": json.dumps(scores)}
        return row | {"image": shown.mask}

    def stored(self, stimulus: ShownExplanation) -> pd.Series:
        table = self.bundle.aid(stimulus.method)
        if stimulus.kind:
            table = table[table["kind"] == stimulus.kind]
        own = table["item"].isna() if stimulus.item is None else table["item"] == stimulus.item
        return table[own].iloc[stimulus.rank]

    def values(self, contents: pd.Series) -> pd.DataFrame:
        if not self.features:
            return pd.DataFrame()
        space = self.bundle.manifest.space
        cells = list(contents) if isinstance(space, Table) else space.unpack(contents)
        return pd.DataFrame(cells, contents.index, list(self.features))


def sources(study: Study) -> list[Source]:
    """Of every opened version or, before there is one, of the draft."""
    opened = opened_surveys(study)
    labels = variant_labels(opened)
    surveys: dict[int | None, Survey] = dict(opened.items())
    if not surveys:
        surveys = {None: drawing.draw(study.project, drafts.draft_of(study)).survey()}
    found = []
    for number, survey in surveys.items():
        for position, block in enumerate(survey.blocks):
            if isinstance(block, FrozenItems):
                bundle = bundles.of_block(study.project, survey.spec.methods, block.settings)
                found.append(Source(number, survey, labels, position, bundle))
    return found


def pieces(study: Study) -> Iterator[pd.DataFrame]:
    """All with the same columns. A feature that is a number in only some bundles is text."""
    found = sources(study)
    types = dict(COLUMNS)
    if not any(source.in_parts for source in found):
        del types["part"]
    for source in found:
        for name, kind in source.features.items():
            types[name] = kind if types.get(name, kind) == kind else "str"
    if not found:
        yield pd.DataFrame(columns=list(types)).astype(types)
    for source in found:
        for table in source.tables():
            yield table.reindex(columns=list(types)).astype(types)


def write(study: Study, file: IO[bytes], form: str) -> None:
    codebook = pd.DataFrame(STIMULI.items(), columns=["column", "meaning"])
    writer_for(form)(pieces(study), file, codebook)
