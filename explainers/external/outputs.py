"""What a researcher's model says of the items, and how it is asked about other rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from explainers.common.errors import InputError, listing
from explainers.data.features import Category, Number
from explainers.data.schema import parse_column, require_columns
from explainers.items.classes import class_key

ROUNDING = 0.01  # by which a row's probabilities may miss a sum of 1


@dataclass(frozen=True)
class Outputs:
    """Indexed like the rows that they are for."""

    predictions: pd.Series
    classes: list[Any] | None = None  # in the order of the model's outputs
    probabilities: pd.DataFrame | None = None  # a column for each of those
    margins: np.ndarray | None = None  # of two classes without probabilities: for the second

    @property
    def positions(self) -> np.ndarray:
        """Of each prediction among the classes."""
        return pd.Index(self.classes or []).get_indexer(pd.Index(self.predictions))

    def of_items(self, positions: np.ndarray) -> "Outputs":
        return Outputs(
            self.predictions.iloc[positions],
            self.classes,
            None if self.probabilities is None else self.probabilities.iloc[positions],
            None if self.margins is None else self.margins[positions],
        )

    def stored(self, target: Number | Category) -> dict[str, np.ndarray]:
        """The columns that a bundle has for them."""
        columns = {"prediction": as_answers(target, self.predictions).to_numpy()}
        if self.probabilities is not None:
            rows = np.arange(len(self.predictions))
            columns["confidence"] = self.probabilities.to_numpy()[rows, self.positions].clip(0, 1)
        return columns


def level_for(target: Category, value: object) -> str | None:
    """The level that a class is, however it is spelled: 1, 1.0 and True are the same."""
    text = str(value).strip()
    if text in target.levels:
        return text
    return next((level for level in target.levels if class_key(level) == class_key(text)), None)


def as_answers(target: Number | Category, values: pd.Series) -> pd.Series:
    if isinstance(target, Number):
        return pd.Series(target.text(parse_column(target, values)), values.index)
    levels = {value: level_for(target, value) for value in values.unique()}
    if unknown := [value for value, level in levels.items() if level is None]:
        raise InputError(
            f"{target.name!r} has no class {listing(unknown)}, only {listing(target.levels)}."
        )
    return values.astype(object).map(levels)


def given_outputs(predictions: Any, items: pd.Index) -> Outputs:
    """From a series of answers, or a frame with each class's probability."""
    if not isinstance(predictions, pd.Series | pd.DataFrame):
        raise InputError(
            "`predictions` is a Series, or a DataFrame with a column of probabilities for each "
            "class. Index it like the items."
        )
    predictions = predictions.reindex(items)
    missing = items[pd.DataFrame(predictions).isna().any(axis=1)]
    if len(missing):
        raise InputError(f"`predictions` has nothing for the items {listing(missing)}.")
    if isinstance(predictions, pd.Series):
        return Outputs(predictions)
    require_probabilities(predictions, "`predictions`")
    return Outputs(predictions.idxmax(axis=1), list(predictions.columns), predictions)


def require_probabilities(frame: pd.DataFrame, source: str) -> None:
    numbers = frame.apply(pd.to_numeric, errors="coerce")
    are_sound = numbers.ge(0).all(axis=1) & numbers.sum(axis=1).sub(1).abs().le(ROUNDING)
    if not are_sound.all():
        raise InputError(
            f"{source} must give probabilities that add up to 1, and doesn't for item "
            f"{are_sound.idxmin()}."
        )


@dataclass(frozen=True)
class Model:
    """Anything with scikit-learn's methods."""

    estimator: Any

    def __post_init__(self) -> None:
        if hasattr(self.estimator, "get_dump") or hasattr(self.estimator, "dump_model"):
            raise InputError(
                "`model` is a raw Booster, which doesn't say what its classes are. Pass an "
                "XGBClassifier or XGBRegressor (its `load_model` reads a saved Booster), or the "
                "Booster's outputs as `predictions`."
            )
        if not hasattr(self.estimator, "predict"):
            raise InputError("`model` has no `predict`. Pass its outputs as `predictions` instead.")

    @property
    def input_names(self) -> list[str] | None:
        names = getattr(self.estimator, "feature_names_in_", None)
        return None if names is None else list(map(str, names))

    def inputs(self, rows: pd.DataFrame) -> Any:
        """In the form that it was fitted on: named columns, an array, or one column of texts."""
        if names := self.input_names:
            require_columns(rows, names)
            return rows[names]
        if hasattr(self.estimator, "n_features_in_"):
            return rows.to_numpy()
        if rows.shape[1] == 1 and not pd.api.types.is_numeric_dtype(rows.iloc[:, 0]):
            return rows.iloc[:, 0].tolist()
        return rows

    def transformed(self, rows: pd.DataFrame) -> pd.DataFrame | None:
        """What the last step of a pipeline takes, if the other steps name it."""
        if len(getattr(self.estimator, "steps", [])) < 2:
            return None
        preparation = self.estimator[:-1]
        try:
            names = preparation.get_feature_names_out()
        except AttributeError:
            return None
        values = preparation.transform(self.inputs(rows))
        dense = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
        return pd.DataFrame(dense, rows.index, list(map(str, names)))

    def outputs(self, rows: pd.DataFrame) -> Outputs:
        inputs = self.inputs(rows)
        answers = np.asarray(self.estimator.predict(inputs))
        if answers.shape not in [(len(rows),), (len(rows), 1)] or pd.isna(answers).any():
            raise InputError(
                f"`model` must predict one value for each of {len(rows):,} rows, but gave the "
                f"shape {answers.shape} or a missing value."
            )
        predictions = pd.Series(answers.ravel(), rows.index)
        if not hasattr(self.estimator, "classes_"):
            return Outputs(predictions)
        classes = np.asarray(self.estimator.classes_).tolist()
        if not predictions.isin(classes).all():
            raise InputError(f"`model` predicts something outside its classes, {listing(classes)}.")
        if hasattr(self.estimator, "predict_proba"):
            chances = np.asarray(self.estimator.predict_proba(inputs))
            probabilities = pd.DataFrame(chances, rows.index, classes)
            require_probabilities(probabilities, "`model`")
            return Outputs(predictions, classes, probabilities)
        if len(classes) == 2 and hasattr(self.estimator, "decision_function"):
            return Outputs(predictions, classes, margins=self.estimator.decision_function(inputs))
        return Outputs(predictions, classes)
