import json

import pandas as pd
import pytest

import analysis
from tests.analysis.samples import answers, printed_p, refusal

QUESTIONS = [f"Is case {number} certain?" for number in range(12)]


@pytest.fixture
def key(tmp_path):
    path = tmp_path / "key.csv"
    pd.DataFrame({"Item": QUESTIONS, "Answer": "yes"}).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def wide():
    """The variant and a column for each question, under its text."""
    table = answers()
    table["answer"] = table["correct"].map({1: "Yes", 0: "No"})
    by_person = table.pivot(index=["participant", "variant"], columns="item", values="answer")
    return by_person.set_axis(QUESTIONS, axis=1).reset_index("variant")


@pytest.fixture(scope="module")
def qualtrics_export(wide):
    """With three header rows and a preview."""
    table = wide.rename(columns={"variant": "Group"}).assign(
        ResponseId=[f"R_{number}" for number in wide.index],
        Finished="True",
        DistributionChannel="anonymous",
    )
    texts = list(table.columns)
    table = table.rename(columns={text: f"Q{number}" for number, text in enumerate(QUESTIONS)})
    import_ids = [json.dumps({"ImportId": name}) for name in table.columns]
    header_rows = pd.DataFrame([texts, import_ids], columns=table.columns)
    preview = table.head(1).assign(ResponseId="R_x", DistributionChannel="preview")
    return pd.concat([header_rows, preview, table]).to_csv(index=False)


def test_a_qualtrics_export_gives_the_long_tables_result(tmp_path, key, qualtrics_export, sample_p):
    p_value = printed_p(tmp_path, qualtrics_export, "--key", key, "--variant", "Group")
    assert p_value == pytest.approx(sample_p)


def test_codes_are_refused_where_the_key_has_words(tmp_path, key, qualtrics_export):
    coded = qualtrics_export.replace("Yes", "1").replace("No", "2")
    assert "spelled like the key" in refusal(tmp_path, coded, "--key", key, "--variant", "Group")


def test_a_google_form_for_each_variant_gives_the_long_tables_result(tmp_path, key, wide, sample_p):
    for variant, people in wide.groupby("variant"):
        form = people.drop(columns="variant")
        form.insert(0, "Timestamp", "2027/01/01 9:00:00 AM GMT")
        form.to_csv(tmp_path / f"{variant}.csv", index=False)
    frame = analysis.read_answers([tmp_path / "a.csv", tmp_path / "b.csv"], key=key)
    assert analysis.compare(frame)["p"].item() == pytest.approx(sample_p)
