"""What the layers share. Keras stores each layer's constructor arguments by itself."""

from typing import Any

import keras
from keras import ops

Tensor = Any
# A batch of graphs with room for N nodes and K neighbours each:
# at (B, N, 2) x and y in pixels, alive (B, N), neighbours (B, N, K) node numbers, joined (B, N, K).
# `alive` and `joined` are 1 for real nodes and edges, and 0 for padding.
Graph = dict[str, Tensor]

registered = keras.saving.register_keras_serializable("nvs")


def _across_batch(numbers: Tensor, count: int) -> Tensor:
    """Numbers that count within each example, as numbers into all examples laid end to end."""
    starts = ops.arange(ops.shape(numbers)[0], dtype="int32") * count
    return numbers + ops.reshape(starts, (-1,) + (1,) * (len(numbers.shape) - 1))


def gather(values: Tensor, neighbours: Tensor) -> Tensor:
    """(B, N, C) at (B, N, K) gives (B, N, K, C)."""
    return ops.take(ops.reshape(values, (-1, values.shape[-1])), _across_batch(neighbours, values.shape[1]), axis=0)


def scatter(reduce: Any, values: Tensor, cells: Tensor, count: int) -> Tensor:
    """Reduce (B, N, C) into (B, count, C) with a segment operation. Rows whose cell is `count` are dropped."""
    channels, segments = values.shape[-1], ops.reshape(_across_batch(cells, count + 1), (-1,))
    reduced = reduce(ops.reshape(values, (-1, channels)), segments, ops.shape(cells)[0] * (count + 1))
    return ops.reshape(reduced, (-1, count + 1, channels))[:, :count]


@registered
class NodeNorm(keras.layers.Layer):
    """Batch normalisation whose statistics leave the padding out. Padding comes out as zero."""

    def build(self, shape: tuple[int, ...]) -> None:
        size = shape[-1:]
        self.gamma = self.add_weight(size, "ones", name="gamma")
        self.beta = self.add_weight(size, "zeros", name="beta")
        self.mean = self.add_weight(size, "zeros", trainable=False, name="mean")
        self.variance = self.add_weight(size, "ones", trainable=False, name="variance")

    def call(self, x: Tensor, alive: Tensor, training: bool = False) -> Tensor:
        alive, mean, variance = alive[..., None], self.mean, self.variance
        if training:
            axes, count = list(range(len(x.shape) - 1)), ops.maximum(ops.sum(alive), 1.0)
            mean = ops.sum(x * alive, axes) / count
            variance = ops.sum(ops.square(x - mean) * alive, axes) / count
            self.mean.assign(0.9 * self.mean + 0.1 * mean)
            self.variance.assign(0.9 * self.variance + 0.1 * variance)
        return ((x - mean) * (self.gamma * ops.rsqrt(variance + 1e-5)) + self.beta) * alive
