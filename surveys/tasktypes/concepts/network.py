"""Runs a frozen concept model's head."""

import base64

import numpy as np

from explainers.concepts.head import Head, Layout


class Network:
    def __init__(self, weights: str, sizes: list[int]) -> None:
        """`weights` are in base64. `sizes` are the attributes' numbers of levels."""
        self.head = Head.read(base64.b64decode(weights))
        self.layout = Layout(tuple(sizes))

    def output(self, chances: list[float], levels: list[int]) -> float:
        """A number, or a class's position, with each attribute at its level unless that is -1."""
        bottleneck = self.layout.corrected(np.array([chances]), np.array(levels))
        return float(self.head.predict(bottleneck).item())
