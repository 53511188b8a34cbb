"""Results for tables that allow little or no inference."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analysis
from tests.analysis.samples import answers


def one_person_in_a_group(table):
    return table[table["participant"] <= 20]


def everyone_right(table):
    return table.assign(correct=1)


def perfect_separation(table):
    return table.assign(correct=table["variant"] == "b")


def an_empty_variant(table):
    only_a = table[table["variant"] == "a"]
    return only_a.astype({"variant": pd.CategoricalDtype(["a", "b"])})


def one_question(table):
    return table[table["item"] == 0]


def no_shared_question(table):
    return table.assign(item=table["variant"] + table["item"].astype(str))


def everyone_excluded(table):
    return table.assign(excluded="too fast")


REASONS = {
    one_person_in_a_group: "too few participants to tell",
    everyone_right: "don't differ",
    perfect_separation: "don't differ",
    an_empty_variant: "0 in b",
    one_question: "too few questions",
    no_shared_question: "the same questions",
    everyone_excluded: "too few participants",
}


@pytest.fixture(scope="module", params=list(REASONS))
def degenerate(request):
    return request.param


@pytest.fixture(scope="module")
def report(degenerate):
    return analysis.analyze(degenerate(answers()))


@pytest.fixture(scope="module")
def as_json(report):
    return json.loads(report.to_json())


def test_the_sentence_says_why_there_is_no_test(degenerate, as_json):
    assert REASONS[degenerate] in as_json["comparisons"][0]["sentence"]


def test_there_is_no_p_value(as_json):
    assert as_json["comparisons"][0]["p"] is None


def test_no_group_has_an_interval_without_width(as_json):
    for group in as_json["groups"]:
        if group["ci_low"] is not None:
            assert group["ci_low"] < group["ci_high"]


def test_latex_shows_no_nan(report):
    assert "nan" not in report.to_latex().lower()


def test_html_shows_no_nan(report):
    assert ">nan" not in report.to_html().lower()


TINY_ROWS = st.lists(
    st.tuples(st.integers(0, 5), st.integers(0, 3), st.booleans()),
    min_size=1,
    unique_by=lambda row: row[:2],
)


@given(TINY_ROWS)
def test_any_tiny_table_gets_intervals_around_its_means(rows):
    table = pd.DataFrame(rows, columns=["participant", "item", "correct"])
    table = table.assign(
        variant=table["participant"] % 2,
        seconds=table["item"],
        answer=table["correct"],
        truth=table["item"] > 1,
    )
    groups = json.loads(analysis.analyze(table).to_json())["groups"]
    for group in groups:
        if group["ci_low"] is not None:
            assert 0 <= group["ci_low"] <= group["mean"] <= group["ci_high"] <= 1
