"""Scale-adapted stochastic gradient Hamiltonian Monte Carlo (Springenberg et al., 2016).

With V a running estimate of the squared gradient of the potential U, step size e and friction C:

    v <- (1 - C) v - e² V^-½ grad U + N(0, 2 e² C V^-½ - e⁴)
    w <- w + v
"""

import torch
from torch import Tensor

TINY = 1e-12


class SGHMC:
    def __init__(self, weights: Tensor, step_size: float = 0.01, friction: float = 0.05) -> None:
        self.weights = weights
        self.step_size = step_size
        self.friction = friction
        self.velocity = torch.zeros_like(weights)
        self.window = torch.ones_like(weights)  # the steps that the two means below are over
        self.mean_gradient = torch.ones_like(weights)
        self.mean_square = torch.ones_like(weights)  # V
        self.rescale()

    def rescale(self) -> None:
        self.rate = self.step_size**2 * (self.mean_square + TINY).rsqrt()
        self.noise = (2 * self.friction * self.rate - self.step_size**4).clamp(min=1e-16).sqrt()

    def adapt(self, gradient: Tensor) -> None:
        """Updates V, over a window that grows while the gradient is mostly noise. Burn-in only."""
        self.window.mul_(1 - self.mean_gradient**2 / (self.mean_square + TINY)).add_(1)
        share = (self.window + 1).reciprocal()
        self.mean_gradient.lerp_(gradient, share)
        self.mean_square.lerp_(gradient**2, share)
        self.rescale()

    @torch.no_grad()
    def step(self, gradient: Tensor) -> None:
        self.velocity.mul_(1 - self.friction).addcmul_(self.rate, gradient, value=-1)
        self.velocity.addcmul_(self.noise, torch.randn_like(gradient))
        self.weights.add_(self.velocity)

    def resample_momentum(self) -> None:
        self.velocity = self.rate.sqrt() * torch.randn_like(self.velocity)
