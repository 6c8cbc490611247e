"""Keras layers for still pictures. Importing this module registers every layer of the system."""

from typing import Any

import keras
import numpy as np
from keras import ops

from spc.geometry import centres
from spc.motion_layer import MovingReadings  # noqa: F401
from spc.sampling import sample

register = keras.saving.register_keras_serializable("spc")


def displace(images: Any, degrees: Any, shifts: Any, drops: Any = 0.0, scales: Any = 1.0) -> Any:
    """Scale and turn each image (count, size, size) about its middle, then shift it sideways and down by pixels."""
    grid = centres(images.shape[1], images.shape[1]).astype(np.float32)
    angle, shifts, drops, scales = (
        ops.reshape(each, (-1, 1, 1)) for each in (degrees * (np.pi / 180), shifts, drops, scales)
    )
    x, y, cos, sin = (
        grid[None, None, :] - shifts,
        grid[None, :, None] - drops,
        ops.cos(angle) / scales,
        ops.sin(angle) / scales,
    )
    return sample(images, cos * x + sin * y, cos * y - sin * x)


@register
class Displace(keras.layers.Layer):
    """A fresh rotation of up to `degrees` and shift of up to `pixels` for each image, while training.

    A `wobble` of 1 adds normal errors of 5 degrees, 0.5 pixel in each direction and 5 % in scale.
    """

    def __init__(self, degrees: float, pixels: float, wobble: float, **options: Any) -> None:
        super().__init__(**options)
        self.degrees, self.pixels, self.wobble = degrees, pixels, wobble
        self.seeds = keras.random.SeedGenerator()

    def call(self, images: Any, training: bool = False) -> Any:
        if not training:
            return images
        draws = keras.random.uniform((2, ops.shape(images)[0]), -1.0, 1.0, seed=self.seeds)
        errors = self.wobble * keras.random.normal((4, ops.shape(images)[0]), seed=self.seeds)
        degrees, shifts = draws[0] * self.degrees + 5 * errors[0], draws[1] * self.pixels + errors[1] / 2
        return displace(images, degrees, shifts, errors[2] / 2, ops.exp(0.05 * errors[3]))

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
