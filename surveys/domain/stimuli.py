"""The table of stimuli: a row for each thing shown, by version, block, variant and question set."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import pandas as pd

from analysis.tables.export import writer_for
from explainers.bundle.reader import Bundle
from explainers.data.schema import Number, Table
from surveys.domain import bundles, design, studies
from surveys.domain.codebook import STIMULI
from surveys.domain.survey import Survey, opened_surveys, variant_labels
from surveys.models import Study
from surveys.tasktypes.base import Drawn, Explanation, Fields, ItemBlock, Stimulus

MOST_PIXELS = 48 * 48 * 3  # a larger picture has only its `image`, and no column for each pixel
COLUMNS = {
    "version": "Int64",
    "block": "str",
    "variant": "str",
    "question_set": "Int64",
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


@dataclass(frozen=True)
class Source:
    """One block of one version."""

    version: int | None
    survey: Survey
    labels: dict[tuple[int, str], str]  # of every version's variants
    block: ItemBlock
    drawn: Drawn
    bundle: Bundle

    @property
    def features(self) -> dict[str, str]:
        """The name and type of the column for each feature."""
        space = self.bundle.manifest.space
        if isinstance(space, Table):
            return {
                f"{f.name} (feature)" if f.name in COLUMNS else f.name: (
                    "float64" if isinstance(f, Number) else "str"
                )
                for f in space.features
            }
        if self.bundle.manifest.concepts or len(space.columns) > MOST_PIXELS:
            return {}
        return dict.fromkeys(space.columns, "Int64")

    def tables(self) -> Iterator[pd.DataFrame]:
        for variant, methods in self.survey.spec.variants.items():
            for question_set in range(self.survey.spec.question_sets):
                shown = self.block.stimuli(self.drawn, methods, question_set)
                table = pd.DataFrame([self.row(stimulus) for stimulus in shown])
                table = table.assign(
                    version=self.version,
                    block=self.drawn["name"],
                    variant=self.labels[self.version, variant] if self.version else variant,
                    question_set=question_set + 1,
                )
                yield table.drop(columns="content").join(self.values(table["content"].dropna()))

    def row(self, stimulus: Stimulus) -> Fields:
        entry = stimulus.entry
        row = {
            "role": stimulus.role,
            "for_item": stimulus.for_item,
            "image": entry.get("image", entry.get("mask")),
        }
        if stimulus.explanation:
            return row | self.explaining(stimulus.explanation, entry)
        row["content"] = self.bundle.items["content"][entry["item"]]
        return row | {key: entry[key] for key in ["item", "truth", "name"]}

    def explaining(self, explanation: Explanation, entry: Fields) -> Fields:
        """The frozen entry has the words that were shown, and the bundle the values behind them."""
        row: Fields = {
            "item": explanation.item,
            "method": explanation.method,
            "form": entry["form"],
        }
        if entry["form"] == "missing":
            return row
        table = self.bundle.explained(explanation.method, explanation.kind)
        own = (
            table["item"].isna() if explanation.item is None else table["item"] == explanation.item
        )
        stored = table[own].iloc[explanation.rank]
        space = self.bundle.manifest.space
        if entry["form"] != "attribution":
            return row | {"truth": entry["verdict"]["truth"], "content": stored["content"]}
        if isinstance(space, Table):
            row["scores"] = json.dumps(dict(zip(space.columns, stored["scores"], strict=True)))
        return row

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
        spec = studies.draft_of(study)
        surveys = {None: Survey(spec, design.draw(study.project, spec))}
    return [
        Source(
            number,
            survey,
            labels,
            block,
            drawn,
            bundles.opened(bundles.find(study.project, block.bundle)),
        )
        for number, survey in surveys.items()
        for block, drawn in zip(survey.spec.blocks, survey.design, strict=True)
        if isinstance(block, ItemBlock)
    ]


def pieces(study: Study) -> Iterator[pd.DataFrame]:
    """All with the same columns. A feature that is a number in only some bundles is text."""
    found = sources(study)
    types = dict(COLUMNS)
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
