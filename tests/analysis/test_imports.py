import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        (
            "import analysis.assumptions, analysis.protocol, analysis.ranking_assumptions",
            {"numpy", "pandas", "matplotlib"},
        ),
        ("import analysis.formats", {"pandas", "matplotlib"}),
        (
            "from analysis import compare, plan_ranking, power_curves, rank",
            {"gpboost", "matplotlib"},
        ),
    ],
    ids=["plan", "formats", "compare"],
)
def test_an_import_leaves_out_the_libraries_that_it_does_not_need(statement, unwanted):
    script = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert unwanted.intersection(loaded.split()) == set()
