"""The trained A -> y part of a concept model, in NumPy, so that a web process can run it.

Its input is the *bottleneck*: for each attribute in turn, the probability of each of its levels.
A correction makes an attribute's probabilities one-hot, which is the scale the head was trained on.
"""

from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load, save


@dataclass(frozen=True)
class Head:
    """Dense layers `weight0`, `bias0`, ... with ReLU between, after any RBF `support`."""

    arrays: dict[str, np.ndarray]

    def __call__(self, bottleneck: np.ndarray) -> np.ndarray:
        """(n, levels) -> (n, classes) scores, or (n, 1) numbers in the target's units."""
        hidden = bottleneck.astype(float)
        if "support" in self.arrays:
            hidden = self.kernel(hidden)
        layer_count = sum(name.startswith("weight") for name in self.arrays)
        for layer in range(layer_count):
            if layer > 0:
                hidden = hidden.clip(min=0)
            hidden = hidden @ self.arrays[f"weight{layer}"] + self.arrays[f"bias{layer}"]
        return hidden

    def kernel(self, rows: np.ndarray) -> np.ndarray:
        """(n, levels) -> (n, support vectors)."""
        support = self.arrays["support"]
        squared_distances = (rows**2).sum(1)[:, None] - 2 * rows @ support.T + (support**2).sum(1)
        return np.exp(-self.arrays["gamma"] * squared_distances)

    def predict(self, bottleneck: np.ndarray) -> np.ndarray:
        """(n,) numbers, or positions of classes."""
        outputs = self(bottleneck)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs.argmax(1)

    def dump(self) -> bytes:
        return save(
            {name: np.ascontiguousarray(array, float) for name, array in self.arrays.items()}
        )

    @classmethod
    def read(cls, data: bytes) -> "Head":
        return cls(load(data))


@dataclass(frozen=True)
class Layout:
    """Where each attribute sits in the bottleneck."""

    sizes: tuple[int, ...]  # levels of each attribute

    @property
    def attribute_of(self) -> np.ndarray:
        """(levels,) the attribute that each belongs to."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def parts(self, bottleneck: np.ndarray) -> list[np.ndarray]:
        """For each attribute, the probabilities (n, its levels)."""
        return np.split(bottleneck, np.cumsum(self.sizes)[:-1], axis=-1)

    def one_hot(self, levels: np.ndarray) -> np.ndarray:
        """(n, attributes) -> (n, levels). A level of -1 gives zeros."""
        level_of = np.concatenate([np.arange(size) for size in self.sizes])
        return np.asarray(levels[..., self.attribute_of] == level_of, float)

    def likeliest(self, bottleneck: np.ndarray) -> np.ndarray:
        """(n, levels) -> (n, attributes)."""
        return np.stack([part.argmax(-1) for part in self.parts(bottleneck)], -1)

    def corrected(self, bottleneck: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Sets each attribute to its level in `levels` (n, attributes), except where that is -1."""
        return np.where(levels[..., self.attribute_of] >= 0, self.one_hot(levels), bottleneck)
