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
        if (support := self.arrays.get("support")) is not None:
            squares = (hidden**2).sum(1)[:, None] - 2 * hidden @ support.T + (support**2).sum(1)
            hidden = np.exp(-self.arrays["gamma"] * squares)
        for i in range(sum(name.startswith("weight") for name in self.arrays)):
            hidden = (hidden.clip(min=0) if i else hidden) @ self.arrays[
                f"weight{i}"
            ] + self.arrays[f"bias{i}"]
        return hidden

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
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def parts(self, bottleneck: np.ndarray) -> list[np.ndarray]:
        return np.split(bottleneck, np.cumsum(self.sizes)[:-1], axis=-1)

    def one_hot(self, levels: np.ndarray) -> np.ndarray:
        """(n, attributes) -> (n, levels). A level of -1 gives zeros."""
        level_of = np.concatenate([np.arange(size) for size in self.sizes])
        return np.asarray(levels[..., self.attribute_of] == level_of, float)

    def likeliest(self, bottleneck: np.ndarray) -> np.ndarray:
        return np.stack([part.argmax(-1) for part in self.parts(bottleneck)], -1)

    def corrected(self, bottleneck: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Sets each attribute to its level in `levels` (n, attributes), except where that is -1."""
        return np.where(levels[..., self.attribute_of] >= 0, self.one_hot(levels), bottleneck)
