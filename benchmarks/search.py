"""The default CLUE search beside the paper's algorithm, on the same models.

    python -m benchmarks.search [DATA ...]

The paper's algorithm runs in float32, one posterior sample at a time, for 30 steps, in batches of
256. Like the default, it searches equal rows only once. Its best weight is the one that gives the
most valid CLUEs a second. "Stopping early" is the same with the paper's stopping rule on.
"""

import sys
import time
from dataclasses import dataclass

import pandas as pd
import torch
from sklearn.datasets import load_breast_cancer, load_wine
from statsmodels.datasets import anes96

import explainers
from explainers.common.progress import silent
from explainers.common.vocabulary import KINDS
from explainers.methods import clue
from explainers.methods.problem import Problem
from explainers.methods.settings import paper_search
from explainers.models.device import choose_device, seeded
from explainers.models.model import train
from explainers.training.pipeline import settings_for
from explainers.training.recipe import Recipe

DIVISORS = [1, 3, 10, 30, 100]  # of the published lambda_x
OTHERS = {  # the search was tuned on the first, and never on the rest
    "breast cancer": lambda: read_table(load_breast_cancer(as_frame=True).frame, "target"),
    "wine": lambda: read_table(load_wine(as_frame=True).frame, "target"),
    "anes96": lambda: read_table(anes96.load_pandas().data.drop(columns="logpopul"), "vote"),
}


@dataclass(frozen=True)
class Outcome:
    valid: pd.DataFrame  # the size of each valid CLUE, by kind and row
    rate: float  # how many of them were found a second


@dataclass(frozen=True)
class PaperOutcomes:
    published: Outcome
    best: Outcome

    def speedups(self, ours):
        return f"{ours.rate / self.published.rate:.1f}x, {ours.rate / self.best.rate:.1f}x"


def read_table(frame, target):
    return explainers.read_data(frame, target=target)


def run_search(problems, search):
    tables = []
    seconds = 0
    for problem in problems:
        with seeded(0, problem.model.device):
            began = time.perf_counter()
            found = clue.find(problem, search)
            rows = found.rows.cpu()  # which waits for a GPU
            seconds += time.perf_counter() - began
        origin = problem.origin[found.rows]
        codec = problem.model.codec
        sizes = {
            "changed": (found.values != origin.values).sum(1).cpu(),
            "l1": codec.distance(codec.encode(found.values), origin.inputs).cpu(),
        }
        table = pd.DataFrame(sizes).assign(kind=problem.kind, row=rows)
        tables.append(table[problem.certain(found.values).cpu().numpy()])
    valid = pd.concat(tables).set_index(["kind", "row"])
    return Outcome(valid, len(valid) / seconds)


def run_paper_search(problems, published, early_stopping):
    outcomes = []
    for divisor in DIVISORS:
        changes = {"lambda_x": published.lambda_x / divisor, "early_stopping": early_stopping}
        outcomes.append(run_search(problems, published.model_copy(update=changes)))
    return PaperOutcomes(outcomes[0], best=max(outcomes, key=lambda outcome: outcome.rate))


def compare(name):
    data = OTHERS[name]() if name in OTHERS else explainers.read_data(name)
    preset = settings_for(data, Recipe())
    device = choose_device()
    with seeded(0, device):
        model = train(data, preset, device, silent)
    problems = [Problem.of(model, data, kind, preset.clue) for kind in KINDS]
    rejected = pd.Series({problem.kind: len(problem.items) for problem in problems})

    run_search(problems, preset.clue)  # a warm-up
    ours = run_search(problems, preset.clue)
    published = paper_search(name, data.space.type)
    paper = run_paper_search(problems, published, early_stopping=False)
    stopping_early = run_paper_search(problems, published, early_stopping=True)
    both = ours.valid.join(paper.best.valid.add_suffix("_paper"), how="inner").mean()
    published_share = len(paper.published.valid) / rejected.sum()
    best_share = len(paper.best.valid) / rejected.sum()
    cells = [
        name,
        f"{(ours.valid.groupby('kind').size() / rejected).min():.1%}",
        f"{published_share:.0%}, {best_share:.0%}",
        f"{ours.rate:,.0f}",
        paper.speedups(ours),
        stopping_early.speedups(ours),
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
