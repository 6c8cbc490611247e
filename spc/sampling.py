"""Bilinear sampling of a batch of images, in `keras.ops`."""

from typing import Any

from keras import ops


def sample(images: Any, x: Any, y: Any) -> Any:
    """The values of `images` (count, size, size) at x and y (count, rows, columns), in pixels from their middle.

    Outside they are dark. A dark border and one flat index leave XLA four plain gathers.
    """
    size = images.shape[1]
    side = size + 3
    flat = ops.reshape(ops.pad(images, ((0, 0), (1, 2), (1, 2))), (-1,))
    x, y = (ops.clip(value + (size + 1) / 2, 0.0, size + 1.0) for value in (x, y))
    left, top = ops.floor(x), ops.floor(y)
    first = ops.reshape(ops.arange(ops.shape(images)[0], dtype="int32") * side * side, (-1, 1, 1))
    corner = first + ops.cast(top * side + left, "int32")
    a, b, c, d = (ops.take(flat, corner + step) for step in (0, 1, side, side + 1))
    upper, lower = a + (b - a) * (x - left), c + (d - c) * (x - left)
    return upper + (lower - upper) * (y - top)
