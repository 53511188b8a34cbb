"""Public tables, as their packages distribute them, from the file to an open study.

    python -m benchmarks.real_tables [untuned | tuned]

Only the target is named. The baseline is the same run with every column `independent`. R's tables
are saved by `write.csv`, so this needs Rscript with MASS, boot, lme4, lmerTest, nlme and psych.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.datasets

import explainers
from benchmarks.dependencies import broken
from explainers.common.vocabulary import KINDS
from studyplatform.home import prepare

METHODS = ["clue", "clue-clear", "local-sensitivity", "placebo"]
UNTUNED = {  # nothing was changed after these were first run
    "statsmodels::star98": "PR50M",
    "datasets::attenu": "accel",
    "datasets::infert": "case",
    "datasets::quakes": "mag",
    "MASS::crabs": "sex",
    "MASS::fgl": "type",
    "MASS::Melanoma": "status",
    "MASS::nlschools": "lang",
    "MASS::Pima.tr2": "type",
    "boot::cane": "r",
    "lme4::Arabidopsis": "total.fruits",
    "lmerTest::ham": "Informed.liking",
    "nlme::MathAchSchool": "Sector",
    "nlme::Remifentanil": "conc",
    "psych::sat.act": "ACT",
}
TUNED = {  # the search for ties was mended where these showed faults
    "statsmodels::grunfeld": "invest",
    "statsmodels::macrodata": "unemp",
    "statsmodels::modechoice": "choice",
    "statsmodels::randhie": "mdvis",
    "datasets::airquality": "Temp",
    "MASS::Aids2": "status",
    "MASS::biopsy": "class",
    "MASS::Boston": "medv",
    "MASS::cpus": "perf",
    "MASS::epil": "y",
    "MASS::survey": "Sex",
    "boot::channing": "cens",
    "lme4::grouseticks": "TICKS",
    "lmerTest::carrots": "Preference",
    "nlme::bdf": "langPOST",
}
SETS = {"untuned": UNTUNED, "tuned": TUNED}
TARGETS = UNTUNED | TUNED


def saved(name, folder):
    package, table = name.split("::")
    if package == "statsmodels":
        return Path(statsmodels.datasets.__file__).parent / table / f"{table}.csv"
    path = folder / f"{table}.csv"
    script = f"data({table}, package = '{package}'); write.csv({table}, '{path}')"
    subprocess.run(["Rscript", "-e", script], check=True)
    return path


def breaking(run, train):
    """Of all the changed rows, whether each breaks any dependency."""
    changed = [run.shown(method, kind).dropna(how="all") for method in METHODS for kind in KINDS]
    changed = pd.concat(changed)
    items = run.items().loc[changed.index].reset_index(drop=True)
    # A change has no more decimals than are shown, so all are compared at those.
    features = run.bundle.manifest.space.features
    decimals = {each.name: each.decimals for each in features if each.type == "number"}
    frames = [train, items, changed.reset_index(drop=True)]
    found = broken(*(frame.round(decimals) for frame in frames))
    return np.any([np.zeros(len(changed), bool), *found.values()], axis=0)


def explained(run):
    """Of all the rejected rows, whether each has a CLUE about which the model is certain."""
    marks = []
    for kind in KINDS:
        clues = run.shown("clue", kind)
        found = clues.dropna(how="all")
        is_valid = run.uncertainty(found)[kind] <= run.threshold(kind)
        marks.append(is_valid.reindex(clues.index, fill_value=False))
    return np.concatenate(marks)


def opened(project, bundle_folder):
    """What the model card's "Start a study" leads to."""
    from surveys.domain.design import opening, templates
    from surveys.domain.library import bundles

    bundle = bundles.add(project, bundle_folder)
    template = templates.suited_to(bundle)[0]
    study = templates.create(template, bundle, f"study-{bundle.pk}", bundle.name, "benchmark")
    try:
        opening.open_study(study, "benchmark")
    except explainers.InputError as error:
        return f"no: {error}"
    return "yes"


def measured(path, target, project, folder):
    data = explainers.read_data(path, target=target)
    train = data.frame(data.train)
    run = explainers.explain(data, folder / "tied", overwrite=True)
    apart = {name: {"independent": True} for name in data.space.columns}
    options = {"target": target, "columns": apart, "overwrite": True}
    baseline = explainers.explain(path, folder / "apart", **options) if data.rules.ties else run
    return {
        "ties": len(data.rules.ties),
        "broken": breaking(run, train),
        "broken without ties": breaking(baseline, train),
        "valid": explained(run),
        "opens": opened(project, folder / "tied"),
    }


def cell(value):
    is_marks = isinstance(value, np.ndarray)
    return f"{value.mean():.1%} of {len(value):,}" if is_marks else str(value)


def report(tables):
    """`tables` gives each name, with its file and its target."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["STUDYPLATFORM_HOME"] = home
        os.environ["DATABASE_URL"] = ""
        prepare()
        from surveys.domain.accounts import members

        project = members.named_project("Benchmark")
        print("| Table | Ties | Broken | Broken without ties | Valid CLUEs | Opens |")
        rows = []
        for name, path, target in tables:
            rows.append(measured(path, target, project, Path(home)))
            print(f"| {name} | {' | '.join(map(cell, rows[-1].values()))} |", flush=True)
        for measure in ["broken", "broken without ties", "valid"]:
            print(f"All, {measure}: {cell(np.concatenate([row[measure] for row in rows]))}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as files:
        names = SETS[sys.argv[1]] if sys.argv[1:] else UNTUNED
        report((name, saved(name, Path(files)), TARGETS[name]) for name in names)
