"""The sizes and schedules of the networks. It needs no torch."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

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
    by_fan_in: bool = False  # whether a weight's prior variance is one over its layer's inputs
    target_noise: NonNegativeFloat = 0.0  # in a numeric target's deviations: no fit gets closer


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


class ModelSettings(Frozen):
    bnn: Sampling
    vae: Autoencoding
