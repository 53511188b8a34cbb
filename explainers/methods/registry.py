"""The explanation methods, in the order in which they run. Each name can be used in a variant."""

from collections.abc import Callable
from dataclasses import dataclass

from explainers.bundle.manifest import Form
from explainers.common.errors import InputError, listing
from explainers.methods import clue, nearest, placebo, sensitivity
from explainers.methods.problem import Changes, Problem, Scores


@dataclass(frozen=True)
class Method:
    explain: Callable[[Problem], Changes | Scores]
    form: Form
    caption: str = ""  # tells participants what an attribution's scores mean
    needs: str | None = None  # a method whose results it reads
    default: bool = True  # whether it runs when a recipe names no methods


METHODS = {
    "clue": Method(clue.explain, "change"),
    "clue-clear": Method(clue.explain_clearly, "change", needs="clue"),
    "clue-paper": Method(clue.explain_as_published, "change", default=False),
    "local-sensitivity": Method(sensitivity.explain_locally, "change"),
    "global-sensitivity": Method(
        sensitivity.explain_globally,
        "attribution",
        caption="The higher the score, the more it sways how sure the AI is, on average.",
    ),
    "nearest": Method(nearest.explain, "example"),
    "placebo": Method(placebo.explain, "change", needs="clue"),
}


def chosen_methods(names: list[str] | None) -> list[str]:
    """These methods and those that they need, in the order in which they run."""
    if names is None:
        return [name for name, method in METHODS.items() if method.default]
    unknown = [name for name in names if name not in METHODS]
    if unknown:
        raise InputError(f"There is no method {listing(unknown)}. Choose from {listing(METHODS)}.")
    needed = {METHODS[name].needs for name in names}
    return [name for name in METHODS if name in names or name in needed]
