"""Works out the measures of decisions from their answers. Exports and analysis both use it."""

import numpy as np
import pandas as pd

ANSWERS = ["initial", "advice", "answer", "truth"]
NUMBERS = ["tolerance", "correct", "probability", "initial_probability"]


def derived(labels: pd.DataFrame, numbers: pd.DataFrame, is_class: pd.Series) -> pd.DataFrame:
    """`correct`, `error` and each of `analysis.decisions.MEASURES`, with NaN where undefined.

    Both tables have ANSWERS: as labels, and as numbers where they are such. `numbers` also has
    NUMBERS. Whatever a row lacks is missing in both.
    """
    errors = {name: (numbers[name] - numbers["truth"]).abs().round(12) for name in ANSWERS}

    def is_right(name: str) -> pd.Series:
        is_near = (errors[name] <= numbers["tolerance"]).astype(float)
        is_near = is_near.where(errors[name].notna() & numbers["tolerance"].notna())
        return equal(labels[name], labels["truth"]).where(is_class, is_near)

    correct = numbers["correct"].fillna(is_right("answer"))
    initial_correct = is_right("initial")
    advice_correct = is_right("advice")
    measures = {
        "correct": correct,
        "initial_correct": initial_correct,
        "advice_correct": advice_correct,
        "gain_over_self": correct - initial_correct,
        "gain_over_ai": correct - advice_correct,
        "error": errors["answer"],
        "initial_error": errors["initial"],
        "advice_error": errors["advice"],
        **of_classes(labels.where(is_class, axis=0)),
        **weights(numbers),
        **calibration(numbers["probability"], correct),
        **calibration(numbers["initial_probability"], initial_correct, "initial_"),
    }
    return pd.DataFrame(measures)


def equal(first: pd.Series, second: pd.Series) -> pd.Series:
    return (first == second).astype(float).where(first.notna() & second.notna())


def of_classes(labels: pd.DataFrame) -> dict[str, pd.Series]:
    """The last two are the relative AI reliance and self-reliance of Schemmer et al. (2023)."""
    follows = equal(labels["answer"], labels["advice"])
    first_right = equal(labels["initial"], labels["truth"])
    ai_right = equal(labels["advice"], labels["truth"])
    stays = equal(labels["answer"], labels["initial"])
    return {
        "agreement": follows,
        "switched": follows.where(equal(labels["initial"], labels["advice"]) == 0),
        "over_reliance": follows.where(ai_right == 0),
        "under_reliance": 1 - follows.where(ai_right == 1),
        "ai_reliance": follows.where((first_right == 0) & (ai_right == 1)),
        "self_reliance": stays.where((first_right == 1) & (ai_right == 0)),
    }


def weights(numbers: pd.DataFrame) -> dict[str, pd.Series]:
    distance = numbers["advice"] - numbers["initial"]
    is_same = np.isclose(numbers["advice"], numbers["initial"], rtol=1e-12, atol=0)
    weight = (numbers["answer"] - numbers["initial"]) / distance.mask(is_same) + 0.0  # no -0
    return {
        "weight_of_advice": weight,
        "weight_of_advice_absolute": weight.abs(),
        "weight_of_advice_clipped": weight.clip(0, 1),
    }


def calibration(stated: pd.Series, correct: pd.Series, prefix: str = "") -> dict[str, pd.Series]:
    excess = (stated - correct).round(12)
    return {f"{prefix}overconfidence": excess, f"{prefix}brier": (excess**2).round(12)}


def of_export(table: pd.DataFrame) -> pd.DataFrame:
    """For typed rows of a study's own answers, in which only a number has a tolerance."""
    is_decision = table["advice"].fillna("") != ""
    labels = table[ANSWERS].where(is_decision, axis=0).replace("", np.nan)
    is_class = table["tolerance"].isna()
    answers = labels.mask(is_class, axis=0).astype(float)
    others = table[NUMBERS].astype(float).where(is_decision, axis=0)
    return derived(labels, answers.join(others), is_class)
