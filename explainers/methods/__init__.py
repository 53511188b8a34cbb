"""The explanation methods, in the order in which they run. Each name can be used in a variant."""

from collections.abc import Callable
from dataclasses import dataclass

from explainers.bundle.manifest import Form
from explainers.methods import clue, nearest, placebo, sensitivity
from explainers.methods.problem import Changes, Problem, Scores


@dataclass(frozen=True)
class Method:
    explain: Callable[[Problem], Changes | Scores]
    form: Form
    caption: str = ""  # tells participants what an attribution's scores mean
    needs: str | None = None  # a method whose results it reads
    default: bool = True


METHODS = {
    "clue": Method(clue.explain, "change"),
    "clue-clear": Method(clue.explain_clearly, "change", needs="clue"),
    "clue-paper": Method(clue.explain_as_published, "change", default=False),
    "local-sensitivity": Method(sensitivity.explain_locally, "change"),
    "global-sensitivity": Method(
        sensitivity.explain_globally,
        "attribution",
        "The higher the score, the more it sways how sure the AI is, on average.",
    ),
    "nearest": Method(nearest.explain, "example"),
    "placebo": Method(placebo.explain, "change", needs="clue"),
}
