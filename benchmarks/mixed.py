"""The mixed models beside lme4, in one run. Needs R with lme4.

python -m benchmarks.mixed FILE PARTICIPANT VARIANT ITEM OUTCOME
"""

import statistics
import subprocess
import sys
import time

import numpy as np

from analysis.inference.mixed import fit_mixed
from analysis.tables.answers import tidy
from analysis.tables.reading import read_answers

LME4 = """
suppressMessages(library(lme4))
given <- commandArgs(TRUE)
d <- setNames(read.csv(given[1])[given[2:5]], c("participant", "variant", "item", "y"))
f <- y ~ variant + (1 | participant) + (1 | item)
fit <- function() if (all(d$y %in% 0:1)) glmer(f, d, binomial) else lmer(f, d)
found <- coef(summary(fit()))
cat(median(replicate(5, system.time(coef(summary(fit())))["elapsed"])), found[, 1], found[, 2])
"""


def main(file, *columns):
    answers = tidy(read_answers(file), *columns)
    model = fit(answers)  # untimed, like lme4's first fit
    our_seconds = statistics.median(seconds_to_fit(answers) for _ in range(5))
    ours = np.append(model.terms["estimate"], model.terms["se"])

    printed = subprocess.check_output(["Rscript", "-e", LME4, file, *columns], text=True)
    their_seconds, *theirs = map(float, printed.split())

    speedup = their_seconds / our_seconds
    largest_gap = np.abs(ours / theirs - 1).max()
    print(
        f"{model.family}: {our_seconds:.3f} s against lme4's {their_seconds:.3f} s, "
        f"{speedup:.1f}x; estimates and standard errors within {largest_gap:.2%}"
    )


def fit(answers):
    return fit_mixed(answers.table, answers.variants, answers.binary)


def seconds_to_fit(answers):
    began = time.perf_counter()
    fit(answers)
    return time.perf_counter() - began


if __name__ == "__main__":
    main(*sys.argv[1:])
