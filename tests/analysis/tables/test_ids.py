"""Ids and lists of choices in a long table."""

import pytest

import analysis
from explainers import InputError
from tests.analysis.samples import answers


@pytest.fixture
def table():
    return answers().astype({"participant": "str", "item": "str"})


@pytest.mark.parametrize("column", ["participant", "item"])
def test_ids_that_differ_only_in_case_are_different(table, sample_p, column):
    table[column] = table[column].replace({"0": "R_aB", "1": "R_Ab"})
    assert analysis.compare(table)["p"].item() == pytest.approx(sample_p)


@pytest.mark.parametrize("column", ["participant", "item"])
def test_an_id_that_was_once_typed_in_another_case_is_refused(table, column):
    table[column] = "X" + table[column]
    table.loc[0, column] = "x0"
    with pytest.raises(InputError, match="'x0' on line 1, and 'X0' elsewhere"):
        analysis.compare(table)


def test_false_in_another_language_excludes_nobody(table, sample_p):
    assert analysis.compare(table.assign(excluded="FALSCH"))["p"].item() == pytest.approx(sample_p)


def test_choices_are_no_sign_of_decimal_commas(table):
    table["seconds"] = [f"1.{100 + row}" for row in table.index]
    with_choices = table.assign(liked=["1,2", "1,2,3"] * (len(table) // 2))
    expected = analysis.compare(table, outcome="seconds")["difference"].item()
    assert analysis.compare(with_choices, outcome="seconds")["difference"].item() == expected


def test_the_report_says_why_a_comparison_has_fewer_people(table):
    table.loc[table["participant"] == "0", "item"] += " of their own"
    assert "only the questions that each of its variants had" in analysis.analyze(table).to_html()
