"""Tables and their images, as people save them."""

import json
import shutil
import subprocess
import sys
from random import Random

import numpy as np
import pandas as pd
import pytest

import explainers
from explainers import InputError
from explainers.bundle.reader import open_bundle
from explainers.common.sheets import read_sheet
from tests.explainers.items.tables import encoded, marked, photo, reviews

REVIEWS = {"show": ["review"], "truth": "sentiment", "listed": ["highlights"]}
PHOTOS = {"show": ["photo"], "truth": "kind"}
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="xlsxwriter"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}
PIECES = [" ", "    ", "\n", "\r\n", "\t", '"', ",", ";", "|", "# ", "---", "NA", "é", "🍺", "word"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_keeps_every_character_and_so_every_highlight(read, tmp_path, suffix):
    rng = Random(1)
    before = ["".join(rng.choices(PIECES, k=rng.randrange(8))) + " " for _ in range(60)]
    frame = reviews(60).assign(
        review=[f"{start}key {''.join(rng.choices(PIECES, k=3))}" for start in before],
        highlights=[[[len(start), len(start) + 3, 1]] for start in before],
    )
    path = tmp_path / f"reviews.{suffix}"
    WRITERS[suffix](frame, path)
    bundle = read(path, **REVIEWS)
    assert [content[0] for content in bundle.items["content"]] == frame["review"].tolist()
    assert marked(bundle) == [["key"]] * 60
    assert bundle.items["confidence"].tolist() == frame["confidence"].tolist()


def test_words_for_nothing_and_headings_are_texts(read, tmp_path):
    texts = ["None", "NA", "# A heading", "---", "Total"]
    pd.DataFrame({"text": texts, "note": ""}).to_csv(tmp_path / "t.csv", index=False)
    bundle = read(tmp_path / "t.csv", show=["text"])
    assert [content[0] for content in bundle.items["content"]] == texts


def test_a_row_of_dashes_is_no_item(read, tmp_path):
    (tmp_path / "t.csv").write_text("text,score\n,-\nGood,1\nBad,0\n")
    assert len(read(tmp_path / "t.csv", show=["text"]).items) == 2


def test_long_markdown_tables_in_cells_are_not_taken_for_the_file_s_own(read, tmp_path):
    frame = reviews(2).assign(review="| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 9000)
    frame.to_csv(tmp_path / "t.csv", index=False)
    bundle = read(tmp_path / "t.csv", show=["review"])
    assert bundle.manifest.columns[0].form == "markdown"
    assert bundle.items["content"][1][0] == frame["review"][1]


def test_spaces_after_separators_are_padding_if_the_header_has_them(read, tmp_path):
    (tmp_path / "t.csv").write_text('kind, text, spans\na, "So, so", "[[0, 2, 1]]"\n')
    bundle = read(tmp_path / "t.csv", show=["text"], listed=["spans"])
    assert marked(bundle, "spans") == [["So"]]


@pytest.mark.parametrize(
    ("name", "text", "refusal"),
    [
        ("t.csv", 'text,kind\n"two\nlines",a\nb,\n', r"row 3 \(line 4\), column 'kind'"),
        ("t.csv", 'text,kind\n"Great" beer,a\n', "stray quotation mark .* line 2"),
        ("t.csv", f"text,kind\nb,a\n{'x' * 140_000},a\n", "row 3, .* over 100,000 characters"),
        ("t.csv", "text,kind\n" + "b,a\n" * 200_001, "up to 200,000 rows"),
        ("t.csv", "text,kind\n", "header row"),
        ("t.jsonl", '{"text": "a", "kind": "b"}\n\n{"text": "c"}\n', "row 3, column 'kind'"),
        ("t.jsonl", '{"text": "a"}\n{"text": \n', "Line 2 of t.jsonl"),
        ("t.jsonl", '{"text": "Nice \\ud83d", "kind": "a"}\n', "half of a character"),
        ("t.csv", "Good,1\nBad,0\nFine,1\n", "header seems to be missing from t.csv: line 1"),
        ("t.csv", "text,kind\n,(0 or 1)\nA,0\nB,1\nC,1\n", "Line 2 .* units or descriptions"),
        ("t.csv", "id,text,kind\n1,A,0\n2,B,1\nTotal,,1\n", "Line 4 .* seems to be a total"),
    ],
    ids=[
        "line",
        "quote",
        "long",
        "rows",
        "empty",
        "jsonl row",
        "jsonl",
        "surrogate",
        "header",
        "units",
        "total",
    ],
)
def test_a_faulty_file_is_refused_with_its_own_row(read, tmp_path, name, text, refusal):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=refusal):
        read(tmp_path / name, show=["text"], truth="kind")


@pytest.mark.parametrize("text", ["So very\r\ngood indeed", " So very good indeed"])
def test_spans_counted_in_another_spelling_of_the_text_are_refused(read, text):
    frame = pd.DataFrame({"text": [text], "spans": [[[8, 12, 1]]]})
    with pytest.raises(InputError, match=r"row 1, .* would fit if"):
        read(frame, show=["text"], listed=["spans"])


def test_json_lines_are_read_as_any_other_table(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"a": 1, "b": "x"}\n\n{"a": null, "b": "y"}\n')
    assert read_sheet(tmp_path / "t.jsonl")["a"].to_dict() == {1: "1", 3: ""}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "photos"
    (folder / "images").mkdir(parents=True)
    photo(0).save(folder / "images" / "a.jpg")
    photo(1).save(folder / "images" / "b.png")
    photo(2).save(folder / "c.bmp")
    (folder / "table.csv").write_text("photo,kind\nimages\\a.jpg,x\nb.png,y\n./c.bmp,x\n")
    return folder


def test_a_folder_and_its_zip_give_the_same_bundle(read, folder):
    bundle = read(folder, **PHOTOS)
    assert (
        bundle.cells(bundle.items["content"][0])["photo"] == (folder / "images/a.jpg").read_bytes()
    )
    assert bundle.cells(bundle.items["content"][2])["photo"].startswith(b"\x89PNG")
    archive = shutil.make_archive(str(folder), "zip", folder.parent, folder.name)
    assert read(archive, **PHOTOS).id == bundle.id


@pytest.mark.parametrize("name", ["../outside.png", "link.png", "{parent}/outside.png", "no.png"])
def test_a_cell_reaches_only_files_under_the_table_s_folder(read, folder, name):
    photo().save(folder.parent / "outside.png")
    (folder / "link.png").symlink_to(folder.parent / "outside.png")
    name = name.format(parent=folder.parent)
    (folder / "table.csv").write_text(f"photo,kind\nc.bmp,x\n{name},y\n")
    for source in [folder, folder / "table.csv"]:
        with pytest.raises(InputError, match=r"row 3, column 'photo': the file .* is missing"):
            read(source, **PHOTOS)


def test_an_image_that_was_cut_short_is_refused_with_its_row(read, folder):
    (folder / "images/a.jpg").write_bytes(encoded(photo(0, 200, 200), "JPEG")[:-4000])
    with pytest.raises(InputError, match=r"row 2, .* can't be read"):
        read(folder, **PHOTOS)


def test_an_array_that_needs_pickle_is_refused(read, folder):
    np.save(folder / "heat.npy", np.array([[{}, {}]]), allow_pickle=True)
    (folder / "table.csv").write_text("photo,kind,heat\nc.bmp,x,heat.npy\n")
    with pytest.raises(InputError, match=r"row 2, column 'heat': .* can't be read"):
        read(folder, listed=["heat"], **PHOTOS)


def test_a_folder_with_two_tables_is_refused(read, folder):
    (folder / "other.jsonl").write_text("{}")
    with pytest.raises(InputError, match=r"one table .* 'other.jsonl', 'table.csv'"):
        read(folder, **PHOTOS)


def test_images_inside_a_parquet_file_are_attached(read, tmp_path):
    data = encoded(photo())
    frame = pd.DataFrame({"photo": [{"bytes": data, "path": "a.png"}], "kind": ["x"]})
    frame.to_parquet(tmp_path / "t.parquet")
    bundle = read(tmp_path / "t.parquet", **PHOTOS)
    assert bundle.cells(bundle.items["content"][0]) == {"photo": data}


def test_an_attached_file_that_was_changed_is_not_shown(read, folder):
    bundle = read(folder, **PHOTOS)
    for path in (read.out / "attached").iterdir():
        path.write_bytes(encoded(photo(9)))
    with pytest.raises(InputError, match="was changed"):
        bundle.cells(bundle.items["content"][0])


def test_a_stored_table_is_a_bundle_of_text(tmp_path):
    stored = open_bundle(explainers.write_table(tmp_path / "reviews", reviews()))
    assert stored.manifest.capabilities == {"table"}
    assert json.loads(stored.cells(stored.items["content"][0])["highlights"]) == [[2, 7, 1]]


def test_writing_a_table_loads_no_torch():
    program = "import sys, explainers; explainers.write_table; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
