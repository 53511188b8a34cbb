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
    answers, times = tidy(read_answers(file), *columns), []
    for _ in range(6):
        began = time.perf_counter()
        model = fit_mixed(answers.table, answers.variants, answers.binary)
        times.append(time.perf_counter() - began)
    printed = subprocess.check_output(["Rscript", "-e", LME4, file, *columns], text=True)
    seconds, *theirs = map(float, printed.split())
    ours, median = (
        np.append(model.terms["estimate"], model.terms["se"]),
        statistics.median(times[1:]),
    )
    print(
        f"{model.family}: {median:.3f} s against lme4's {seconds:.3f} s, {seconds / median:.1f}x; "
        f"estimates and standard errors within {np.abs(ours / theirs - 1).max():.2%}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
