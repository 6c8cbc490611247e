"""Sampling objects, which are dark outside their picture."""

from typing import Any

from keras import ops

from rawsense import warping


def sample(images: Any, x: Any, y: Any) -> Any:
    """The values of `images` (count, size, size) at x and y (count, rows, columns), in pixels from their middle."""
    rows, columns = x.shape[1:]
    framed = ops.pad(images, ((0, 0), (1, 2), (1, 2)))[..., None]
    x, y = (ops.reshape(value + (images.shape[1] + 1) / 2, (-1, rows * columns)) for value in (x, y))
    return ops.reshape(warping.sample(framed, x, y), (-1, rows, columns))
