"""A task says what it needs of a bundle, and a bundle may have none of it."""

import pyarrow as pa
import pytest

from explainers import InputError
from explainers.bundle.manifest import Manifest
from explainers.bundle.tables import Tables
from explainers.bundle.writer import assemble_tables, save
from surveys.domain.design import templates
from surveys.domain.library import bundles
from tests.support import ROOT, client_for, make_study

SIZES = [float(size) for size in range(100)]


def add_bundle(project, folder, columns=None, **capabilities):
    """One column of numbers, with no target and no aid."""
    column = {"form": "number", "name": "size", "label": "Size", "decimals": 0, "step": 1}
    fields = {"format": 2, "name": "plain", "about": "Rows.", "noun": "Row", "columns": [column]}
    items = pa.table({"item": range(100), "column:size": SIZES} | (columns or {}))
    aids = pa.table(
        {
            "aid": pa.array([], "string"),
            "item": pa.array([], "int64"),
            "rank": pa.array([], "int64"),
        }
    )
    save(
        assemble_tables(Manifest.parse(fields | capabilities), Tables(items, aids)),
        folder / "plain",
    )
    return bundles.add(project, folder / "plain")


@pytest.fixture
def plain(project, tmp_path):
    return add_bundle(project, tmp_path)


def test_its_card_lists_its_contents_and_offers_no_study(plain, owner):
    page = owner.get(plain.get_absolute_url()).text
    assert "<td>size</td><td>number</td>" in page
    assert "Start a study" not in page


def test_its_items_can_be_read(plain):
    items = client_for("analyst").get(f"/api/bundles/{plain.pk}/items/?page=2").json()
    assert items["results"][0] == {"item": 50, "name": "Item 50", "rows": [["Size", "50"]]}


@pytest.mark.parametrize(
    ("task", "missing"),
    [("uncertainty", "uncertainty"), ("concepts", "attributes")],
)
def test_a_task_names_what_it_lacks(project, plain, task, missing):
    with pytest.raises(InputError, match=f"'plain' has no {missing}"):
        make_study(project, blocks=[{"task": task, "bundle": "plain"}])


def test_a_template_names_what_it_lacks(plain):
    with pytest.raises(InputError, match="needs a bundle from explain"):
        templates.create("placebo", plain, "pilot", "Pilot", "test")


def test_uncertainty_alone_is_enough_for_a_card_and_a_study(project, owner, tmp_path):
    uncertainty = {"thresholds": {"total": 70}}
    stored = add_bundle(project, tmp_path, {"total": SIZES}, uncertainty=uncertainty)
    assert "Rejected items" in owner.get(stored.get_absolute_url()).text
    block = {"bundle": "plain", "allow_ceiling": True}
    assert make_study(project, variants={"labels": []}, blocks=[block]).status == "open"


def test_a_capability_needs_items_that_a_model_takes(project):
    with pytest.raises(InputError, match="column"):
        bundles.add(project, ROOT / "tests/fixtures/format-2/bundle")
