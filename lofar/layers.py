"""The paper's feature weighting."""

import math
from typing import Any

import keras
import numpy as np
from keras import ops

BOUNDS = {"sigmoid": (0.0, 1.0), "tanh": (-1.0, 1.0), "relu": (0.0, 6.0)}  # ReLU has no top, so we give it one
TINY = 1e-6


def _neighbours(height: int, width: int) -> np.ndarray:
    """(cells, cells): each row averages those of a cell's eight neighbours that lie inside the map."""
    rows, columns = np.divmod(np.arange(height * width), width)
    near = np.maximum(abs(rows[:, None] - rows), abs(columns[:, None] - columns)) == 1
    return (near / np.maximum(near.sum(axis=1, keepdims=True), 1)).astype(np.float32)


@keras.saving.register_keras_serializable("lofar")
class FeatureWeighting(keras.layers.Layer):
    """Wang et al., eqs. 1 to 7: maps X (batch, height, width, channels) to a unit vector (batch, channels).

        S = sum over k of (X[k] - low)       alpha = (S / |S|) ^ (1 / root)
        beta[k] = H[k] / sum of H            f[k] = beta[k] * sum of alpha * X[k]

    H[k] is the entropy of the pairs (a cell's level, its neighbours' mean level), with `levels` equal bins from the
    activation's `low` to its `high`. It has no gradient. The order of the norm |S| cancels in the unit vector.
    Without `weighted`, alpha and beta are 1. The layer has no parameters.
    """

    def __init__(
        self, low: float, high: float, levels: int = 16, root: float = 2.0, weighted: bool = True, **options: Any
    ) -> None:
        super().__init__(**options)
        self.low, self.high, self.levels, self.root, self.weighted = low, high, levels, root, weighted

    def spatial(self, maps: Any) -> Any:
        """alpha, (batch, height, width). Counting from `low` keeps tanh's sum positive, and TINY its root smooth."""
        total = ops.relu(ops.sum(maps - self.low, axis=-1)) + TINY
        return ops.power(total * ops.rsqrt(ops.sum(ops.square(total), axis=(1, 2), keepdims=True)), 1 / self.root)

    def entropy(self, maps: Any) -> Any:
        """H in bits, (batch, channels)."""
        _, height, width, channels = maps.shape
        cells, levels = height * width, self.levels
        flat = ops.reshape(ops.transpose(ops.stop_gradient(maps), (0, 3, 1, 2)), (-1, cells))
        own = ops.clip(ops.floor((flat - self.low) * (levels / (self.high - self.low))), 0, levels - 1)
        around = ops.floor(ops.matmul(own, _neighbours(height, width).T) + 0.01)  # a whole mean must not round down
        count = ops.shape(flat)[0]
        slots = ops.cast(own * levels + around, "int32") + levels**2 * ops.arange(count, dtype="int32")[:, None]
        slots = ops.reshape(slots, (-1,))
        tally = ops.segment_sum(ops.ones_like(slots, "float32"), slots, num_segments=count * levels**2)
        # -sum of p log p over the pairs is the mean of -log p over the cells, which skips the empty pairs.
        shares = ops.reshape(ops.take(tally, slots), (-1, channels, cells)) / cells
        return ops.mean(ops.log(shares), axis=-1) / -math.log(2)

    def channel(self, maps: Any) -> Any:
        """beta, (batch, channels). Maps that are all flat get equal weights."""
        entropy = self.entropy(maps) + TINY
        return entropy / ops.sum(entropy, axis=-1, keepdims=True)

    def call(self, maps: Any) -> Any:
        if self.weighted:
            features = self.channel(maps) * ops.sum(self.spatial(maps)[..., None] * maps, axis=(1, 2))
        else:
            features = ops.sum(maps, axis=(1, 2))
        return features * ops.rsqrt(ops.sum(ops.square(features), axis=-1, keepdims=True) + TINY**2)

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape[0], shape[-1]

    def get_config(self) -> dict[str, Any]:
        own = ("low", "high", "levels", "root", "weighted")
        return super().get_config() | {name: getattr(self, name) for name in own}
