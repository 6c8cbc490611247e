"""Graphs whose nodes are the occupied cells of a lattice, each joined to the occupied cells that touch it.

Every edge then has one of eight directions, so it falls into one slot of a spline of degree 0, and summing into
slots is a shift. The convolution runs as a masked image convolution (Graham's submanifold convolution).
"""

from typing import Any

import keras
from keras import ops

from nvs.layers.base import Tensor, registered, scatter


@registered
class LatticeNodes(keras.layers.Layer):
    """Events to node features (B, side, side, 10) and `alive` (B, side, side).

    For each polarity a node has the log of its count and its mean time. Then come its centroid within the cell, the
    log of the cell's width and height in pixels, and where the cell lies.
    """

    def __init__(self, side: int, **options: Any) -> None:
        super().__init__(**options)
        self.side = side

    def call(self, at: Tensor, t: Tensor, p: Tensor, size: Tensor) -> tuple[Tensor, Tensor]:
        side = self.side
        at = at * (side / size[:, None])
        corner = ops.floor(at)
        inside = ops.logical_and(ops.all(ops.logical_and(corner >= 0, corner < side), axis=-1), ops.not_equal(p, 0))
        cells = ops.cast(ops.where(inside, corner[..., 1] * side + corner[..., 0], float(side**2)), "int32")
        kinds = ops.stack([ops.relu(p), ops.relu(-p)], axis=-1)
        terms = [kinds, kinds * (2 * t[..., None] - 1), 2 * (at - corner) - 1]
        sums = ops.reshape(scatter(ops.segment_sum, ops.concatenate(terms, -1), cells, side**2), (-1, side, side, 6))
        counts = sums[..., :2]
        total = ops.sum(counts, axis=-1, keepdims=True)
        alive = ops.minimum(total, 1.0)
        steps = ops.linspace(-1.0, 1.0, side)
        features = [
            ops.log1p(counts),
            sums[..., 2:4] / ops.maximum(counts, 1.0),
            sums[..., 4:] / ops.maximum(total, 1.0),
            ops.log(size / side)[:, None, None] * alive,
            ops.stack(ops.meshgrid(steps, steps), axis=-1) * alive,
        ]
        return ops.concatenate(features, axis=-1), alive[..., 0]


@registered
class LatticeConv(keras.layers.Layer):
    """The sum over a node and its neighbours, with a matrix for each direction. Empty cells must hold zeros."""

    def __init__(self, channels: int, **options: Any) -> None:
        super().__init__(**options)
        self.channels = channels

    def build(self, shape: tuple[int, ...]) -> None:
        self.kernel = self.add_weight((3, 3, shape[-1], self.channels), "glorot_uniform", name="kernel")

    def call(self, x: Tensor) -> Tensor:
        return ops.conv(x, self.kernel, padding="same")


@registered
class LatticePool(keras.layers.Layer):
    """Merge clusters of 2 x 2 cells by their maximum. No feature may be negative, so that empty cells never win."""

    def call(self, x: Tensor, alive: Tensor) -> tuple[Tensor, Tensor]:
        return self._merged(x), self._merged(alive[..., None])[..., 0]

    def _merged(self, x: Tensor) -> Tensor:
        _, height, width, channels = x.shape
        return ops.max(ops.reshape(x, (-1, height // 2, 2, width // 2, 2, channels)), axis=(2, 4))


@registered
class LatticeSize(keras.layers.Layer):
    """The nodes and directed edges of each graph, (B, 2)."""

    def call(self, alive: Tensor) -> Tensor:
        around = ops.conv(alive[..., None], ops.ones((3, 3, 1, 1)), padding="same")[..., 0] - alive
        return ops.stack([ops.sum(alive, axis=(1, 2)), ops.sum(around * alive, axis=(1, 2))], axis=-1)
