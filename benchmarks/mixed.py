"""The mixed models beside lmerTest, in one run. Needs R with lme4 and lmerTest.

    python -m benchmarks.mixed [FILE PARTICIPANT VARIANT ITEM OUTCOME]

Without a file, it fits simulated within-subject studies. R is given the report's own formula.
"""

import statistics
import subprocess
import sys
import time
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.inference.mixed import fit_mixed
from analysis.planning.simulation import right_answers
from analysis.tables.dataset import dataset_from
from analysis.tables.reading import read_answers

LMERTEST = """
suppressMessages(library(lmerTest))
given <- commandArgs(TRUE)
d <- read.csv(file("stdin"), colClasses = c(rep("factor", 3), "numeric"))
f <- as.formula(given[1])
fit <- function() coef(summary(if (all(d$y %in% 0:1)) glmer(f, d, binomial) else lmer(f, d)))
found <- fit()
seconds <- vapply(seq_len(as.numeric(given[2])), function(i) system.time(fit())[["elapsed"]], 0)
cat(median(c(seconds, if (!length(seconds)) 0)), found[, 1], found[, 2])
"""
WITHIN = [(40, 16, 2), (120, 24, 3), (1000, 24, 2)]  # people, items and variants


class Fitted(NamedTuple):
    seconds: float
    numbers: np.ndarray  # the estimates, and then their standard errors


def within_study(people, items, variants, binary):
    rng = np.random.default_rng([people, items])
    person, item = np.indices((people, items)).reshape(2, -1)
    variant = (person + item) % variants
    logits = 1 + 0.6 * variant + rng.normal(size=items)[item] + rng.normal(size=people)[person] / 2
    logits += rng.normal(size=(people, variants))[person, variant] / 2
    logits += rng.normal(size=(items, variants))[item, variant] / 2
    y = right_answers(logits, rng) if binary else logits + rng.standard_normal(len(logits))
    table = pd.DataFrame({"participant": person, "variant": variant, "item": item, "y": y})
    return dataset_from(table, outcome="y", within=True).primary


def fit(answers):
    return fit_mixed(answers.table, answers.layout, answers.binary)


def ours(answers, repeats):
    model = fit(answers)  # untimed, like R's first fit
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        fit(answers)
        seconds.append(time.perf_counter() - began)
    numbers = np.append(model.terms["estimate"], model.terms["se"])
    return Fitted(statistics.median(seconds or [0]), numbers)


def theirs(answers, repeats):
    table = answers.table[["participant", "variant", "item", "y"]].to_csv(index=False)
    command = ["Rscript", "-e", LMERTEST, fit(answers).formula, str(repeats)]
    seconds, *numbers = map(float, subprocess.check_output(command, input=table, text=True).split())
    return Fitted(seconds, np.array(numbers))


def compare(name, answers):
    here = ours(answers, repeats=3)
    in_r = theirs(answers, repeats=3)
    largest_gap = np.abs(here.numbers / in_r.numbers - 1).max()
    print(
        f"{name}, {fit(answers).family}: {here.seconds:.3f} s against R's {in_r.seconds:.3f} s, "
        f"{in_r.seconds / here.seconds:.1f}x; estimates and errors within {largest_gap:.2%}"
    )


def main(file=None, *columns):
    if file:
        options = dict(zip(["participant", "variant", "item", "outcome"], columns, strict=True))
        compare(file, dataset_from(read_answers(file), **options).primary)
        return
    for size in WITHIN:
        for binary in [False, True]:
            compare("{} people, {} items, {} variants".format(*size), within_study(*size, binary))


if __name__ == "__main__":
    main(*sys.argv[1:])
