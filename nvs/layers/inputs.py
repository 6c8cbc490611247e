"""From stored events to augmented points."""

import math
from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from nvs.layers.base import Tensor, registered
from nvs.windows import TICKS


class Random(keras.layers.Layer):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.seeds = keras.random.SeedGenerator()

    def uniform(self, like: Tensor, count: int) -> Tensor:
        """`count` numbers from 0 to 1 for each example, (B, 1, count)."""
        return keras.random.uniform((ops.shape(like)[0], 1, count), seed=self.seeds)


@registered
class PickView(Random):
    """(B, views, ...) to (B, ...): in training a random view of each recording, otherwise the first."""

    def call(self, views: Tensor, training: bool = False) -> Tensor:
        if not training:
            return ops.cast(views[:, 0], "float32")
        batch, count = ops.shape(views)[:2]
        picked = keras.random.randint((batch,), 0, count, seed=self.seeds) + ops.arange(batch, dtype="int32") * count
        return ops.cast(ops.take(ops.reshape(views, (-1, *views.shape[2:])), picked, axis=0), "float32")


@registered
class Move(Random):
    """Pixel centres (B, N, 2). Training mirrors, scales, turns and shifts them about the middle of their frame."""

    def __init__(
        self, mirror: Sequence[bool], scale: Sequence[float], degrees: float, shift: float = 0.0, **options: Any
    ) -> None:
        super().__init__(**options)
        self.mirror, self.scale, self.degrees, self.shift = tuple(mirror), tuple(scale), degrees, shift

    def call(self, events: Tensor, size: Tensor, training: bool = False) -> Tensor:
        at, size = events[..., :2] + 0.5, size[:, None]
        if not training:
            return at
        dice = self.uniform(events, 7)
        sign = ops.where(dice[..., :2] < ops.array([0.5 * axis for axis in self.mirror]), -1.0, 1.0)
        at = (at - size / 2) * sign * (self.scale[0] + (self.scale[1] - self.scale[0]) * dice[..., 2:4])
        angle = math.radians(self.degrees) * (2 * dice[..., 4:5] - 1)
        at = at * ops.cos(angle) + ops.stack([-at[..., 1], at[..., 0]], axis=-1) * ops.sin(angle)
        return at + size * (0.5 + self.shift * (2 * dice[..., 5:] - 1))


@registered
class Retime(Random):
    """Each event's time from 0 to 1, and its polarity (0 for padding).

    Training keeps a random stretch of at least `keep` of the time. It may play that backwards, which turns ON into
    OFF, and may invert the scene's contrast, which does so too.
    """

    def __init__(self, keep: float, reverse: bool, invert: bool, **options: Any) -> None:
        super().__init__(**options)
        self.keep, self.reverse, self.invert = keep, reverse, invert

    def call(self, events: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        t, p = events[..., 2] / TICKS, events[..., 3]
        if not training:
            return t, p
        length, start, reverse, invert = ops.unstack(self.uniform(events, 4), axis=-1)
        length = self.keep + (1 - self.keep) * length
        t = (t - start * (1 - length)) / length
        p = p * ops.cast(ops.abs(t - 0.5) <= 0.5, "float32") * ops.where(invert < 0.5 * self.invert, -1.0, 1.0)
        backwards = reverse < 0.5 * self.reverse
        return ops.where(backwards, 1 - t, t), ops.where(backwards, -p, p)
