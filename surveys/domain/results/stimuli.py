"""The table of stimuli: a row for each thing shown, by version, block, variant and question set."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from typing import IO, NamedTuple, cast

import pandas as pd

from analysis.tables.export import writer_for
from explainers.bundle.columns import AnyColumn, ImageColumn, NumberColumn
from explainers.bundle.manifest import Aid
from explainers.bundle.reader import Bundle
from explainers.bundle.tables import is_one_image
from explainers.common.vocabulary import Kind
from explainers.data.schema import Picture
from surveys.display import photos
from surveys.display.aids import aid_rows
from surveys.display.contents import picture_space
from surveys.display.forms import (
    Attribution,
    Change,
    Confidence,
    Content,
    Contributions,
    Example,
    Explanation,
    Heatmap,
    Illustration,
    Missing,
    Prediction,
    Written,
)
from surveys.display.parts import Photo, Spans
from surveys.domain.design import drafts, drawing
from surveys.domain.library import bundles
from surveys.domain.results.codebook import STIMULI
from surveys.domain.taking.survey import Survey, Visit, opened_surveys, variant_labels
from surveys.models import Study
from surveys.tasktypes.base.frozen import FrozenItems, ShownExplanation, ShownItem, Stimulus

Row = dict[str, object]
Sentence = Prediction | Confidence | Written  # the aids that are shown as words
SENTENCE = "shown_text"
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
    SENTENCE: "str",
}


def column_name(column: AnyColumn) -> str:
    return f"{column.name} (feature)" if column.name in COLUMNS else column.name


def column_type(column: AnyColumn) -> str:
    return "float64" if isinstance(column, NumberColumn) and not column.date else "str"


class Audience(NamedTuple):
    variant: str
    question_set: int
    draw: int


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

    @cached_property
    def pixels(self) -> Picture | None:
        """The items' space, if they are pictures small enough to have a column for each pixel."""
        space = picture_space(self.bundle)
        if space is None or len(space.columns) > MOST_PIXELS:
            return None
        column = cast(ImageColumn, self.bundle.manifest.columns[0])
        return space if column.same_size and not self.bundle.manifest.concepts else None

    @property
    def features(self) -> dict[str, str]:
        """The name and type of the column for each feature."""
        if self.pixels:
            return dict.fromkeys(self.pixels.columns, "Int64")
        columns = self.bundle.manifest.columns
        if is_one_image(columns):
            return {}
        return {column_name(column): column_type(column) for column in columns}

    @cached_property
    def stimuli(self) -> dict[Audience, list[Stimulus]]:
        spec = self.survey.spec
        variants = self.survey.showings[self.position]
        draws = range(self.survey.blocks[self.position].draw_count)
        found = {}
        for variant, question_set, draw in product(variants, range(spec.question_sets), draws):
            visit = Visit(self.position, draw, variant)
            given = cast(FrozenItems, self.survey.showing(visit).block)
            methods = spec.shown_in(given.settings, variant)
            found[Audience(variant, question_set, draw)] = given.stimuli(methods, question_set)
        return found

    @cached_property
    def explanations(self) -> list[ShownExplanation]:
        everything = chain.from_iterable(self.stimuli.values())
        return [stimulus for stimulus in everything if isinstance(stimulus, ShownExplanation)]

    @property
    def has_sentences(self) -> bool:
        return any(isinstance(each.explanation, Sentence) for each in self.explanations)

    @cached_property
    def aids(self) -> dict[tuple[str, Kind | None], pd.DataFrame]:
        """The bundle's rows for all that is explained, by aid and kind."""
        items = list({each.item for each in self.explanations if each.item is not None})
        used = {
            (each.method, each.kind)
            for each in self.explanations
            if not isinstance(each.explanation, Missing)
        }
        return {(name, kind): aid_rows(self.bundle, name, items, kind) for name, kind in used}

    def tables(self) -> Iterator[pd.DataFrame]:
        for (variant, question_set, draw), shown in self.stimuli.items():
            table = pd.DataFrame([self.row(stimulus) for stimulus in shown])
            table = table.assign(
                version=self.version,
                block=self.survey.blocks[self.position].name,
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
            "image": first_picture(item),
            "content": self.bundle.items["content"][item.item],
        }

    def explanation_row(self, stimulus: ShownExplanation) -> Row:
        row: Row = {
            "role": "explanation",
            "item": stimulus.item,
            "for_item": stimulus.for_item,
            "method": stimulus.method,
        }
        if isinstance(stimulus.explanation, Missing):
            return row | {"form": "missing"}
        aid = self.bundle.manifest.aids[stimulus.method]
        return (
            row | {"form": aid.form} | self.cells(stimulus.explanation, aid, self.stored(stimulus))
        )

    def cells(self, shown: Explanation, aid: Aid, stored: pd.Series) -> Row:
        """The frozen block has the words that were shown, and the bundle the values behind them."""
        match shown:
            case Change() | Example():
                truth = shown.verdict.truth if shown.verdict else None
                return {"truth": truth, "image": first_picture(shown), "content": stored["content"]}
            case Attribution() if shown.mask:
                return {"image": shown.mask}
            case Attribution() | Contributions():
                names = aid.features or [column.name for column in self.bundle.manifest.columns]
                scores = dict(zip(names, map(float, stored["scores"]), strict=True))
                return {"scores": json.dumps(scores)}
            case Spans():
                spans = [[span["start"], span["end"], span["weight"]] for span in stored["spans"]]
                return {"scores": json.dumps(spans)}
            case Heatmap():
                return {"image": shown.colours}
            case Illustration():
                return {"image": shown.photo.source}
            case Prediction():
                top = [f"{chance.name} {chance.percent}".strip() for chance in shown.top]
                return {"truth": stored["prediction"], SENTENCE: "\n".join([shown.text, *top])}
            case Confidence():
                return {"scores": str(stored["confidence"]), SENTENCE: shown.text}
            case Written():
                return {SENTENCE: shown.text}
        return {}

    def stored(self, stimulus: ShownExplanation) -> pd.Series:
        table = self.aids[stimulus.method, stimulus.kind]
        own = table["item"].isna() if stimulus.item is None else table["item"] == stimulus.item
        return table[own].iloc[stimulus.rank]

    def values(self, contents: pd.Series) -> pd.DataFrame:
        if not self.features:
            return pd.DataFrame()
        if self.pixels:
            return pd.DataFrame(self.pixels.unpack(contents), contents.index, list(self.features))
        cells = [list(map(exported, self.bundle.cells(each).values())) for each in contents]
        return pd.DataFrame(cells, contents.index, list(self.features))


def exported(cell: str | bytes | None) -> str | None:
    return photos.source(photos.served(cell).file) if isinstance(cell, bytes) else cell


def first_picture(content: Content) -> str | None:
    sources = (part.source for part in content.parts if isinstance(part, Photo))
    return content.image or next(sources, None)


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
    if not any(source.has_sentences for source in found):
        del types[SENTENCE]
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
