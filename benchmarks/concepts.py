"""Every set-up's scores and every selection rule's curve, over five seeds.

python -m benchmarks.concepts digit-strips path/to/birds
"""

import sys

import numpy as np
import pandas as pd

from explainers.common.progress import silent
from explainers.training.commands import build

SEEDS = range(5)


def corrections_needed(curve, share=0.9):
    """The fewest corrections that bring this share of the gain from correcting everything."""
    gain = np.array(curve["value"]) - curve["value"][0]
    return curve["counts"][np.argmax(gain / gain[-1] >= share)] if gain[-1] else np.nan


def spread(table):
    cells = table.groupby("name", sort=False).agg(lambda x: f"{x.mean():.3f} ± {x.std():.3f}")
    return cells.replace("nan ± nan", "").to_string()


def main(source, fields):
    cards = [
        build("concepts", source, fields | {"seed": seed}, "auto", silent).manifest.concepts.card
        for seed in SEEDS
    ]
    setups = [
        {"name": setup["name"]}
        | {key: setup[key]["value"] for key in ["target", "attributes", "ordinal"] if key in setup}
        for card in cards
        for setup in card["setups"]
    ]
    curves = [
        {
            "name": f"{c['rule']}, S={c['exponent'] or 'inf'}, oracle errs {c['oracle_error']:.0%}",
            "area": c["area"],
            "all corrected": c["value"][-1],
            "needed for 90%": np.nan if c["oracle_error"] else corrections_needed(c),
        }
        for card in cards
        for c in card["curves"]
    ]
    print(source, fields, f"{cards[0]['curves'][0]['counts'][-1]} attributes")
    print(spread(pd.DataFrame(setups)), spread(pd.DataFrame(curves)), sep="\n", flush=True)


if __name__ == "__main__":
    for source in sys.argv[1:]:
        main(source, {})
