"""Bilinear sampling in `keras.ops`, for augmentation layers. Importing this module imports Keras."""

from typing import Any

from keras import ops


def sample(pictures: Any, x: Any, y: Any) -> Any:
    """Samples of (batch, side, side, channels) at columns x and rows y, (batch, points). The rim continues outwards.

    One flat index leaves XLA four plain gathers.
    """
    side, channels = pictures.shape[2:]
    x, y = ops.clip(x, 0, side - 1.001), ops.clip(y, 0, side - 1.001)
    left, top = ops.floor(x), ops.floor(y)
    first = ops.cast(top * side + left, "int32") + side * side * ops.arange(ops.shape(x)[0], dtype="int32")[:, None]
    pixels = ops.reshape(pictures, (-1, channels))
    a, b, c, d = (ops.take(pixels, first + step, axis=0) for step in (0, 1, side, side + 1))
    across, down = (x - left)[..., None], (y - top)[..., None]
    upper, lower = a + across * (b - a), c + across * (d - c)
    return upper + down * (lower - upper)
