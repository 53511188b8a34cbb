import io
import json

import openpyxl
import pandas as pd
import pytest

import analysis
from analysis.tables.export import WRITERS
from tests.analysis.test_statistics import answers
from tests.support import cli


def analysed(tmp_path, text, *options, fails=False):
    (tmp_path / "a.csv").write_text(text)
    result = cli("analyze", tmp_path / "a.csv", "--json", *options, fails=fails)
    return result.output if fails else json.loads(result.stdout)["comparisons"][0]


SAVED_AS = {
    "true and false": lambda t: t.assign(correct=t["correct"].map({1: "TRUE", 0: "false"})).to_csv(
        index=False
    ),
    "yes and no": lambda t: t.assign(correct=t["correct"].map({1: "Yes", 0: "no"})).to_csv(
        index=False, sep=";"
    ),
    "another order and case": lambda t: t[::-1].rename(columns=str.title).to_csv(),
    "a title and unanswered rows": lambda t: (
        "Pilot\n\n" + t.to_csv(index=False) + "0,a,99,\n0,a,98,NA\n"
    ),
    "items numbered within blocks": lambda t: t.assign(
        block=t["item"] // 6, item=t["item"] % 6
    ).to_csv(index=False),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_other_spellings_give_the_same_result(tmp_path, form):
    assert analysed(tmp_path, SAVED_AS[form](answers()))["p"] == pytest.approx(
        analysis.compare(answers())["p"].item()
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("3,a,5,1", "Participant '3' answers item '5' again on line 482"),
        ("3,b,99,1", "Participant '3' has several variants"),
        ("99,a,1,maybe", "line 482 has 'maybe'"),
        ("99,a,1,2", "line 482 has '2'"),
        (",a,1,1", "Line 482 has no value for 'participant'"),
        ("99,a,1,1,1", "line 482"),
    ],
)
def test_bad_rows_are_refused_by_name(tmp_path, line, message):
    assert message in analysed(tmp_path, answers().to_csv(index=False) + line, fails=True)


def test_simulated_answers_never_mix_with_peoples(tmp_path):
    table = answers().assign(simulated=lambda t: t["participant"] < 5)
    assert "mixes simulated" in analysed(tmp_path, table.to_csv(index=False), fails=True)
    report = analysis.analyze(table.assign(simulated=1))
    assert (
        "SIMULATED" in report.to_html()
        and "Simulated" in report.to_latex()
        and report.to_dict()["simulated"]
    )


def wide(tmp_path):
    (tmp_path / "key.csv").write_text(
        "Item,Answer\n" + "".join(f"Is case {i} certain?,yes\n" for i in range(12))
    )
    table = answers().assign(answer=lambda t: t["correct"].map({1: "Yes", 0: "No"}))
    return table.pivot(
        index=["participant", "variant"], columns="item", values="answer"
    ).reset_index("variant")


def test_qualtrics(tmp_path):
    table = wide(tmp_path).rename(columns=lambda i: "Group" if i == "variant" else f"Q{i}")
    table = table.assign(
        ResponseId=[f"R_{i}" for i in table.index], Finished="True", DistributionChannel="anonymous"
    )
    preview = table.head(1).assign(ResponseId="R_x", DistributionChannel="preview")
    texts = [f"Is case {name[1:]} certain?" if name[0] == "Q" else name for name in table]
    ids = [json.dumps({"ImportId": name}) for name in table]
    text = pd.concat([pd.DataFrame([texts, ids], columns=table.columns), preview, table]).to_csv(
        index=False
    )
    found = analysed(tmp_path, text, "--key", tmp_path / "key.csv", "--variant", "Group")
    assert found["p"] == pytest.approx(analysis.compare(answers())["p"].item())
    numeric = text.replace("Yes", "1").replace("No", "2")
    assert "spelled like the key" in analysed(
        tmp_path, numeric, "--key", tmp_path / "key.csv", "--variant", "Group", fails=True
    )


def test_google_forms_with_one_form_for_each_variant(tmp_path):
    for variant, part in wide(tmp_path).groupby("variant"):
        part = part.drop(columns="variant").rename(columns="Is case {} certain?".format)
        part.insert(0, "Timestamp", "2027/01/01 9:00:00 AM GMT")
        part.to_csv(tmp_path / f"{variant}.csv", index=False)
    frame = analysis.read_answers(
        [tmp_path / "a.csv", tmp_path / "b.csv"], key=tmp_path / "key.csv"
    )
    assert analysis.compare(frame)["p"].item() == pytest.approx(
        analysis.compare(answers())["p"].item()
    )


def test_the_report_keeps_names_as_text(tmp_path):
    table = answers().replace({"variant": {"a": "<script>$x_1$", "b": "50% & \\more"}})
    table.to_parquet(tmp_path / "a.parquet")
    cli(
        "analyze",
        tmp_path / "a.parquet",
        "--out",
        tmp_path / "r.html",
        "--out",
        tmp_path / "r.tex",
        "--figures",
        tmp_path,
    )
    html = (tmp_path / "r.html").read_text()
    assert "<script" not in html and "&lt;script&gt;" in html and "data:image/svg+xml" in html
    assert r"50\% \& \textbackslash{}more" in (tmp_path / "r.tex").read_text()
    assert (tmp_path / "groups.pdf").read_bytes().startswith(b"%PDF")


def test_free_text_never_becomes_a_formula():
    typed = ["=1+1", " @SUM(A1)", "-2+3", "+A1", "-1.5", "fine"]
    table, written = (
        pd.DataFrame({"=head": pd.array(typed, "str")}),
        {form: io.BytesIO() for form in WRITERS},
    )
    for form, file in written.items():
        WRITERS[form]([table[:3], table[3:]], file, pd.DataFrame({"column": ["x"]}))
        file.seek(0)
    assert (
        pd.read_csv(written["csv"], dtype=str)["'=head"].tolist()
        == ["'" + text for text in typed[:4]] + typed[4:]
    )
    cells = [row[0] for row in openpyxl.load_workbook(written["xlsx"])["answers"]]
    assert [cell.value for cell in cells] == ["=head", *typed] and {
        cell.data_type for cell in cells
    } == {"s"}
    assert pd.read_parquet(written["parquet"]).equals(table)
