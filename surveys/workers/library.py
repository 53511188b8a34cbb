"""Jobs that read an upload or a bundle."""

from dataclasses import asdict

from django.conf import settings
from django.db import transaction
from django.urls import reverse

from explainers.common.figures import embedded
from explainers.common.files import scratch
from explainers.items.converting import read_as
from surveys.display.wording import Wording
from surveys.domain.jobs import kinds
from surveys.domain.library import browsing, bundles, cards, uploads
from surveys.models import Job, StoredBundle
from surveys.storage import reading
from surveys.workers.lease import Superseded
from surveys.workers.run import Run


def card(work: kinds.Card, run: Run) -> None:
    stored = StoredBundle.objects.get(pk=work.bundle)
    bundle = bundles.opened(stored)
    made = cards.card(bundle)
    if work.form == "json":
        sections = [asdict(section) for section in made.sections]
        run.write_json({"manifest": bundle.manifest.described(), "sections": sections})
        return
    page = {
        "bundle": stored,
        "manifest": bundle.manifest,
        "card": made,
        "plots": {name: embedded(draw) for name, draw in made.plots.items()},
        "words": Wording(),
    }
    run.write_html("workbench/parts/card.html", page)


def bundle_items(work: kinds.BundleItems, run: Run) -> None:
    stored = StoredBundle.objects.get(pk=work.bundle)
    bundle = bundles.opened(stored)
    ids = browsing.item_ids(bundle, work.uncertainty, work.which)
    size = settings.API_PAGE_SIZE
    shown = ids[(work.page - 1) * size : work.page * size]
    if bundle.manifest.capabilities:
        aids = stored.methods if work.uncertainty else []
    else:
        aids = list(bundle.manifest.aids)
    items = browsing.described(bundle, shown, work.uncertainty, aids)
    run.write_json({"count": len(ids), "results": [item.to_dict() for item in items]})


def read_data(work: kinds.ReadData, run: Run) -> kinds.Outcome:
    job = run.job
    upload = uploads.summarised(job.owner, job.input, work.sheet)
    with transaction.atomic():
        upload.save()
        running = Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING)
        if not running.update(input=""):  # the file is the upload's from here on
            raise Superseded
    return kinds.Outcome(made=str(upload.pk), location=upload.get_absolute_url())


def read_table(work: kinds.ReadTable, run: Run) -> kinds.Outcome:
    with scratch() as folder:
        path = uploads.copied(run.job.input, folder / work.name)
        stored = bundles.add_path(run.job.owner, path, work.sheet or None)
    page = reverse("bundle_columns" if stored.is_table else "bundle", args=[stored.pk])
    return kinds.Outcome(made=str(stored.pk), location=page)


def check_columns(work: kinds.CheckColumns, run: Run) -> None:
    bundle = bundles.opened(StoredBundle.objects.get(pk=work.bundle))
    run.write_json({"items": len(read_as(bundle, work.reading).tables.items)})


def read_bundle(work: kinds.ReadBundle, run: Run) -> kinds.Outcome:
    with reading(run.job.input) as file:
        stored = bundles.add(run.job.owner, file)
    return kinds.Outcome(made=str(stored.pk), location=stored.get_absolute_url())
