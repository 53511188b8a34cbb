"""Every set-up's scores and every selection rule's curve, over five seeds.

python -m benchmarks.concepts digit-strips path/to/birds
"""

import sys

import numpy as np
import pandas as pd

from explainers.common.progress import silent
from explainers.training.build import build

SEEDS = range(5)


def corrections_needed(curve, share=0.9):
    """The fewest corrections that bring this share of the gain from correcting everything."""
    gain = np.array(curve["value"]) - curve["value"][0]
    return curve["counts"][np.argmax(gain / gain[-1] >= share)] if gain[-1] else np.nan


def mean_and_sd(values):
    return f"{values.mean():.3f} ± {values.std():.3f}"


def over_seeds(rows):
    cells = pd.DataFrame(rows).groupby("name", sort=False).agg(mean_and_sd)
    return cells.replace("nan ± nan", "").to_string()


def setup_row(setup):
    scores = [key for key in ["target", "attributes", "ordinal"] if key in setup]
    return {"name": setup["name"]} | {key: setup[key]["value"] for key in scores}


def curve_row(curve):
    exponent = curve["exponent"] or "inf"
    return {
        "name": f"{curve['rule']}, S={exponent}, oracle errs {curve['oracle_error']:.0%}",
        "area": curve["area"],
        "all corrected": curve["value"][-1],
        "needed for 90%": np.nan if curve["oracle_error"] else corrections_needed(curve),
    }


def main(source):
    cards = [
        build("concepts", source, {"seed": seed}, "auto", silent).manifest.concepts.card
        for seed in SEEDS
    ]
    attribute_count = cards[0]["curves"][0]["counts"][-1]
    print(source, f"{attribute_count} attributes")
    print(over_seeds([setup_row(setup) for card in cards for setup in card["setups"]]))
    print(over_seeds([curve_row(curve) for card in cards for curve in card["curves"]]), flush=True)


if __name__ == "__main__":
    for source in sys.argv[1:]:
        main(source)
