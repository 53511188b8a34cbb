import openpyxl
import pandas as pd
import pytest

from surveys.domain.results import tables
from tests.support import BLOCK, Visitor, download, make_study
from tests.surveys.samples import FILLED, PANEL, QUESTIONNAIRE

READERS = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}


def table(client, layout, form):
    return READERS[form](download(client, f"{layout}.{form}"))


@pytest.fixture
def answered(project, monkeypatch):
    """secret0 only agreed. secret1 and secret2 finished. Each is exported in a piece of its own."""
    monkeypatch.setattr(tables, "ANSWERS_AT_ONCE", 1)
    make_study(project, cohorts=PANEL, blocks=[QUESTIONNAIRE, BLOCK])
    Visitor("/s/pilot/?id=secret0").agree()
    for name in ["secret1", "secret2"]:
        Visitor(f"/s/pilot/?id={name}").agree().advance().send(**FILLED).finish()


def test_the_long_table_has_a_row_for_each_scored_answer(answered, owner):
    for form in READERS:
        long = table(owner, "long", form)
        assert long["position"].tolist() == [1, 2, 3, 4] * 2, form
        assert long["correct"].sum() == 8, form
        assert "secret" not in long.to_csv(), form


def test_the_wide_table_has_a_row_for_each_person(answered, owner):
    for form in READERS:
        wide = table(owner, "wide", form)
        escape = "'" if form == "csv" else ""
        assert len(wide) == 3, form
        assert wide["excluded"].iloc[0] == "not finished", form
        assert wide["questionnaire: notes"].iloc[1] == f"{escape}=cmd\nline two"
        assert "secret" not in wide.to_csv(), form
        assert not undocumented(owner, wide), form


def test_the_events_have_a_row_for_each_entry(answered, owner):
    for form in READERS:
        events = table(owner, "events", form)
        assert len(events) == 18, form
        assert "secret" not in events.to_csv(), form
        assert not undocumented(owner, events), form


def undocumented(client, exported):
    """The columns that the codebook lacks, other than a block's items."""
    documented = set(table(client, "codebook", "csv")["column"])
    return {name for name in exported if not name.startswith("lsat")} - documented


def test_an_export_with_recruiters_ids_is_logged(answered, owner):
    assert b"secret1" in download(owner, "long.csv?ids").read()
    assert "with recruiters" in owner.get("/studies/pilot/log/").text


def test_no_typed_character_breaks_an_export(project, owner):
    make_study(project, blocks=[QUESTIONNAIRE, BLOCK])
    awkward = [*range(13), *range(14, 32), 0x7F, 0x85, 0xFFFE, 0xFFFF, 0x1FFFF]
    typed = "a" + "".join(map(chr, awkward)) + "z"
    Visitor().agree().advance().send(**FILLED | {"q3": typed}).finish()
    for form in READERS:
        (cell,) = table(owner, "wide", form)["questionnaire: notes"]
        assert cell.startswith("a"), form
        assert cell.endswith("z"), form
        assert len(cell) == len(typed), form


def test_text_stays_text_in_excel(project, owner):
    texts = ["<r>&</r>", "<r>", "{=1+1}", "#N/A", "https://a.example/"]
    make_study(project, blocks=[QUESTIONNAIRE, BLOCK])
    for text in texts:
        Visitor().agree().advance().send(**FILLED | {"q3": text})
    sheet = openpyxl.load_workbook(download(owner, "events.xlsx"))["answers"]
    for text in texts:
        (cell,) = [cell for row in sheet.rows for cell in row if cell.value == text]
        assert cell.data_type == "s", text
        assert cell.hyperlink is None, text


def test_a_failed_excel_export_leaves_no_answers_behind(study, owner, tmp_path, monkeypatch):
    Visitor().agree().finish()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("analysis.tables.export.EXCEL_ROWS", 2)
    assert "Excel holds" in owner.get("/studies/pilot/downloads/long.xlsx", follow=True).text
    assert not list(tmp_path.iterdir())
