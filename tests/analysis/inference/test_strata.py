import numpy as np
import pandas as pd
import pytest
from scipy import stats

import analysis
from benchmarks import strata


def advised(errors=5, people=30):
    """Of 20 items, advice gains about 0.2 where it is right and loses 0.3 on the first few."""
    rng = np.random.default_rng(0)
    person, item = np.indices((2 * people, 20)).reshape(2, -1)
    effects = np.where(np.arange(20) < errors, -0.3, 0.2) + rng.normal(0, 0.05, 20)
    is_advised = person >= people
    frame = pd.DataFrame({"participant": person, "item": item})
    return frame.assign(
        variant=np.where(is_advised, "b", "a"),
        score=is_advised * effects[item] + rng.normal(0, 1e-6, len(item)),
        item_stratum=np.where(item < errors, "AI wrong", "AI right"),
    )


def compared(frame):
    return analysis.compare(frame, outcome="score").iloc[0]


def test_items_vary_only_within_their_strata():
    frame = advised()
    effects = frame.query("variant == 'b'").groupby(["item_stratum", "item"])["score"].mean()
    sizes = effects.groupby("item_stratum").size()
    parts = effects.groupby("item_stratum").var() * sizes**2 / (sizes - 1) / 20**2
    df = parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()
    half_width = stats.t.ppf(0.975, df) * np.sqrt(parts.sum())
    found = compared(frame)
    assert found["ci_high"] - found["difference"] == pytest.approx(half_width, rel=1e-4)
    assert found["p"] < 0.001
    assert compared(frame.drop(columns="item_stratum"))["p"] > 0.1


@pytest.mark.parametrize(
    "frame",
    [advised(errors=3), advised().assign(item_stratum=lambda rows: rows["participant"] % 2)],
    ids=["too few in one", "no property of items"],
)
def test_strata_that_cannot_be_used_change_nothing(frame):
    assert compared(frame)["p"] == compared(frame.drop(columns="item_stratum"))["p"]


@pytest.mark.parametrize("comparison", strata.COMPARISONS)
def test_intervals_cover_the_effect_on_items_in_that_mix(comparison):
    found = strata.coverage(comparison, strata.Case(30, 20, 5), strata.PULLS["usual"], 2000)
    assert found.share >= 0.94
    assert found.width < 0.85


@pytest.mark.parametrize(("errors", "is_used"), [(3, False), (4, True)])
def test_the_report_speaks_of_strata_only_as_they_were_used(errors, is_used):
    html = analysis.analyze(advised(errors, people=3), outcome="score").to_html()
    assert ("is right just as often" in html) == is_used
    assert ("estimated within strata" in html) == is_used
    assert ("may come in any mix" in html) != is_used
