"""The time that strengths with intervals take, beside evalica's bootstrap if that is installed.

    python -m benchmarks.rankings

Both start from the same DataFrame of strings. evalica gets its winners ready-made, and its
quickest kind of interval.
"""

import importlib
import importlib.util
import time
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from analysis import rank

COMPARISONS = 100_000
SYSTEMS = 50
RESAMPLES = 100
REPEATS = 5


def arena(comparisons, rng):
    """A rater makes about 100 comparisons, and a prompt gets about 20."""
    merits = rng.normal(0, 0.7, SYSTEMS)
    names = np.array([f"model-{number}" for number in range(SYSTEMS)])
    a = rng.integers(SYSTEMS, size=comparisons)
    b = (a + rng.integers(1, SYSTEMS, comparisons)) % SYSTEMS
    has_won = rng.random(comparisons) < special.expit(merits[a] - merits[b])
    winner = np.where(rng.random(comparisons) < 0.1, "tie", np.where(has_won, "a", "b"))
    columns = {
        "participant": rng.integers(comparisons // 100, size=comparisons),
        "item": rng.integers(comparisons // 20, size=comparisons),
    }
    return pd.DataFrame(columns | {"a": names[a], "b": names[b], "winner": winner}).astype("str")


def cpu_seconds(work, repeats):
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return np.median(times)


def peak_megabytes(work):
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def against_evalica(frame):
    evalica = importlib.import_module("evalica")
    words = {"a": evalica.Winner.X, "b": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    games = [frame["a"].tolist(), frame["b"].tolist(), [words[word] for word in frame["winner"]]]
    bootstrap = partial(evalica.bootstrap, evalica.bradley_terry, *games)
    theirs = cpu_seconds(
        partial(bootstrap, n_resamples=RESAMPLES, bootstrap_method="percentile"), 1
    )
    ours = cpu_seconds(partial(rank, frame), REPEATS)
    logs = np.log(evalica.bradley_terry(*games).scores)
    gap = (rank(frame).set_index("system")["strength"] - (logs - logs.mean())).abs().max()
    print(f"evalica {evalica.__version__}: {theirs:.2f} s, {theirs / ours:.0f} times as long")
    print(f"The strengths differ by at most {gap:.0e}.")


def main():
    rng = np.random.default_rng(0)
    for size in [COMPARISONS, 10 * COMPARISONS]:
        work = partial(rank, arena(size, rng))
        print(f"{size:,}: {cpu_seconds(work, REPEATS):.3f} s, {peak_megabytes(work):.0f} MB")
    if importlib.util.find_spec("evalica"):
        against_evalica(arena(COMPARISONS, rng))


if __name__ == "__main__":
    main()
