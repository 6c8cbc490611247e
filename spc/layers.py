"""Keras layers for still pictures. Importing this module registers every layer of the system."""

from typing import Any

import keras
import numpy as np
from keras import ops

from spc.geometry import centres
from spc.motion_layer import MovingReadings  # noqa: F401
from spc.sampling import sample

register = keras.saving.register_keras_serializable("spc")


def displace(images: Any, degrees: Any, shifts: Any) -> Any:
    """Turn each image (count, size, size) about its middle, then shift it sideways by pixels."""
    grid = centres(images.shape[1], images.shape[1]).astype(np.float32)
    angle = ops.reshape(degrees * (np.pi / 180), (-1, 1, 1))
    x, y = grid[None, None, :] - ops.reshape(shifts, (-1, 1, 1)), grid[None, :, None]
    return sample(images, ops.cos(angle) * x + ops.sin(angle) * y, ops.cos(angle) * y - ops.sin(angle) * x)


@register
class Displace(keras.layers.Layer):
    """A fresh rotation of up to `degrees` and shift of up to `pixels` for each image, while training."""

    def __init__(self, degrees: float, pixels: float, **options: Any) -> None:
        super().__init__(**options)
        self.degrees, self.pixels = degrees, pixels
        self.seeds = keras.random.SeedGenerator()

    def call(self, images: Any, training: bool = False) -> Any:
        if not training:
            return images
        draws = keras.random.uniform((2, ops.shape(images)[0]), -1.0, 1.0, seed=self.seeds)
        return displace(images, draws[0] * self.degrees, draws[1] * self.pixels)

    def compute_output_shape(self, shape: tuple) -> tuple:
        return shape


@register
class Spread(keras.layers.Layer):
    """A transposed convolution of a 1 x 1 map to `side` x `side`, flattened: one matrix product.

    As in Conv2DTranspose, each output channel has one bias for all positions.
    """

    def __init__(self, side: int, deviation: float, **options: Any) -> None:
        super().__init__(**options)
        self.side, self.deviation = side, deviation

    def build(self, shape: tuple) -> None:
        start = keras.initializers.TruncatedNormal(stddev=self.deviation)
        self.kernel = self.add_weight((shape[-1], self.side**2 * shape[-1]), start, name="kernel")
        self.bias = self.add_weight((shape[-1],), "zeros", name="bias")

    def call(self, features: Any) -> Any:
        return ops.relu(ops.matmul(features, self.kernel) + ops.tile(self.bias, self.side**2))


@register
class Standardise(keras.layers.Layer):
    """Zero mean and unit spread within each example, which removes the rig's gain and stray light."""

    def call(self, readings: Any) -> Any:
        centred = readings - ops.mean(readings, axis=-1, keepdims=True)
        return centred * ops.rsqrt(ops.mean(centred * centred, axis=-1, keepdims=True) + 1e-20)


def displace_all(images: np.ndarray, degrees: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """`displace` for a whole uint8 data set, in pieces that stay in the cache."""
    pieces = (slice(start, start + 1000) for start in range(0, len(images), 1000))
    moved = (displace(ops.cast(images[rows], "float32"), degrees[rows], shifts[rows]) for rows in pieces)
    return np.concatenate([np.rint(ops.convert_to_numpy(piece)).astype(np.uint8) for piece in moved])
