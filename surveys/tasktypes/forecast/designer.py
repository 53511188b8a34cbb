"""Draws and checks a forecasting block."""

from abc import abstractmethod
from functools import cache
from typing import Any, ClassVar, Generic, TypeVar

from analysis.formats import Section
from explainers.common.vocabulary import Kind
from surveys.tasktypes.base.designer import Designer, Drawing, Inspection, Setting
from surveys.tasktypes.forecast import check_text, fairness, headroom, selection
from surveys.tasktypes.forecast.block import Forecast
from surveys.tasktypes.forecast.frozen import FrozenForecast
from surveys.tasktypes.forecast.matching import Asked
from surveys.tasktypes.forecast.material import ByMethod, ContextItem, QuestionItem
from surveys.tasktypes.forecast.pool import ForecastPool
from surveys.tasktypes.forecast.target import Target

Settings = TypeVar("Settings", bound=Forecast)


class ForecastDesigner(Designer[Settings, FrozenForecast], Generic[Settings]):
    blank_check: ClassVar[dict[str, Any]] = {
        "rules": [],
        "simulated_learners": [],
        "redraws": headroom.REDRAWS,
        "changed_features": [],
    }

    @abstractmethod
    def target(self, study: Setting) -> Target[Settings]: ...

    def pool(self, study: Setting) -> ForecastPool:
        return ForecastPool.of(self.target(study), study.question_sets)

    def draw(self, drawing: Drawing) -> FrozenForecast:
        pool = self.pool(drawing.study)
        target = pool.target
        manifest = pool.bundle.manifest
        picked = selection.forecast_items(pool, drawing)
        explained = [pool.ids[item] for item in picked.explained]
        by_method = {method: target.explanations(method, explained) for method in target.shown}

        def explanations(item_id: int | None) -> ByMethod:
            return {method: found.get(item_id, []) for method, found in by_method.items()}

        @cache  # an item may stand beside several questions, and keeps its name
        def example(item: int) -> ContextItem:
            return drawing.item(
                ContextItem,
                pool.bundle,
                pool.ids[item],
                truth=pool.truths[item],
                verdict=target.verdict(pool.truths[item], changed=False),
                explanations=explanations(pool.ids[item]),
            )

        def question(asked: Asked) -> QuestionItem:
            return drawing.item(
                QuestionItem,
                pool.bundle,
                pool.ids[asked.item],
                truth=pool.truths[asked.item],
                near=None if asked.near is None else pool.ids[asked.near],
                context=[example(item) for item in asked.beside],
            )

        frozen = FrozenForecast(
            settings=self.block,
            **target.asking(pool.table).model_dump(exclude_unset=True),
            offers=[*target.offers, *manifest.spare],
            changing=manifest.changing_methods,
            about=target.words.term(manifest.about),
            context=[example(item) for item in picked.context],
            overall=explanations(None),
            practice=[question(asked) for asked in picked.practice],
            sets=[[question(asked) for asked in questions] for questions in picked.sets],
        )
        if target.everyone:  # otherwise it stays unwritten, as it is in versions already frozen
            return frozen.model_copy(update={"everyone": target.everyone})
        return frozen

    def measures(self, frozen: FrozenForecast) -> list[str]:
        rated = any(block.confidence for block in self.block.variations())
        measured = {"confidence": rated, "error": frozen.tolerance is not None}
        return [measure for measure, present in measured.items() if present]

    def inspect(self, frozen: FrozenForecast, inspection: Inspection) -> None:
        pool = self.pool(inspection.study)
        picked = selection.as_picked(pool, frozen)
        fairness.inspect(pool, picked, frozen, inspection)
        headroom.inspect(pool, picked, frozen, inspection)

    @staticmethod
    def check_sections(check: dict[str, Any]) -> list[Section]:
        return check_text.sections(check)

    @property
    def explained_kind(self) -> Kind:
        return self.block.uncertainty
