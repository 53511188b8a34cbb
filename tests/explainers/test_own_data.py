import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import explainers
from explainers import InputError
from explainers.common.cells import read_numbers
from tests.support import TINY, cli, reference


def houses(rows=150):
    rng = np.random.default_rng(0)
    area, town = rng.normal(90, 25, rows).round(1), rng.choice(["NA", "None", "Old town"], rows)
    price = (1500 + 20 * area + 300 * (town == "NA") + rng.normal(0, 400, rows)).round(2)
    return pd.DataFrame(
        {"area": area, "town": town, "rooms": rng.integers(1, 5, rows), "price": price}
    )


def read(tmp_path, text, **options):
    (tmp_path / "t.csv").write_bytes(text.encode())
    return explainers.read_data(tmp_path / "t.csv", **{"target": "price"} | options)


SAVED_AS = {
    "semicolons and decimal commas": lambda t: t.to_csv(index=False, sep=";", decimal=","),
    "tabs and a byte order mark": lambda t: "\ufeff" + t.to_csv(index=False, sep="\t"),
    "a title and empty rows": lambda t: (
        "Houses, 2026\n\n" + t.to_csv(index=False).replace("\n", "\r\n,,,\r\n", 3)
    ),
    "a padded title and a total": lambda t: "Houses,,,\n" + t.to_csv(index=False) + "Total,,,99\n",
    "row numbers": lambda t: t.to_csv(),
    "spaces after commas": lambda t: t.to_csv(index=False).replace(",", ", "),
    "thousands": lambda t: t.assign(price=t["price"].map("{:,}".format)).to_csv(index=False),
    "another case": lambda t: t.to_csv(index=False).replace("Old town", "OLD TOWN", 2),
    "whole numbers with a point": lambda t: t.astype({"rooms": float}).to_csv(index=False),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, form):
    clean, messy = (
        read(tmp_path, houses().to_csv(index=False)),
        read(tmp_path, SAVED_AS[form](houses())),
    )
    assert messy.space == clean.space and messy.contents == clean.contents
    assert np.array_equal(messy.train.targets, clean.train.targets)
    assert clean.space.features[1].levels == ["NA", "None", "Old town"]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_excel_and_parquet(tmp_path, suffix):
    path = tmp_path / f"t.{suffix}"
    (houses().to_excel if suffix == "xlsx" else houses().to_parquet)(path, index=False)
    data = explainers.read_data(path, target="PRICE")
    assert np.array_equal(
        data.train.values, explainers.read_data(houses(), target="price").train.values
    )


@given(
    st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1, max_size=20),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_numbers_survive_any_grouping(numbers, marks):
    cells = pd.Series(
        [f"{n:,.2f}".translate(str.maketrans(",.", marks)) for n in numbers], dtype="str"
    )
    assert read_numbers(cells, None).require().astype(float).tolist() == [float(n) for n in numbers]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda t: t.assign(area=t["area"].astype(str).mask(t.index == 7, "big")),
            "'area' holds numbers, but line 9 has 'big'",
        ),
        (lambda t: t.assign(area=t["area"].mask(t.index < 70)), "missing values, in 'area'"),
        (lambda t: t.assign(price=1), "'price' can't be the target"),
        (lambda t: t.rename(columns={"price": "cost"}), "no column 'price'"),
        (lambda t: t.head(20), "needs 50 or more"),
        (lambda t: t[["price"]].assign(same=1), "No column is left"),
        (lambda t: t.assign(town=["AA", "Aa", "aa"] * 50), "'town' has both"),
        (
            lambda t: t.set_axis(["a", "a", "b", "price"], axis=1),
            "More than one column is called 'a'",
        ),
        (
            lambda t: pd.concat([t] * 8).assign(town=[f"t{i % 600}" for i in range(1200)]),
            "'town' has 600 categories",
        ),
        (
            lambda t: t[["town"]].assign(price=[f"{1 + i % 9},{100 + i}" for i in range(150)]),
            "decimals or thousands",
        ),
    ],
)
def test_bad_tables_are_refused_by_name(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, change(houses()).to_csv(index=False))


AWKWARD = {
    "no categories": lambda t: t[["area", "price"]],
    "no numbers": lambda t: t[["town", "rooms", "price"]],
    "text classes": lambda t: t.assign(price=np.where(t["price"] > 3400, "dear", "cheap")),
    "id, constant and gaps": lambda t: t.assign(
        id=range(150), same="x", area=t["area"].mask(t.index < 5)
    ),
    "endless decimals": lambda t: t.assign(area=t["area"] / 7e6),
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_tables_give_valid_clues(tmp_path, kind):
    run = explainers.explain(AWKWARD[kind](houses()), tmp_path / "b", target="price", **TINY)
    assert not {"id", "same"} & set(run.items())
    shown = explainers.load(tmp_path / "b").shown("clue", "epistemic").dropna()
    assert len(shown) and (run.uncertainty(shown)["epistemic"] <= run.threshold("epistemic")).all()


def test_a_level_seen_only_in_the_test_rows_is_shown_but_never_proposed(tmp_path):
    table = houses().assign(split=["test"] * 30 + ["train"] * 120)
    table.loc[:1, "town"] = "Newtown"
    run = explainers.explain(table, tmp_path / "b", target="price", test_column="split", **TINY)
    assert run.items()["town"][0] == "Newtown"
    for method in ["clue", "placebo"]:
        assert "Newtown" not in set(
            run.shown(method, "total")["town"].drop([0, 1], errors="ignore")
        )


def test_the_command_prints_what_it_inferred_and_keeps_the_files_own_text(tmp_path):
    table = houses().assign(area=lambda t: t["area"].map("{:.2f}".format), customer_id=range(150))
    table.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "tiny.yaml").write_text(json.dumps(TINY))
    options = [
        "--recipe",
        tmp_path / "tiny.yaml",
        "--number",
        "rooms",
        "--unit",
        "area=m²",
        "--label",
        "area=Floor",
    ]
    said = cli(
        "explain", tmp_path / "t.csv", "--target", "price", "--out", tmp_path / "b", *options
    ).stderr
    assert (
        "regression" in said
        and "rooms: number in steps of 1" in said
        and "'customer_id' is left out" in said
    )
    bundle = explainers.load(tmp_path / "b").bundle
    assert [row[0] for row in bundle.items["content"]] == table["area"][bundle.items.index].tolist()
    assert (bundle.manifest.space.features[0].label, bundle.manifest.space.features[0].unit) == (
        "Floor",
        "m²",
    )


def test_a_folder_of_images_of_odd_sizes(tmp_path):
    rng = np.random.default_rng(0)
    for i in range(80):
        pixels = rng.integers(0, 120, (14, 18, 3), np.uint8)
        pixels[:, :, i % 2] += rng.integers(0, 60, dtype=np.uint8)
        (folder := tmp_path / "data" / ["red", "green"][i % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / f"{i}.PNG")
    (folder / "._0.png").write_text("left by macOS")
    short = {"bnn": TINY["bnn"], "vae": {"steps": 20, "depth": 2, "batch": 16}}
    run = explainers.explain(tmp_path / "data", tmp_path / "b", **short)
    assert run.bundle.manifest.space.shape == (3, 14, 18) and run.bundle.manifest.target.levels == [
        "green",
        "red",
    ]
    shown = run.shown("clue", "total").dropna()
    assert (
        len(shown)
        and (
            explainers.load(tmp_path / "b").uncertainty(shown)["total"] <= run.threshold("total")
        ).all()
    )
    (folder / "broken.png").write_text("not an image")
    with pytest.raises(InputError, match="broken.png can't be read"):
        explainers.read_data(tmp_path / "data")


def test_whole_mnist_is_checked(tmp_path):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(b"something else")
    with pytest.raises(InputError, match="checksum"):
        explainers.read_data(tmp_path)
    data = explainers.read_data(reference("bundle/mnist"))
    assert (len(data.train), len(data.test), len(data.target.levels)) == (60_000, 10_000, 10)


def test_mnist_is_downloaded_once(tmp_path, monkeypatch):
    files = partial(SimpleHTTPRequestHandler, directory=reference("bundle/mnist"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with HTTPServer(("127.0.0.1", 0), files) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.setattr(
            "explainers.data.mnist.MIRROR", f"http://127.0.0.1:{mirror.server_port}/"
        )
        first = explainers.read_data("mnist")
        mirror.shutdown()
    assert len(first.train) == len(explainers.read_data("mnist").train) == 60_000
