"""Jobs that draw a draft's items."""

import json

from django.core.paginator import Paginator
from django.urls import reverse

from surveys.display.wording import Wording
from surveys.domain.design import check, drawing, opening, preview, simulation, steering
from surveys.domain.jobs import kinds
from surveys.domain.library import browsing, bundles
from surveys.studyfile import repeating, text
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.frozen import FrozenItems, ItemGroup, Use
from surveys.tasktypes.base.table_block import TableBlock
from surveys.tasktypes.designers import designer_of
from surveys.tasktypes.registry import TASK_TYPES
from surveys.workers.run import Run

ITEMS_PER_PAGE = 12


def check_draft(work: kinds.Check, run: Run) -> None:
    run.write_json(check.of_draft(run.study).to_dict() | {"revision": run.study.revision})


def design(work: kinds.Design, run: Run) -> None:
    run.write_json({"blocks": drawing.of_draft(run.study).survey().stored()})


def preview_page(work: kinds.PreviewPage, run: Run) -> None:
    checked = check.of_draft(run.study)
    drawn = checked.design
    page = {
        "errors": checked.errors,
        "blocks": [] if drawn.errors else preview.side_by_side(drawn.survey(), most_pages=1),
    }
    run.write_html("workbench/parts/preview.html", page)


def items_page(work: kinds.ItemsPage, run: Run) -> None:
    checked = check.of_draft(run.study)
    spec = checked.design.spec
    block = steering.item_block(spec, work.block)
    frozen = checked.design.blocks.get(work.block - 1)
    bundle = bundles.of_block(run.study.project, spec.methods, block)
    kind = designer_of(block).explained_kind
    if kind not in bundle.manifest.thresholds:
        kind = None

    paging = None
    if work.which != "used":
        ids = browsing.item_ids(bundle, kind, work.which)
        paging = Paginator(ids, ITEMS_PER_PAGE).get_page(work.page)
        groups = [ItemGroup("All items", [Use(item) for item in paging], explained=True)]
    elif isinstance(frozen, FrozenItems):
        groups = frozen.item_groups()
    else:  # it can't be filled, and its pins may be why
        pinned = [Use(item) for item in block.pins if item in bundle.items.index]
        groups = [ItemGroup("Pinned", pinned, explained=True)]

    everyone = block.show if isinstance(block, TableBlock) else []
    aids = list(dict.fromkeys([*everyone, *spec.methods]))

    def described(group: ItemGroup) -> list[tuple[Use, browsing.Described]]:
        ids = [use.item for use in group.uses]
        items = browsing.described(bundle, ids, kind, aids if group.explained else [])
        return list(zip(group.uses, items, strict=True))

    names = [draw.name for draw in check.named_draws(checked.design, work.block - 1)]
    own_rows = {
        table: [row for row in rows if row["block"] in names]
        for table, rows in checked.tables.items()
    }
    page = {
        "study": run.study,
        "errors": checked.errors,
        "pins": block.pins,
        "pin_fields": list(block.pin_lists),
        "kind": kind,
        "groups": [(group, described(group)) for group in groups if group.uses],
        "items_page": TASK_TYPES[block.task].items_page,
        "which": work.which,
        "page": paging,
        "words": Wording(),
        "editing": work.editing and repeating.draws_items(block),
    }
    run.write_html("workbench/parts/items.html", own_rows | page)


def try_drawing(work: kinds.TryDrawing, run: Run) -> None:
    survey = drawing.draw(run.job.owner, StudyFile.stored(json.loads(work.written))).survey()
    run.write_json({"minutes": survey.minutes})


def parse_file(work: kinds.ParseFile, run: Run) -> None:
    run.write_json(text.parse(work.text).written())


def dump_file(work: kinds.DumpFile, run: Run) -> None:
    run.write_json(text.dump(StudyFile.stored(json.loads(work.written))))


def open_study(work: kinds.Open, run: Run) -> kinds.Outcome:
    opening.open_study(run.study, run.job.who, work.revision)
    message = "The design is frozen, and new participants get it."
    return kinds.Outcome(location=run.study.get_absolute_url(), message=message)


def steer(work: kinds.Steer, run: Run) -> kinds.Outcome:
    steering.steer(run.study, work.block, work.action, work.item, run.job.who, work.revision)
    return kinds.Outcome(location=reverse("items", args=[run.study.slug, work.block]))


def trial_run(work: kinds.TrialRun, run: Run) -> kinds.Outcome:
    person = opening.start_test_run(run.study, work.variant)
    return kinds.Outcome(location=person.get_absolute_url())


def simulate(work: kinds.Simulate, run: Run) -> kinds.Outcome:
    copy = simulation.simulate(run.study, work.participants, run.job.who, run.progress)
    return kinds.Outcome(made=copy.slug, location=reverse("results", args=[copy.slug]))
