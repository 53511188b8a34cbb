"""One method's results as the researcher passes them, and what they are said to mean."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import pandas as pd

from explainers.bundle.manifest import PREDICTED, Form
from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import Kind
from explainers.data.features import Category, Number
from explainers.external import from_arrays, from_lime, from_shap
from explainers.external.outputs import level_for
from explainers.external.weights import Weights

Attributed = Literal["uncertainty", "prediction", "predicted class"]
WRITABLE_FORMS = ["attribution", "change", "example"]


@dataclass(frozen=True)
class Explanations:
    """`frame` is a DataFrame indexed like the items, or what SHAP, LIME or Captum returned."""

    method: str
    kind: Kind | None = None  # the uncertainty that it explains; None if it is for any item
    form: Form = "attribution"  # which covers the weights of words and of pixels
    frame: Any = None  # a score for each feature, or the changed rows in the data's own units
    caption: str = ""  # tells participants what the scores mean, in place of one made from `of`
    of: Attributed | None = None  # what the scores attribute
    towards: object = None  # for scores of a class's prediction: that class

    def require_sound(self, target: Number | Category) -> None:
        if self.form not in WRITABLE_FORMS:
            raise InputError(f"`form` is one of {listing(WRITABLE_FORMS)}")
        if self.of not in (None, *get_args(Attributed)):
            raise InputError(f"`of` is one of {listing(get_args(Attributed))}")
        for_a_class = self.of in (None, "prediction") and isinstance(target, Category)
        if self.towards is not None and not for_a_class:
            raise InputError("`towards` goes with of='prediction' of a class")
        if self.form != "attribution" and not isinstance(self.frame, pd.DataFrame):
            raise InputError("changed rows and examples are a DataFrame, indexed like the items")

    def stated(self, target: Number | Category) -> str:
        """What the researcher says that a score above zero speaks for, as an aid's `towards`."""
        if self.of == "predicted class" or (self.of == "prediction" and isinstance(target, Number)):
            return PREDICTED
        if self.towards is None or not isinstance(target, Category):
            return ""
        return level_for(target, self.towards) or self.ask_for_a_class(target)

    def ask_for_a_class(self, target: Category) -> str:
        raise InputError(
            f"set `towards` to the class that its scores speak for, one of "
            f"{listing(target.levels)}. If that is each item's own, set of='predicted class'"
        )

    def meaning(self, target: Number | Category, towards: str) -> str:
        """In a sentence, for where no legend says it."""
        if self.of == "uncertainty":
            return "A score above zero makes the AI less sure. One below zero makes it more sure."
        if not towards:
            return ""
        if isinstance(target, Number):
            return (
                f"A score above zero raises the AI's prediction of “{target.label}”. "
                "One below zero lowers it."
            )
        answer = "the answer that the AI gives"
        if towards != PREDICTED:
            answer = f"“{target.label}: {target.readable(towards)}”"
        return f"A score above zero speaks for {answer}. One below zero speaks against it."

    def explained(self, items: pd.Index) -> pd.Index:
        """A frame or a series says which items it explains. Anything else explains them all."""
        if not isinstance(self.frame, pd.DataFrame | pd.Series):
            return items
        index = self.frame.dropna(how="all").index
        if len(unknown := index.difference(items)):
            raise InputError(f"it explains rows that aren't items: {listing(unknown)}")
        return index

    def weights(self, rows: int, of_images: bool) -> Weights:
        """From what a library returned."""
        values = self.frame.dropna() if isinstance(self.frame, pd.Series) else self.frame
        if hasattr(values, "local_exp"):
            raise InputError("it explains one row. Pass a list, with one explanation for each item")
        if from_lime.are_explanations(values):
            found = from_lime.read(list(values))
        elif isinstance(values, pd.Series):
            found = from_arrays.read(values.tolist(), rows, of_images)
        elif from_shap.is_explanation(values):
            found = from_shap.read(values, of_images)
        else:
            found = from_arrays.read(values, rows, of_images)
        if len(found) != rows:
            raise InputError(f"it explains {len(found):,} rows, but there are {rows:,} items")
        return found
