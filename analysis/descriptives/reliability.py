"""How well a scale's questions hang together: Cronbach's alpha and McDonald's omega."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from statsmodels.multivariate.factor import Factor

from analysis.plan import ALPHA
from analysis.tables.columns import read_outcomes
from explainers.common.cells import decimal_mark
from explainers.common.errors import InputError
from explainers.common.sheets import as_text, find_column, matching_columns

CLEAR_Z = 3
FEWEST_PEOPLE = 3
FEWEST_FOR_OMEGA = 3  # questions: with two, a factor's loadings can't be told
LEAST_UNIQUENESS = 1e-3  # below this, the fit has made one question the whole factor


@dataclass(frozen=True)
class Reliability:
    """What can't be computed is NaN."""

    participants: int  # who answered every question
    questions: int
    alpha: float = math.nan
    alpha_low: float = math.nan  # Feldt's 95% interval
    alpha_high: float = math.nan
    omega: float = math.nan
    against: tuple[str, ...] = ()  # questions that run against the rest, as if not reversed


def reliability(frame: pd.DataFrame, reverse: Sequence[str] = ()) -> Reliability:
    """`frame` has a column for each question, and may have one called participant.

    Rows with a missing answer are left out.
    """
    text = as_text(frame)
    text = text.drop(columns=matching_columns(text, "participant"))
    if len(text.columns) < 2:
        raise InputError("A scale needs two or more questions, each in a column.")
    decimal = decimal_mark(text)
    responses = pd.DataFrame({name: read_outcomes(text[name], decimal) for name in text})
    names = [reverse] if isinstance(reverse, str) else reverse
    reversed_columns = list({find_column(text, name) for name in names})
    responses[reversed_columns] *= -1  # neither figure depends on where a question's range lies
    return reliability_of(responses.dropna())


def reliability_of(responses: pd.DataFrame) -> Reliability:
    """For complete rows, with reversed questions turned round."""
    people, questions = responses.shape
    total = responses.sum(axis=1)
    if people < FEWEST_PEOPLE or np.isclose(total.var(), 0, atol=1e-20):
        return Reliability(people, questions)
    alpha = questions / (questions - 1) * (1 - responses.var().sum() / total.var())
    quantiles = special.fdtri(
        people - 1, (people - 1) * (questions - 1), [1 - ALPHA / 2, ALPHA / 2]
    )
    low, high = 1 - (1 - alpha) * quantiles
    against = [name for name in responses if runs_against(responses[name], total - responses[name])]
    return Reliability(people, questions, alpha, low, high, omega(responses), tuple(against))


def runs_against(answers: pd.Series, rest: pd.Series) -> bool:
    """Whether they correlate below zero by more than chance would often give."""
    chance = answers.std() * rest.std() / math.sqrt(len(answers))
    return bool(answers.cov(rest) < -CLEAR_Z * chance)


def omega(responses: pd.DataFrame) -> float:
    """The share of the score's variance that one common factor, fitted by ML, accounts for."""
    questions = len(responses.columns)
    if questions < FEWEST_FOR_OMEGA or np.linalg.matrix_rank(responses.cov()) < questions:
        return math.nan
    with warnings.catch_warnings(action="ignore"):  # the fit is judged below
        try:
            fit = Factor(responses.to_numpy(), n_factor=1, method="ml").fit()
        except np.linalg.LinAlgError:
            return math.nan
    if not fit.mle_retvals.success or fit.uniqueness.min() < LEAST_UNIQUENESS:
        return math.nan
    sd = responses.std().to_numpy()
    common = (fit.loadings[:, 0] @ sd) ** 2
    return float(common / (common + fit.uniqueness @ sd**2))
