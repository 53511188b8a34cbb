"""What a program that copies the nearest example scores under each design, with each method.

    python -m benchmarks.designs FOLDER [DATA ...]

Bundles are trained into FOLDER, unless they are there already. Each figure is the mean over 50
seeds of a block of six questions, for aleatoric and epistemic uncertainty. Draws at ceiling are
kept in, although a study would pass over them.
"""

import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_wine
from statsmodels.datasets import anes96, fair

import explainers
from explainers.common.errors import InputError
from studyplatform.home import prepare

SEEDS = range(50)
DESIGNS = ["neighbours", "paired", "random"]
METHODS = ["clue", "clue-clear", "placebo", "local-sensitivity", "nearest"]
UNTUNED = {  # no design was tried on these while it was being written
    "anes96": lambda: (anes96.load_pandas().data.drop(columns="logpopul"), "vote"),
    "fair": lambda: (fair.load_pandas().data, "rate_marriage"),
    "wine": lambda: (load_wine(as_frame=True).frame, "target"),
}


def trained(folder, name):
    if not (folder / name).exists():
        data, target = UNTUNED[name]() if name in UNTUNED else (name, None)
        explainers.explain(data, folder / name, **({"target": target} if target else {}))
    return folder / name


def scores(project, block, seed):
    from surveys.domain.design import drawing
    from surveys.studyfile.schema import StudyFile
    from surveys.tasktypes.designers import designer_of
    from surveys.tasktypes.forecast.learners import accuracies, closeness
    from surveys.tasktypes.forecast.selection import as_picked

    spec = StudyFile(slug="b", title="b", variants={"all": METHODS}, blocks=[block], seed=seed)
    (frozen,) = drawing.draw(project, spec).survey().blocks
    pool = designer_of(frozen.settings).pool(drawing.setting_of(project, spec))
    picked = as_picked(pool, frozen)
    variants = {"labels": []} | {method: [method] for method in METHODS}
    found = {
        variant: accuracies(pool, picked, methods)["nearest_example"]
        for variant, methods in variants.items()
    }
    return found | {"distance": closeness(pool, picked)}


def row(project, reference, task, design):
    block = {"task": task, "bundle": reference, "context_by": design, "allow_ceiling": True}
    try:
        table = pd.DataFrame(
            scores(project, block | {"uncertainty": kind}, seed) | {"kind": kind}
            for kind in ["aleatoric", "epistemic"]
            for seed in SEEDS
        )
    except InputError:
        return ["too few items"]
    by_kind = 100 * table.groupby("kind").mean()
    labels = ", ".join(f"{share:.0f}" for share in by_kind["labels"])
    return [labels, *(f"{share:.0f}" for share in by_kind.drop(columns="labels").mean())]


if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    with tempfile.TemporaryDirectory() as home:
        os.environ["STUDYPLATFORM_HOME"] = home
        os.environ["DATABASE_URL"] = ""
        prepare()
        from surveys.domain.accounts import members
        from surveys.domain.library import bundles

        project = members.named_project("Benchmark")
        stored = {
            name: bundles.add(project, trained(Path(folder), name))
            for name in names or ["lsat", "compas", *UNTUNED, "mnist479"]
        }
        for task in ["uncertainty", "prediction"]:
            print(f"\n{task}\n| Design | Data | Labels only |", " | ".join(METHODS), "| Distance |")
            for design in DESIGNS:
                for name, bundle in stored.items():
                    cells = [design, name, *row(project, bundle.reference, task, design)]
                    print("|", " | ".join(cells), "|", flush=True)
