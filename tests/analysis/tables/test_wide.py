"""Exports of Qualtrics and Google Forms, scored against a key."""

import pytest

import analysis
from explainers import InputError

SAME_TEXT = "Zeitstempel,variant,Sure?,Sure?\n04.01.2027 09:00:00,a,Ja,Nein\n"
SAME_TEXT += "04.01.2027 09:05:00,b,Ja,Ja\n"
SAME_TEXT_IN_QUALTRICS = "ResponseId,variant,Q1,Q2\nResponse ID,variant,Sure?,Sure?\n"
SAME_TEXT_IN_QUALTRICS += "R_a,a,Ja,Nein\nR_b,b,Ja,Ja\n"


@pytest.fixture
def read(tmp_path):
    def read(export, key="Q1,Yes\n"):
        (tmp_path / "export.csv").write_text(export)
        (tmp_path / "key.csv").write_text(f"item,answer\n{key}")
        return analysis.read_answers(tmp_path / "export.csv", key=tmp_path / "key.csv")

    return read


def scores(answers):
    return answers["correct"].map({"True": 1, "False": 0, "": None}).tolist()


@pytest.mark.parametrize("texts", ["ResponseID,Status,Finished", "Antwort-ID,Typ,Beendet"])
def test_an_older_qualtrics_export_has_its_ids_and_exclusions(read, texts):
    rows = "R_a,0,1,a,Yes\nR_b,0,0,b,No\nR_c,1,1,b,No\n"
    answers = read(f"V1,V7,V10,variant,Q1\n{texts},variant,Sure?\n{rows}")
    excluded = answers.set_index("participant")["excluded"].to_dict()
    assert excluded == {"R_a": "", "R_b": "not finished", "R_c": "preview"}


def test_a_preview_needs_no_variant(read):
    answers = read("ResponseId,Status,variant,Q1\nR_a,0,a,Yes\nR_b,1,,No\n")
    assert answers["participant"].tolist() == ["R_a"]


@pytest.mark.parametrize("export", [SAME_TEXT, SAME_TEXT_IN_QUALTRICS], ids=["forms", "qualtrics"])
def test_questions_with_one_text_take_the_key_s_rows_in_order(read, export):
    assert scores(read(export, "Sure?,Ja\nSure?,Nein\n")) == [1, 1, 1, 0]


def test_one_row_of_the_key_for_several_questions_is_refused(read):
    with pytest.raises(InputError, match=r"2 questions have the text 'Sure\?'.* line 2"):
        read(SAME_TEXT, "Sure?,Ja\n")


def test_one_of_several_questions_with_one_text_can_be_named(read):
    assert scores(read(SAME_TEXT, "Sure? (2),Nein\n")) == [1, 0]


@pytest.mark.parametrize(
    ("truth", "cells"),
    [("1,3", ["3,1", "1,3", "1,2,3"]), ("Cat, Dog", ["Dog;Cat", "cat,dog", "Cat"])],
)
def test_the_order_of_choices_does_not_count(read, truth, cells):
    rows = "".join(f'a,"{cell}"\n' for cell in cells)
    assert scores(read(f"variant,Q1\n{rows}", f'Q1,"{truth}"\n')) == [1, 1, 0]


@pytest.mark.parametrize(
    ("truth", "cells"),
    [
        ("1,2,3", ["1,2,3", "3,2,1", "2,1,3"]),
        ("2,5", ["2,5", "5,2", "3"]),
        ("More sure, less right", ["More sure, less right", "Less right, more sure", "No, never"]),
    ],
)
def test_the_order_counts_in_a_ranking_a_number_and_a_phrase(read, truth, cells):
    rows = "".join(f'a,"{cell}"\n' for cell in cells)
    answers = read(f"variant,Q1\n{rows}", f'Q1,"{truth}"\n')
    assert scores(answers) == [1, 0, 0]
    assert f"count as wrong, such as {cells[1]!r} on line 3" in answers.attrs["notes"][0]


@pytest.mark.parametrize(("order", "expected"), [("Any", [1, 1]), ("exact", [1, 0])])
def test_the_key_can_say_whether_the_order_counts(tmp_path, order, expected):
    (tmp_path / "wide.csv").write_text('variant,Q1\na,"1,3"\nb,"3,1"\n')
    (tmp_path / "key.csv").write_text(f'item,answer,order\nQ1,"1,3",{order}\n')
    assert scores(analysis.read_answers(tmp_path / "wide.csv", tmp_path / "key.csv")) == expected


@pytest.mark.parametrize("first", ["p0,c,dont know,dont know", "p0,c,many,few", "preview,a,1,2"])
def test_an_odd_first_response_is_no_second_header(read, first):
    ids = "R_" if first.startswith("preview") else "p"
    rows = "".join(f"{ids}{row},{'ab'[row % 2]},{row},2\n" for row in range(1, 9))
    answers = read(f"participant,variant,Q1,Q2\n{first}\n{rows}", "Q1,1\nQ2,2\n")
    assert answers["participant"].nunique() == 9


def test_a_number_is_right_however_it_is_written(read):
    assert scores(read("variant,Q1\na,2.50\na,2.5E+00\nb,25\n", "Q1,2.5\n")) == [1, 1, 0]


def test_numbers_with_decimal_commas_are_not_choices(read):
    assert scores(read("variant;Q1\na;1,5\na;5,1\nb;0,5\n", 'Q1,"1,5"\n')) == [1, 0, 0]


@pytest.mark.parametrize(("yes", "no"), [("Wahr", "Falsch"), ("VRAI", "FAUX"), ("1.0", "0.0")])
def test_unfinished_responses_are_excluded_in_any_known_language(read, yes, no):
    answers = read(f"Finished,variant,Q1\n{yes},a,Yes\n{no},b,No\n")
    assert answers["excluded"].tolist() == ["", "not finished"]


def test_an_unknown_word_for_finished_is_refused(read):
    with pytest.raises(InputError, match="line 2 has 'Benar'"):
        read("Finished,variant,Q1\nBenar,a,Yes\nSalah,b,No\n")


def test_progress_tells_who_finished_in_an_unknown_language(read):
    rows = "R_a,100,Benar,a,Yes\nR_b,40,Salah,b,No\n"
    answers = read(f"ResponseId,Progress,Finished,variant,Q1\n{rows}")
    assert answers["excluded"].tolist() == ["", "not finished"]


def test_one_numbered_question_among_worded_ones_is_refused(read):
    with pytest.raises(InputError, match=r"No answer to 'Q2' .* line 2 has '1'"):
        read("variant,Q1,Q2\na,Yes,1\nb,No,2\n", "Q1,Yes\nQ2,Yes\n")


def test_a_numbered_question_is_scored_by_a_number_in_the_key(read):
    assert scores(read("variant,Q1,Q2\na,Yes,1\nb,No,2\n", "Q1,Yes\nQ2,2\n")) == [1, 0, 0, 1]


def test_a_question_that_nobody_got_right_gets_a_note_in_the_report(read):
    answers = read("variant,Q1,Q2\na,Yes,Ja\nb,No,Nein\n", "Q1,Yes\nQ2,Yes\n")
    assert "Nobody gave the key's answer to 'Q2'" in analysis.analyze(answers).notes[-1]


@pytest.mark.parametrize("blank", ["-99", "NA"])
def test_a_code_for_no_answer_is_not_a_wrong_answer(read, blank):
    answers = read(f"ResponseId,variant,Q1\nR_a,a,Yes\nR_b,b,{blank}\n")
    assert answers["correct"].tolist() == ["True", ""]


def test_a_second_response_is_refused_with_its_own_line(read):
    with pytest.raises(InputError, match="'Ann' answers item 'Q1' again on line 4"):
        read("participant,variant,Q1\nAnn,a,Yes\nBob,b,No\nAnn,a,No\n")
