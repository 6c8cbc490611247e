"""Where a carried object lies. x runs along the motion and y down; the origin is the middle of the field."""

import numpy as np

PAPER_PIXELS = 28  # lengths given in pixels are those of the paper's field, whatever the data's size
CENTRED = 12 / PAPER_PIXELS  # of the field's width: how far off centre a window still counts
MAX_PIXELS = 64


def centres(count: int, width: float) -> np.ndarray:
    """The middles of `count` equal cells that span `width` around 0."""
    return (np.arange(count) + 0.5 - count / 2) * (width / count)


def carry(
    u: np.ndarray | float, v: np.ndarray, travel: np.ndarray, radius: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Where the object's point (u, v) lies after `travel` along the track: a circle centred below, or a line."""
    if radius is None:
        x, y = np.broadcast_arrays(u + travel, v)
        return x, y
    cos, sin = np.cos(travel / radius), np.sin(travel / radius)
    return u * cos + (radius - v) * sin, radius - (radius - v) * cos + u * sin


def resample(cells: int, pixels: int) -> np.ndarray:
    """(pixels, cells): the share of each pixel that each cell covers, where both span the same width."""
    pixel, cell = np.arange(pixels)[:, None] / pixels, np.arange(cells) / cells
    return (np.minimum(pixel + 1 / pixels, cell + 1 / cells) - np.maximum(pixel, cell)).clip(0) * pixels
