import pytest

import analysis
from tests.analysis.samples import answers, printed_p, refusal


def with_true_and_false(table):
    words = table["correct"].map({1: "TRUE", 0: "false"})
    return table.assign(correct=words).to_csv(index=False)


def with_yes_and_no(table):
    words = table["correct"].map({1: "Yes", 0: "no"})
    return table.assign(correct=words).to_csv(index=False, sep=";")


def in_another_order_and_case(table):
    return table[::-1].rename(columns=str.title).to_csv()


def with_a_title_and_unanswered_rows(table):
    return "Pilot\n\n" + table.to_csv(index=False) + "0,a,99,\n0,a,98,NA\n"


def with_items_numbered_within_blocks(table):
    return table.assign(block=table["item"] // 6, item=table["item"] % 6).to_csv(index=False)


@pytest.mark.parametrize(
    "save",
    [
        with_true_and_false,
        with_yes_and_no,
        in_another_order_and_case,
        with_a_title_and_unanswered_rows,
        with_items_numbered_within_blocks,
    ],
)
def test_other_spellings_give_the_same_result(tmp_path, sample_p, save):
    assert printed_p(tmp_path, save(answers())) == pytest.approx(sample_p)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("3,a,5,1", "Participant '3' answers item '5' again on line 482"),
        ("3,b,99,1", "Participant '3' has several variants"),
        ("99,a,1,maybe", "line 482 has 'maybe'"),
        ("99,a,1,2", "line 482 has '2'"),
        (",a,1,1", "Line 482 has no value for 'participant'"),
        ("99,a,1,1,1", "Line 482 has a value beyond the header"),
    ],
)
def test_bad_rows_are_refused_by_name(tmp_path, line, message):
    text = answers().to_csv(index=False) + line
    assert message in refusal(tmp_path, text)


def test_simulated_answers_never_mix_with_peoples(tmp_path):
    table = answers()
    table["simulated"] = table["participant"] < 5
    assert "mixes simulated" in refusal(tmp_path, table.to_csv(index=False))


def test_a_measure_column_changes_no_result():
    without = analysis.analyze(answers())
    with_measure = analysis.analyze(answers().assign(measure="correct"))
    assert with_measure.to_json() == without.to_json()
