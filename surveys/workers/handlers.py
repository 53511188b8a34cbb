"""How each kind of work on the `cpu` queue is done."""

from collections.abc import Callable
from typing import Any

from surveys.domain.jobs import kinds
from surveys.workers import design, library, results
from surveys.workers.run import Run

HANDLERS: dict[type[kinds.Work], Callable[[Any, Run], kinds.Outcome | None]] = {
    kinds.ResultsPage: results.results_page,
    kinds.Download: results.download,
    kinds.Pilot: results.pilot,
    kinds.Power: results.power,
    kinds.RankingPower: results.ranking_power,
    kinds.Check: design.check_draft,
    kinds.Design: design.design,
    kinds.PreviewPage: design.preview_page,
    kinds.ItemsPage: design.items_page,
    kinds.TryDrawing: design.try_drawing,
    kinds.ParseFile: design.parse_file,
    kinds.DumpFile: design.dump_file,
    kinds.Open: design.open_study,
    kinds.Steer: design.steer,
    kinds.TrialRun: design.trial_run,
    kinds.Simulate: design.simulate,
    kinds.Card: library.card,
    kinds.BundleItems: library.bundle_items,
    kinds.ReadData: library.read_data,
    kinds.ReadBundle: library.read_bundle,
    kinds.ReadTable: library.read_table,
    kinds.CheckColumns: library.check_columns,
}
