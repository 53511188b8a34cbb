"""All that decides what `concepts` makes of a dataset. It needs no torch."""

from typing import Literal

from pydantic import Field, NonNegativeFloat

from explainers.data.options import DataOptions

Setup = Literal["joint", "sequential-mlp", "sequential-svm", "sequential-linear"]


class ConceptRecipe(DataOptions):
    seed: int = Field(0, ge=0, lt=2**32)  # also decides the test items, unless a column marks them
    test_share: float = Field(0.3, gt=0, le=0.5)
    attributes: list[str] = []
    backbone: str | None = None  # a name on the hub, a local folder, or small-cnn
    fine_tune: bool = False
    setup: Setup = "sequential-mlp"
    joint_lambda: float = Field(1, ge=0)
    epochs: int = Field(12, ge=1, le=1000)
    samples: int = Field(50, ge=2, le=1000)  # of dropout
    # The paper's S, for the curves between a random order and a greedy one.
    exponents: list[NonNegativeFloat] = Field([1, 4], max_length=10)
    oracle_error: float = Field(0.1, ge=0, le=1)
