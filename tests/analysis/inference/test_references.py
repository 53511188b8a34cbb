"""Known results. R supplies its own data sets, and fits the models that ours must match."""

import io
import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import analysis
from benchmarks import mixed
from tests.support import cli, reference

R_PACKAGES = ["lmerTest", "psych", "nlme", "MASS"]


@pytest.fixture(scope="module")
def r_packages():
    script = "stopifnot(commandArgs(TRUE) %in% .packages(all.available = TRUE))"
    if not shutil.which("Rscript") or subprocess.call(["Rscript", "-e", script, *R_PACKAGES]):
        pytest.skip(f"R with {', '.join(R_PACKAGES)} is not installed")


needs_r = pytest.mark.usefixtures("r_packages")


def r_table(expression):
    script = f"write.csv({expression}, row.names = FALSE)"
    return pd.read_csv(io.StringIO(subprocess.check_output(["Rscript", "-e", script], text=True)))


def test_the_interaction_in_the_apartments_study():
    file = reference("reference/apartments-factorial.csv")
    printed = cli("analyze", file, "--factors=transparency,features", "--outcome=error", "--json")
    effects = pd.DataFrame(json.loads(printed.stdout)["effects"]).set_index("term")

    half_widths = (effects["fixed_ci_high"] - effects["fixed_ci_low"]) / 2
    quantiles = stats.t.ppf((1 + effects["level"]) / 2, 994)
    f_values = (effects["estimate"] / half_widths * quantiles) ** 2
    assert f_values.to_dict() == pytest.approx(
        {"transparency": 12.57, "features": 119.54, "transparency:features": 41.48}, rel=0.01
    )


@needs_r
def test_machines_b_against_a_is_the_paired_t_test():
    means = r_table("aggregate(score ~ Worker + Machine, nlme::Machines, mean)")
    columns = {"participant": "Worker", "variant": "Machine", "outcome": "score"}

    comparison = analysis.compare(means, within=True, **columns).iloc[0]

    assert comparison["difference"] == pytest.approx(7.967, abs=0.001)
    assert comparison["difference"] / comparison["se"] == pytest.approx(3.291, abs=0.001)
    assert comparison["df"] == pytest.approx(5)


@needs_r
def test_machines_with_their_three_runs_as_items_give_the_same_test_on_those_runs():
    runs = r_table("nlme::Machines").assign(item=np.tile([1, 2, 3], 18))
    columns = {"participant": "Worker", "variant": "Machine", "outcome": "score"}
    comparison = analysis.compare(runs, within=True, **columns).iloc[0]
    assert comparison["fixed_p"] == pytest.approx(2 * stats.t.sf(3.291, 5), rel=1e-3)


@needs_r
def test_anorexia_is_adjusted_for_the_weight_before():
    patients = r_table("MASS::anorexia").rename_axis("participant").reset_index()
    options = {"variant": "Treat", "outcome": "Postwt", "before": "Prewt", "baseline": "Cont"}

    report = analysis.analyze(patients, **options)

    assert report.effects["estimate"][:2].tolist() == pytest.approx([4.097, 8.660], abs=0.001)
    assert report.mixed_model.terms["se"][1:3].tolist() == pytest.approx([1.893, 2.193], abs=0.001)


@needs_r
def test_alpha_and_omega_of_agreeableness():
    fit = "factanal(na.omit(psych::bfi[1:5]), 1)"
    loadings = r_table(f"with({fit}, data.frame(loading = abs(loadings[, 1]), uniquenesses))")
    responses = r_table("psych::bfi[1:5]")
    sd = responses.dropna().std().to_numpy()
    common = (loadings["loading"] @ sd) ** 2

    found = analysis.reliability(responses, reverse=["A1"])

    assert found.participants == 2709
    assert found.alpha == pytest.approx(0.7038, abs=0.0001)
    assert found.omega == pytest.approx(
        common / (common + loadings["uniquenesses"] @ sd**2), abs=1e-3
    )


@needs_r
@pytest.mark.parametrize("binary", [False, True], ids=["linear", "logistic"])
def test_a_within_subject_mixed_model_agrees_with_lmertest(binary):
    answers = mixed.within_study(people=30, items=12, variants=2, binary=binary)
    expected = mixed.theirs(answers, repeats=0).numbers
    assert mixed.ours(answers, repeats=0).numbers == pytest.approx(expected, rel=0.02)
