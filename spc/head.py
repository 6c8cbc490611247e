"""A trained electronic half as plain arrays, so that decoding starts and runs without TensorFlow."""

from dataclasses import dataclass

import numpy as np


def standardise(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / np.sqrt(np.mean(centred * centred, axis=-1, keepdims=True) + 1e-20)


def silu(values: np.ndarray) -> np.ndarray:
    half = 0.5 * values
    gate = np.tanh(half)
    gate += 1
    return np.multiply(gate, half, out=gate)


ACTIVATIONS = {
    "linear": lambda values: values,
    "relu": lambda values: np.maximum(values, 0),
    "silu": silu,
    "standardise": standardise,
}


@dataclass(frozen=True)
class Head:
    steps: list[tuple[str, np.ndarray, np.ndarray]]  # activation, kernel, bias; an empty kernel skips the product

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Log-probabilities (count, classes)."""
        values = features.astype(np.float32)
        for activation, kernel, bias in self.steps:
            values = ACTIVATIONS[activation](values @ kernel + bias if kernel.size else values)
        values = values - values.max(axis=-1, keepdims=True)
        return values - np.log(np.exp(values).sum(axis=-1, keepdims=True))

    def to_arrays(self, group: str) -> dict[str, np.ndarray]:
        arrays = {f"{group}/activations": np.array([step[0] for step in self.steps])}
        for index, (_, kernel, bias) in enumerate(self.steps):
            arrays |= {f"{group}/kernel_{index}": kernel, f"{group}/bias_{index}": bias}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], group: str) -> "Head":
        names = enumerate(arrays[f"{group}/activations"])
        return cls([(str(name), arrays[f"{group}/kernel_{i}"], arrays[f"{group}/bias_{i}"]) for i, name in names])
