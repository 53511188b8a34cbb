"""Which columns are found to go together, and what a recipe may state about them."""

import numpy as np
import pandas as pd
import pytest

import explainers
from explainers import InputError
from explainers.data.rules.limits import comparable
from tests.explainers.samples import voyagers

ROWS = 400


def read(cells, **options):
    table = pd.DataFrame(cells)
    return explainers.read_data(table.assign(y=table.index % 2), target="y", **options)


def sentences(data):
    return [tie.sentence for tie in data.rules.ties]


def kept(data, item, **changes):
    """What a change of these cells of the item becomes."""
    frames = [pd.DataFrame([item | changes]), pd.DataFrame([item])]
    values, items = (comparable(data.space.values(frame)) for frame in frames)
    return data.space.frame(data.rules.kept(values, items)).iloc[0].to_dict()


def tied_tables():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(20, 90, (2, ROWS)).round(1)
    town = rng.integers(30, size=ROWS)
    works = rng.random(ROWS) < 0.6
    days = np.datetime64("2024-01-01") + rng.integers(200, size=ROWS)
    dummies = pd.get_dummies(rng.choice(list("pqrs"), ROWS))
    return {
        "'town' determines 'land'.": {
            "town": [f"t{each}" for each in town],
            "land": np.array(["North", "East", "South"])[town % 3],
        },
        "'years' goes hand in hand with 'degree'.": {
            "years": town,
            "degree": [f"d{7 * each % 31}" for each in town],
        },
        "'wage' goes hand in hand with 'log'.": {"wage": a, "log": np.log(a)},
        "'hours' and 'works' rule out 2 combinations": {"hours": a * works, "works": works},
        "'c' follows from 'a', 'b', by adding": {"a": a, "b": b, "c": (a - 2 * b + 6).round(1)},
        "'bmi' follows from 'kg', 'm', by multiplying": {
            "kg": a,
            "m": (1.3 + b / 100).round(2),
            "bmi": (a / (1.3 + b / 100).round(2) ** 2).round(1),
        },
        "'s' follows from 'p', 'q', 'r'": dummies,
        "'part' is never above 'whole'.": {"whole": a, "part": (a * b / 90).round(1)},
        "'wait' and 'mode' rule out": {
            "wait": town // 2,
            "mode": np.where(
                np.isin(town // 2, [3, 9]), "air", rng.choice(["bus", "car", "air"], ROWS)
            ),
        },
        "'served' is at least 18 below 'age'.": {
            "age": a.round(),
            "served": ((a - 18) * b / 85).round().clip(max=a.round() - 18),
        },
        "'start' is never after 'end'.": {
            "start": days.astype("M8[M]"),
            "end": days + rng.integers(60, size=ROWS),
        },
        "'plan' and 'limit' rule out": {
            "plan": np.where(town < 9, 2.5, np.where(town < 20, 7.5, 9.5)),
            "limit": np.where(town < 9, 50, a),
        },
        "'in' is never after 'out'.": {"in": days, "out": days + rng.integers(60, size=ROWS)},
    }


TIED = tied_tables()


@pytest.mark.parametrize("sentence", TIED)
def test_a_tie_is_found(sentence):
    assert any(found.startswith(sentence) for found in sentences(read(TIED[sentence])))


def test_a_tie_is_found_among_many_columns_with_gaps():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(ROWS, 40)).round(2)).add_prefix("x")
    table = noise.assign(**TIED["'town' determines 'land'."])
    data = read(table.mask(rng.random(table.shape) < 0.05))
    assert sentences(data) == ["'town' determines 'land'."]


@pytest.mark.parametrize("seed", range(5))
def test_columns_that_are_only_correlated_are_not_tied(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(ROWS, 1)) + rng.normal(size=(ROWS, 6))
    columns = {f"x{i}": scores[:, i].round(2) for i in range(3)}
    columns |= {f"g{i}": np.digitize(scores[:, i], [-2, -1, 0, 1, 2]) for i in range(3, 6)}
    columns |= {
        f"n{i}": (5 * scores[:, 0] + rng.normal(0, 2, ROWS) + 90 * i).round() for i in range(3)
    }
    columns["rare"] = rng.choice(list("abcdef"), ROWS, p=[0.9, 0.04, 0.03, 0.01, 0.01, 0.01])
    assert sentences(read(columns)) == []


def test_copies_of_rows_are_no_evidence():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=60).round(3), "g": rng.choice(list("abc"), 60)})
    assert sentences(read(pd.concat([table] * 8, ignore_index=True))) == []


def test_one_real_case_makes_a_combination_possible():
    table = pd.DataFrame({"sex": ["m", "f"] * 200, "role": ["husband", "wife"] * 200})
    table.loc[399, "role"] = "husband"
    table["part"] = np.where(table.index < 50, "test", "train")
    data = read(table, test_column="part")
    assert kept(data, {"sex": "f", "role": "wife"}, role="husband")["sex"] == "f"


def test_two_rare_levels_that_never_met_stay_possible_beside_a_tie():
    rng = np.random.default_rng(0)
    meal = rng.choice(["none", "lunch", "dinner"], ROWS)
    dessert = np.where(meal == "none", "no meal", rng.choice(["cake", "fruit"], ROWS))
    meal[:8], dessert[:8] = "brunch", "cake"
    meal[8:16], dessert[8:16] = "lunch", "cheese"
    data = read({"meal": meal, "dessert": dessert})
    item = {"meal": "brunch", "dessert": "cake"}
    assert kept(data, item, dessert="cheese") == {"meal": "brunch", "dessert": "cheese"}
    assert kept(data, item, dessert="no meal") == {"meal": "none", "dessert": "no meal"}


VOYAGERS = voyagers().drop(columns=["bags", "port", "booked", "upgraded"])
ITEM = {"age": 30, "group": "adult", "deck": 1, "deck_name": "Upper", "siblings": 1, "parents": 0}
ITEM |= {"alone": "no", "fare": 20.0, "tax": 5.0, "total": 25.0}


@pytest.fixture(scope="module")
def voyage():
    return read(VOYAGERS)


@pytest.mark.parametrize(
    ("change", "follows"),
    [
        ({"deck": 3}, {"deck_name": "Lower"}),
        ({"deck_name": "Middle"}, {"deck": 2}),
        ({"age": 9}, {"group": "child"}),
        ({"group": "child"}, {"age": 15}),
        ({"siblings": 0}, {"alone": "yes"}),
        ({"alone": "yes"}, {"siblings": 0}),
        ({"fare": 31.5}, {"total": 36.5}),
        ({"siblings": 2}, {}),
    ],
)
def test_tied_columns_follow_a_change(voyage, change, follows):
    assert kept(voyage, ITEM, **change) == ITEM | change | follows


def test_a_column_tied_to_a_fixed_one_stays_too():
    data = read(VOYAGERS, columns={"deck_name": {"fixed": True}})
    assert kept(data, ITEM, deck=3, age=40) == ITEM | {"age": 40}


def test_an_independent_column_is_tied_to_none():
    data = read(VOYAGERS, columns={"deck_name": {"independent": True}})
    assert kept(data, ITEM, deck=3) == ITEM | {"deck": 3}


def test_an_item_keeps_its_own_contradiction(voyage):
    odd = ITEM | {"deck_name": "Lower"}
    assert kept(voyage, odd, age=40) == odd | {"age": 40}


@pytest.mark.parametrize("seed", range(3))
def test_any_mixture_of_rows_is_made_possible(voyage, seed):
    rng = np.random.default_rng(seed)
    items = voyage.train.values
    mixed = np.where(rng.random(items.shape) < 0.4, rng.permuted(items, axis=0), items)
    rows = voyage.space.frame(voyage.rules.kept(mixed, items))
    assert (rows != voyage.space.frame(items)).any(axis=1).mean() > 0.9
    assert (rows["deck_name"] == rows["deck"].map({1: "Upper", 2: "Middle", 3: "Lower"})).all()
    assert ((rows["age"] < 16) == (rows["group"] == "child")).all()
    assert ((rows["siblings"] + rows["parents"] == 0) == (rows["alone"] == "yes")).all()
    assert np.allclose(rows["fare"] + rows["tax"], rows["total"])


def stated_table():
    rng = np.random.default_rng(0)
    a, b = rng.integers(10, 40, (2, 120))
    kind = rng.choice(["p", "q"], 120)
    return {
        "a b": a,
        "c": b,
        "top": np.maximum(a, b),
        "far": a + 60,
        "kind": kind,
        "w": rng.choice(list("uvw"), 120),
    }


STATED = stated_table()
ROW = {"a b": 20, "c": 15, "top": 20, "far": 80, "kind": "p", "w": "u"}


def test_a_stated_formula_is_kept():
    columns = {"top": {"formula": "max(`a b`, C) * 2 ^ 0"}}
    assert kept(read(STATED, columns=columns), ROW, c=33)["top"] == 33


def test_a_stated_order_is_kept():
    apart = {name: {"independent": True} for name in STATED}
    data = read(STATED, columns=apart | {"c": {"at_most": "top", "independent": True}})
    assert kept(data, ROW, c=33) == ROW | {"c": 33, "top": 33}


def test_a_stated_combination_is_never_made():
    table = pd.DataFrame(STATED).query("not (kind == 'q' and w == 'u')").reset_index(drop=True)
    data = read(table, never=[{"kind": "Q", "w": "u"}])
    assert kept(data, ROW, kind="q") == ROW | {"kind": "q", "w": "v"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"top": {"formula": "c + 1"}}}, "% of the training rows break this rule"),
        ({"columns": {"top": {"at_most": "c"}}}, "% of the training rows break this rule"),
        ({"never": [{"kind": "p", "w": "u"}]}, "% of the training rows break this rule"),
        ({"columns": {"top": {"formula": "d + 1"}}}, "names 'd', which is no feature"),
        ({"columns": {"top": {"formula": "top + c"}}}, "not itself"),
        ({"columns": {"top": {"formula": "w + 1"}}}, "'w', which holds words"),
        ({"columns": {"top": {"formula": "c.sum()"}}}, "can't be read"),
        ({"columns": {"top": {"formula": "a b + 1"}}}, "backticks"),
        ({"columns": {"w": {"direction": "up"}}}, "levels with no order"),
        ({"columns": {"c": {"min": "2024-01-01"}}}, "bounds of 'c' must be numbers"),
        ({"columns": {"top": {"at_most": 40}}}, "Give that as its highest value"),
        ({"never": [{"kind": "z", "w": "u"}]}, "no level 'z'"),
        ({"never": [{"c": 1, "w": "u"}]}, "takes categories"),
    ],
)
def test_a_rule_that_cannot_be_meant_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        read(STATED, **options)
