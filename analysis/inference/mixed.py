"""The regression model that a paper would quote for a design. It carries no verdict."""

import logging
from dataclasses import dataclass, field, replace
from itertools import combinations, product

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from analysis.inference.codes import codes, combined
from analysis.inference.fit import Fit, RandomEffects
from analysis.inference.linear import count_levels, fit_linear
from analysis.inference.logistic import fit_logistic
from analysis.layout import Layout

logger = logging.getLogger(__name__)
MOST_LEVELS = 2_000  # of the smaller of the two sides, whose block is dense
MOST_WITH_SLOPES = 250_000  # answers in a logistic model; more would take many minutes
LARGEST_LOGIT = 10  # an estimate, error or SD beyond this means that the fit diverged


def no_terms() -> pd.DataFrame:
    return pd.DataFrame(columns=["name", "estimate", "se"])


@dataclass(frozen=True)
class MixedModel:
    family: str
    terms: pd.DataFrame = field(default_factory=no_terms)
    sd: dict[str, float] = field(default_factory=dict)
    problem: str = ""  # why there are no terms
    formula: str = ""  # as lme4 writes it


def family_for(binary: bool) -> str:
    return "logistic" if binary else "linear"


def fit_mixed(
    table: pd.DataFrame, layout: Layout, binary: bool, has_items: bool = True
) -> MixedModel:
    """A `baseline` column becomes a term. Whatever goes wrong is the model's `problem`."""
    table = table.dropna(subset=table.columns.intersection(["baseline"]))
    is_logistic = binary and has_items
    model = MixedModel(family_for(is_logistic))
    if table.empty or table.groupby("variant")["participant"].nunique().min() < 2:
        return replace(model, problem="it needs two or more participants in every variant")
    predictors = dummy_coded(table, layout)
    x = np.column_stack(list(predictors.values()))
    random = random_effects(table, has_items)
    if problem := why_not_estimable(table, x, random, is_logistic):
        return replace(model, problem=problem)

    fit_model = fit_logistic if is_logistic else fit_linear if random.people else fit_ordinary
    try:
        fit = fit_model(table["y"].to_numpy(float), x, random)
    except Exception as error:
        logger.warning("A mixed model could not be fitted: %s", error)
        return replace(model, problem=f"its library failed ({type(error).__name__})")
    if fit is None or has_diverged(fit, is_logistic):
        return replace(model, problem="the fit did not converge")
    terms = pd.DataFrame({"name": list(predictors), "estimate": fit.estimate, "se": fit.se})
    return replace(model, terms=terms, sd=fit.sd, formula=formula(table, layout, random))


def fit_ordinary(y: np.ndarray, x: np.ndarray, random: RandomEffects) -> Fit:
    """With one answer from each person, nothing is random but the residual."""
    fit = OLS(y, x).fit()
    return Fit(fit.params, fit.bse, {"residual": np.sqrt(fit.scale)})


def random_effects(table: pd.DataFrame, has_items: bool) -> RandomEffects:
    """Within subjects, the effect of a variant may differ between people and between items."""
    person = codes(table["participant"])
    variant = codes(table["variant"])
    person_variant = combined(person, variant)
    is_within = person_variant.max() > person.max()
    if not has_items:
        return RandomEffects({"participant": person} if is_within else {}, items={})
    item = codes(table["item"])
    if not is_within:
        return RandomEffects({"participant": person}, {"item": item})
    people = {"participant": person}
    if person_variant.max() + 1 < len(table):
        people["participant:variant"] = person_variant
    return RandomEffects(people, {"item": item, "item:variant": combined(item, variant)})


def dummy_coded(table: pd.DataFrame, layout: Layout) -> dict[str, np.ndarray]:
    """A column for each term. Each factor's first level and the first cohort are the intercept."""
    dummies = []
    for factor, levels in layout.factors.items():
        level = table["variant"].map({name: of[factor] for name, of in layout.variants.items()})
        present = [name for name in levels if (level == name).any()]
        dummies.append(
            {f"{factor} {name}": (level == name).to_numpy(float) for name in present[1:]}
        )
    columns = {"Intercept": np.ones(len(table))}
    for size in range(1, len(dummies) + 1):
        for factors in combinations(dummies, size):
            for parts in product(*(factor.items() for factor in factors)):
                names, values = zip(*parts, strict=True)
                columns[" : ".join(names)] = np.prod(values, axis=0)
    for cohort in sorted(table["cohort"].unique())[1:]:
        columns[f"cohort {cohort}"] = (table["cohort"] == cohort).to_numpy(float)
    if "baseline" in table:
        columns["baseline"] = table["baseline"].to_numpy(float)
    return columns


def formula(table: pd.DataFrame, layout: Layout, random: RandomEffects) -> str:
    terms = [" * ".join(layout.factors)]
    if table["cohort"].nunique() > 1:
        terms.append("cohort")
    if "baseline" in table:
        terms.append("baseline")
    terms += [f"(1|{name})" for name in random.people | random.items]
    return f"y ~ {' + '.join(terms)}"


def why_not_estimable(
    table: pd.DataFrame, x: np.ndarray, random: RandomEffects, is_logistic: bool
) -> str:
    """Empty if the model can be fitted."""
    people = table["participant"].nunique()
    items = table["item"].nunique()
    if random.items and (items < 2 or len(table) <= people + items):
        return "it needs several answers from each participant and to each question"
    if min(count_levels(random.people), count_levels(random.items)) > MOST_LEVELS:
        return "there are too many of both participants and questions"
    if is_logistic and len(random.items) > 1 and len(table) > MOST_WITH_SLOPES:
        return f"within subjects, it is fitted to at most {MOST_WITH_SLOPES:,} answers"
    if table.groupby("variant")["y"].nunique().min() < 2:
        return "all outcomes in one variant are the same"
    if is_logistic and table.groupby("cohort")["y"].nunique().min() < 2:
        return "all outcomes in one cohort are the same"
    if np.linalg.matrix_rank(x.T @ x) < x.shape[1] or len(table) <= x.shape[1]:
        return "its terms can't be told apart"
    return ""


def has_diverged(fit: Fit, is_logistic: bool) -> bool:
    numbers = np.array([*fit.estimate, *fit.se, *fit.sd.values()])
    if not np.isfinite(numbers).all() or (fit.se <= 0).any():
        return True
    return is_logistic and bool(np.abs(numbers).max() > LARGEST_LOGIT)
