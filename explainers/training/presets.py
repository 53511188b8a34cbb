"""Sizes and schedules: the paper's architectures, and smaller ones for a laptop."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from explainers.common.vocabulary import Frozen


class Sampling(Frozen):
    width: PositiveInt
    depth: PositiveInt = 2
    batch_norm: bool = False
    chains: PositiveInt
    samples: PositiveInt  # from all chains together
    burn_in: NonNegativeInt  # steps
    thin: PositiveInt  # steps between samples
    batch: PositiveInt
    refresh: PositiveInt = 100  # steps between new draws of the momentum and the prior
    shift: NonNegativeInt = 0  # pixels by which training images are moved at random
    step_size: PositiveFloat = 0.01


class Autoencoding(Frozen):
    latent: PositiveInt
    width: PositiveInt  # units, or channels
    depth: NonNegativeInt  # layers, or residual blocks
    batch_norm: bool = False
    by_class: bool = False  # told each item's class, and dense even for pictures
    beta: PositiveFloat = 1.0  # the weight of the prior: above 1, codes hold less detail
    contrast: PositiveFloat = 1.0  # sharpens decoded pen strokes, which are otherwise blurred
    noise: PositiveFloat = 1.0  # standard deviation of the likelihood of a standardised number
    steps: PositiveInt
    batch: PositiveInt = 128
    learning_rate: PositiveFloat = 3e-3


class Search(Frozen):
    """How CLUEs are searched for. The defaults are the paper's algorithm."""

    lambda_x: NonNegativeFloat  # divided by the number of features, as in the paper
    lambda_y: NonNegativeFloat = 0.0
    keep: Literal["prediction", "label"] = "prediction"  # what lambda_y holds a CLUE's class to
    learning_rate: PositiveFloat = 0.1
    steps: PositiveInt = 30
    early_stopping: bool = True  # on a plateau of the loss, after `fewest_steps`
    fewest_steps: NonNegativeInt = 5
    batch: PositiveInt = 256
    noise: NonNegativeFloat = 0.15  # of further starts for the same item (appendix C)

    as_shown: bool = False  # descend on the row as shown, and stop as soon as that is valid
    samples: PositiveInt | None = None  # of the posterior for each step; None is all, one by one
    decay: PositiveFloat = 1.0  # of lambda_x at each step
    attempts: PositiveInt = 1  # each with more starts and more noise, for the items still unsolved
    undo: NonNegativeInt = 0  # rounds of undoing what isn't needed
    goal: float | None = Field(None, gt=0, lt=1)  # a quantile of uncertainty to get under
    typical: float | None = Field(None, gt=0, le=1)  # a quantile of codes' lengths to stay in


class Preset(Frozen):
    bnn: Sampling
    vae: Autoencoding
    clue: Search


SEARCH = {
    "table": Search(
        lambda_x=1,
        learning_rate=0.4,
        steps=8,
        batch=4096,
        noise=0.7,
        as_shown=True,
        samples=8,
        decay=0.7,
        attempts=5,
        undo=30,
    ),
    "picture": Search(
        lambda_x=40,
        lambda_y=1,
        keep="label",
        learning_rate=0.2,
        steps=25,
        batch=512,
        noise=0.3,
        as_shown=True,
        samples=6,
        decay=0.9,
        attempts=3,
        undo=1,
    ),
}
# Undoing a region of a drawing splices two drawings, which leaves stubs and specks.
SEARCH["ink"] = SEARCH["picture"].model_copy(update={"undo": 0, "goal": 0.5, "typical": 0.7})


def paper_search(name: str, space: str) -> Search:
    """The published settings. A table that the paper didn't use takes COMPAS's weight."""
    return Search(lambda_x=25 if space == "picture" else 1.5 if name == "lsat" else 2)


PRESETS = {
    "quick": {
        "table": Preset(
            clue=SEARCH["table"],
            bnn=Sampling(width=64, chains=4, samples=100, burn_in=1500, thin=160, batch=256),
            vae=Autoencoding(
                latent=8, width=96, depth=2, noise=0.25, steps=3000, batch=256, learning_rate=6e-3
            ),
        ),
        "picture": Preset(
            clue=SEARCH["picture"],
            bnn=Sampling(
                width=128, chains=4, samples=60, burn_in=1000, thin=100, batch=256, shift=1
            ),
            vae=Autoencoding(latent=20, width=32, depth=0, steps=6000),
        ),
    },
    "paper": {
        "table": Preset(
            clue=SEARCH["table"],
            bnn=Sampling(
                width=200, batch_norm=True, chains=1, samples=100, burn_in=2500, thin=200, batch=512
            ),
            vae=Autoencoding(
                latent=8, width=300, depth=3, batch_norm=True, steps=10_000, learning_rate=1e-3
            ),
        ),
        "picture": Preset(
            clue=SEARCH["picture"],
            bnn=Sampling(
                width=1200,
                batch_norm=True,
                chains=1,
                samples=100,
                burn_in=2500,
                thin=200,
                batch=512,
            ),
            vae=Autoencoding(latent=20, width=64, depth=6, steps=20_000, learning_rate=1e-3),
        ),
    },
}
PRESETS["quick"]["ink"] = Preset(
    clue=SEARCH["ink"],
    bnn=PRESETS["quick"]["picture"].bnn,
    vae=Autoencoding(latent=20, width=320, depth=2, by_class=True, beta=3, contrast=2, steps=5000),
)
PRESETS["paper"]["ink"] = PRESETS["paper"]["picture"].model_copy(update={"clue": SEARCH["ink"]})
