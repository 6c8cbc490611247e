"""Radius graphs and cluster pooling, in static shapes. Nothing here looks beyond its own example."""

import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from nvs.layers.base import Graph, Tensor, gather, registered, scatter
from nvs.windows import TICKS


@registered
class RadiusGraph(keras.layers.Layer):
    """Join each event to its `most` nearest others with sqrt(alpha (dx^2 + dy^2) + beta dt^2) < radius.

    Takes events (B, N, 4) and the places `at` which their nodes are to lie. `span` is the window in dt's unit.
    Returns the polarity (B, N, 1) and the graph.
    """

    def __init__(self, radius: float, alpha: float, beta: float, span: float, most: int, **options: Any) -> None:
        super().__init__(**options)
        self.radius, self.alpha, self.beta, self.span, self.most = radius, alpha, beta, span, most

    def call(self, events: Tensor, at: Tensor) -> tuple[Tensor, Graph]:
        count, alive = events.shape[1], ops.abs(events[..., 3])
        dx, dy, dt = (events[:, :, None, axis] - events[:, None, :, axis] for axis in range(3))
        squares = self.alpha * (dx * dx + dy * dy) + self.beta * (self.span / TICKS) ** 2 * dt * dt
        nodes = ops.arange(count)
        pairs = ops.logical_and(alive[:, :, None] * alive[:, None] > 0, ops.not_equal(nodes[:, None], nodes))
        closeness = ops.where(pairs, ops.relu(self.radius**2 - squares), 0.0)
        closeness, neighbours = ops.top_k(closeness, min(self.most, count))
        joined = ops.cast(closeness > 0, "float32")
        return events[..., 3:], {"at": at, "alive": alive, "neighbours": neighbours, "joined": joined}


@registered
class Stretch(keras.layers.Layer):
    """Spread each crop's nodes over the whole sensor, by a factor of at most `most`."""

    def __init__(self, sensor: Sequence[int], most: float, **options: Any) -> None:
        super().__init__(**options)
        self.sensor, self.most = tuple(sensor), most

    def call(self, at: Tensor, size: Tensor) -> Tensor:
        sensor, size = ops.array(self.sensor, "float32"), size[:, None]
        return (at - size / 2) * ops.minimum(sensor / size, self.most) + sensor / 2


@registered
class ClusterPool(keras.layers.Layer):
    """Merge the nodes in each cell of a fixed grid: features by their maximum, places by their mean.

    Two clusters are joined if any of their nodes were. No edge may span more than `reach` cells in x or y.
    """

    def __init__(self, sensor: Sequence[int], cell: Sequence[float], reach: int, **options: Any) -> None:
        super().__init__(**options)
        self.cell = tuple(cell)
        self.columns, self.rows = (math.ceil(side / step - 1e-6) for side, step in zip(sensor, cell, strict=True))
        steps = range(-reach, reach + 1)
        self.stencil = np.array([(dx, dy) for dy in steps for dx in steps if dx or dy], np.int32)

    def call(self, x: Tensor, graph: Graph) -> tuple[Tensor, Graph]:
        count, last = self.columns * self.rows, np.array([self.columns - 1, self.rows - 1], np.int32)
        place = ops.minimum(ops.cast(ops.relu(graph["at"]) / ops.array(self.cell, "float32"), "int32"), last)
        cells = ops.where(graph["alive"] > 0, place[..., 1] * self.columns + place[..., 0], count)
        sums = scatter(ops.segment_sum, ops.concatenate([graph["at"], graph["alive"][..., None]], -1), cells, count)
        occupied = sums[..., 2:] > 0
        steps = gather(place, graph["neighbours"]) - place[:, :, None]
        directions = ops.equal(self._code(steps)[..., None], self._code(self.stencil))
        leaving = ops.max(ops.cast(directions, "float32") * graph["joined"][..., None], axis=2)
        grid = np.stack(np.meshgrid(range(self.columns), range(self.rows)), -1).reshape(-1, 1, 2)
        around = np.clip(grid + self.stencil, 0, last) @ [1, self.columns]
        joined = ops.cast(scatter(ops.segment_sum, leaving, cells, count) > 0, "float32")
        return ops.where(occupied, scatter(ops.segment_max, x, cells, count), 0.0), {
            "at": sums[..., :2] / ops.maximum(sums[..., 2:], 1.0),
            "alive": ops.cast(occupied[..., 0], "float32"),
            "neighbours": ops.zeros_like(joined, "int32") + around.astype(np.int32),
            "joined": joined,
        }

    def _code(self, steps: Tensor) -> Tensor:
        return steps[..., 1] * (1 << 15) + steps[..., 0]


@registered
class GraphSize(keras.layers.Layer):
    """The nodes and directed edges of each graph, (B, 2)."""

    def call(self, graph: Graph) -> Tensor:
        return ops.stack([ops.sum(graph["alive"], axis=1), ops.sum(graph["joined"], axis=(1, 2))], axis=-1)
