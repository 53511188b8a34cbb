"""The default CLUE search beside the paper's algorithm, on the same models.

    python -m benchmarks.search [DATA ...]

The paper's algorithm runs in float32, one posterior sample at a time, for 30 steps, in batches of
256. Like the default, it searches equal rows only once. Its best weight is the one that gives the
most valid CLUEs a second. "Stopping early" is the same with the paper's stopping rule on.
"""

import sys
import time

import pandas as pd
import torch
from sklearn.datasets import load_breast_cancer, load_wine
from statsmodels.datasets import anes96

import explainers
from explainers.common.progress import silent
from explainers.common.vocabulary import KINDS
from explainers.methods import clue
from explainers.methods.problem import Problem
from explainers.models.device import choose_device, seeded
from explainers.models.model import train
from explainers.training.presets import PRESETS, paper_search

DIVISORS = [1, 3, 10, 30, 100]  # of the published lambda_x
OTHERS = {  # the search was tuned on the first, and never on the rest
    "breast cancer": lambda: (load_breast_cancer(as_frame=True).frame, "target"),
    "wine": lambda: (load_wine(as_frame=True).frame, "target"),
    "anes96": lambda: (anes96.load_pandas().data.drop(columns="logpopul"), "vote"),
}


def searched(problems, search):
    """The valid CLUEs of all three kinds, and how many were found a second."""
    tables, seconds = [], 0
    for problem in problems:
        with seeded(0, problem.model.device):
            began = time.perf_counter()
            found = clue.find(problem, search)
            rows = found.rows.cpu()  # which waits for a GPU
            seconds += time.perf_counter() - began
        origin, codec = problem.origin[found.rows], problem.model.codec
        sizes = {
            "changed": (found.values != origin.values).sum(1).cpu(),
            "l1": codec.distance(codec.encode(found.values), origin.inputs).cpu(),
        }
        table = pd.DataFrame(sizes).assign(kind=problem.kind, row=rows)
        tables.append(table[problem.certain(found.values).cpu().numpy()])
    valid = pd.concat(tables).set_index(["kind", "row"])
    return valid, len(valid) / seconds


def compare(name):
    frame, target = OTHERS[name]() if name in OTHERS else (name, None)
    data = explainers.read_data(frame, **({"target": target} if target else {}))
    preset, device = PRESETS["quick"][data.space.material], choose_device()
    with seeded(0, device):
        model = train(data, preset, device, silent)
    problems = [Problem.of(model, data, kind, preset.clue) for kind in KINDS]
    rejected = pd.Series({problem.kind: len(problem.items) for problem in problems})
    published = paper_search(name, data.space.type)
    searched(problems, preset.clue)  # a warm-up
    ours, rate = searched(problems, preset.clue)

    def paper(stopping):
        changes = [
            {"lambda_x": published.lambda_x / d, "early_stopping": stopping} for d in DIVISORS
        ]
        runs = [searched(problems, published.model_copy(update=change)) for change in changes]
        return runs[0], max(runs, key=lambda run: run[1])

    (first, best), early = paper(False), paper(True)
    both = ours.join(best[0].add_suffix("_paper"), how="inner").mean()
    cells = [
        name,
        f"{(ours.groupby('kind').size() / rejected).min():.1%}",
        f"{len(first[0]) / rejected.sum():.0%}, {len(best[0]) / rejected.sum():.0%}",
        f"{rate:,.0f}",
        f"{rate / first[1]:.1f}x, {rate / best[1]:.1f}x",
        f"{rate / early[0][1]:.1f}x, {rate / early[1][1]:.1f}x",
        f"{both['changed']:.1f} / {both['changed_paper']:.1f}",
        f"{both['l1']:.1f} / {both['l1_paper']:.1f}",
    ]
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    print(f"On {choose_device()}, with {torch.get_num_threads()} threads")
    print(
        "| Data | Valid, worst kind | Paper's valid: published, best | A second | Against "
        "published, best | The same, stopping early | Features: ours / best | L1: ours / best |"
    )
    for name in sys.argv[1:] or ["lsat", "compas", "mnist479", *OTHERS]:
        compare(name)
