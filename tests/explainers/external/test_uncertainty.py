import runpy

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import explainers
from explainers import Explanations, InputError
from explainers.bundle.reader import open_bundle
from tests.explainers.samples import houses
from tests.support import ROOT, Visitor, cli


def write(folder, table, explanations=(), **options):
    return explainers.write_bundle(
        folder / "bundle",
        table,
        target="price",
        about="It prices houses.",
        uncertainty=lambda rows: pd.DataFrame({"total": rows["area"].astype(float)}),
        explanations=list(explanations),
        **options,
    )


def test_changes_are_judged_as_they_will_be_shown(tmp_path):
    table = houses()
    invisible = table["area"][4] + 0.01
    changed = table.drop(columns="price").head(5).assign(area=[10.04, 20.06, 30, 40, invisible])
    bundle = write(tmp_path, table, [Explanations("mine", "total", "change", changed)])
    assert bundle.explained("mine", "total")["uncertainty"].tolist() == [10.0, 20.1, 30.0, 40.0]


def test_the_written_folder_is_the_returned_bundle(tmp_path):
    bundle = write(tmp_path, houses())
    assert open_bundle(tmp_path / "bundle").id == bundle.id


def test_a_number_is_stored_as_a_number(tmp_path):
    bundle = write(tmp_path, houses())
    assert bundle.tables.items["column:area"].type == pa.float64()


def test_a_number_is_shown_as_it_was_written(tmp_path):
    table = houses().astype({"area": str})
    spellings = ["1e2", "+80.50", "070", "-0.0"]
    table.loc[:3, "area"] = spellings
    bundle = write(tmp_path, table)
    assert [content[0] for content in bundle.items["content"][:4]] == spellings


@pytest.mark.parametrize("name", ["item", "total", "content", "target", "column:area", "text:area"])
def test_a_column_may_be_named_like_one_of_the_bundles_own(tmp_path, name):
    table = houses().rename(columns={"town": name})
    bundle = write(tmp_path, table)
    assert [content[1] for content in bundle.items["content"]] == table[name].tolist()


def test_a_class_has_one_spelling_as_a_target_and_as_a_prediction(tmp_path):
    table = houses().assign(price=[0.0, 1.0] * 75)
    items = write(tmp_path, table, predictions=table["price"]).items
    assert items["target"].tolist() == items["prediction"].tolist()


def test_a_form_that_it_cannot_write_is_named(tmp_path):
    with pytest.raises(InputError, match="'mine': `form` is one of"):
        write(tmp_path, houses(), [Explanations("mine", "total", "text", houses())])


def test_the_captum_example_runs_a_study(tmp_path, monkeypatch, db):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples/captum_bundle.py"), run_name="__main__")
    cli("study", "create", ROOT / "examples/captum.yaml")
    cli("study", "open", "attributions")
    visitors = [Visitor("/s/attributions/").agree().advance() for _ in range(2)]
    by_variant = {visitor.record.variant: visitor for visitor in visitors}
    assert "What matters to the AI" in by_variant["gradients"].html
    assert "What matters" not in by_variant["labels"].html

    by_variant["gradients"].finish()
    cli("study", "export", "attributions", "--out", tmp_path / "answers.csv")
    answers = pd.read_csv(tmp_path / "answers.csv").query("variant == 'gradients'")
    assert answers["correct"].mean() == 1


def test_the_uncertainty_is_asked_about_cells_as_the_researcher_has_them(tmp_path):
    items = pd.DataFrame(
        {
            "x": np.arange(60) / 4,
            "score": [-999.0 if row % 4 == 0 else row / 2 for row in range(60)],
            "word": ["p", "?", None] * 20,
            "code": [1.0, 2.0, np.nan] * 20,
            "day": [f"1/{13 + row % 15}/2020" for row in range(60)],
            "moment": pd.date_range("2020-01-01 12:00", periods=60, tz="Europe/Berlin"),
        }
    )
    asked = []

    def uncertainty(rows):
        asked.append(rows)
        return pd.DataFrame({"total": rows["x"]})

    changed = items.tail(12).assign(x=0.0)
    explainers.write_bundle(
        tmp_path,
        items.assign(y=["a", "b"] * 30),
        target="y",
        about="It is made up.",
        uncertainty=uncertainty,
        explanations=[explainers.Explanations("mine", "total", "change", changed)],
    )
    run = explainers.load(tmp_path)
    assert asked[-1].equals(changed)
    assert (
        run.shown("mine", "total").drop(columns="x").equals(run.rejected("total").drop(columns="x"))
    )
