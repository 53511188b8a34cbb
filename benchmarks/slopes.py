"""The headline test beside lmerTest with random slopes, on the same simulated studies.

python -m benchmarks.slopes [STUDIES]
"""

import io
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.assumptions import Assumptions
from analysis.inference.estimator import Estimator, comparable
from analysis.plan import ALPHA
from analysis.planning.simulation import imagine, world
from benchmarks.calibration import print_row
from benchmarks.null_studies import realistic

LMERTEST = """
suppressMessages(library(lmerTest))
d <- read.csv(file("stdin"))
model <- as.formula(commandArgs(TRUE))
control <- lmerControl(calc.derivs = FALSE)
for (y in d[startsWith(names(d), "study")]) {
  d$y <- y
  fit <- suppressWarnings(suppressMessages(lmer(model, d, control = control)))
  cat(coef(summary(fit))["tested", "Pr(>|t|)"], "")
}
"""
SLOPES = "y ~ tested + (tested | person) + (tested | item)"
MIXED = "y ~ a + b + tested + (b | person) + (1 + tested || item)"


@dataclass(frozen=True)
class Case:
    assumed: Assumptions
    people: int
    effect: float  # in residual SDs
    formula: str
    drop_outs: bool = False  # and two cohorts, as in `null_studies`


CASES = {
    "Within, 24 people, 16 items": Case(
        Assumptions(design="within", questions=16, effect_sd=0.3, slope_sd=0.3), 24, 0.35, SLOPES
    ),
    "Within, 60 people, 24 items": Case(
        Assumptions(design="within", questions=24, effect_sd=0.3, slope_sd=0.5), 60, 0.26, SLOPES
    ),
    "Within, 24 people, 16 items, no slopes": Case(
        Assumptions(design="within", questions=16, effect_sd=0, slope_sd=0), 24, 0.3, SLOPES
    ),
    "Mixed interaction, 2 x 24 people, 16 items": Case(
        Assumptions(design="mixed", interaction=True, questions=16, effect_sd=0.4), 24, 0.5, MIXED
    ),
    "Within, 60 people, 24 items, drop-outs and two cohorts": Case(
        Assumptions(design="within", questions=24, effect_sd=0.3, slope_sd=0.5),
        60,
        0.28,
        f"{SLOPES} + cohort",
        drop_outs=True,
    ),
}


def rejections(case, effect, studies, rng):
    """The shares of studies with p below 5%: ours, and lmerTest's."""
    assumed = case.assumed.model_copy(update={"treated": case.assumed.baseline})
    design = imagine(assumed, case.people, assumed.questions)
    if case.drop_outs:
        design = realistic(design, rng)
    trials = design.trials
    tested = design.loading[trials.cell]
    y = world(assumed, design, studies, rng).logits() + effect * tested[:, None]
    y += rng.standard_normal(y.shape)
    rows = comparable(trials, design.coefficients)
    ours = Estimator(trials[rows], design.coefficients).estimate(y[rows]).p()

    columns = {"person": trials.person, "item": trials.item, "tested": tested}
    columns |= {"a": trials.cell // 2 - 0.5, "b": trials.cell % 2 - 0.5, "cohort": trials.cohort}
    table = pd.DataFrame(columns).join(pd.DataFrame(y).add_prefix("study"))
    command = ["Rscript", "-e", LMERTEST, case.formula]
    printed = subprocess.check_output(command, input=table.to_csv(index=False), text=True)
    return np.mean(ours < ALPHA), np.mean(np.loadtxt(io.StringIO(printed)) < ALPHA)


def main(studies=300):
    rng = np.random.default_rng(0)
    print_row(["Design", "False positives: ours / lmerTest", "Power: ours / lmerTest"])
    print_row(["---"] * 3)
    for name, case in CASES.items():
        shares = [rejections(case, effect, studies, rng) for effect in [0, case.effect]]
        print_row([name, *(f"{ours:.1%} / {theirs:.1%}" for ours, theirs in shares)])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
