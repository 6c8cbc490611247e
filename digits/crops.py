"""From a picture of one digit to the square crop that every method starts from."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from digits.classes import SIDE
from rawsense.data.images import read_image

NARROWEST = 0.5  # width over height; a narrower picture is a 1, which stretching would turn into a slab
LOOSE = 0.5  # ink that spans less than this share of a picture is zoomed in on


def resize(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    shrinks = picture.shape[1] > width or picture.shape[0] > height
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def shrink(picture: np.ndarray, longest: int) -> np.ndarray:
    """`picture` with no side above `longest`."""
    height, width = picture.shape[:2]
    scale = longest / max(height, width)
    return resize(picture, max(1, round(scale * width)), max(1, round(scale * height))) if scale < 1 else picture


def rim(picture: np.ndarray) -> np.ndarray:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def square(picture: np.ndarray) -> np.ndarray:
    """An RGB picture stretched to (SIDE, SIDE, 3). A narrow one is first widened with the colour of its rim."""
    height, width = picture.shape[:2]
    if (extra := round((NARROWEST * height - width) / 2)) > 0:
        ground = np.median(rim(picture), axis=0).tolist()
        picture = cv2.copyMakeBorder(picture, 0, 0, extra, extra, cv2.BORDER_CONSTANT, value=ground)
    return resize(picture, SIDE, SIDE)


def ink_box(picture: np.ndarray) -> tuple[int, int, int, int] | None:
    """Left, top, right and bottom of what stands out from a smooth ground; None where the rim is not ground."""
    height, width = picture.shape[:2]
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j].astype(np.float32)
    terms = np.dstack([np.ones_like(x), x, y, x * y, x * x + y * y])
    smooth = cv2.blur(picture.astype(np.float32), (3, 3))
    ground = terms @ np.linalg.lstsq(rim(terms), rim(smooth), rcond=None)[0]
    ink = np.abs(smooth - ground).max(axis=2)
    if rim(ink).max() >= 0.3 * ink.max():
        return None
    _, _, stats, _ = cv2.connectedComponentsWithStats((ink > 0.3 * ink.max()).astype(np.uint8))
    marks = stats[1:][stats[1:, 4] >= 0.1 * stats[1:, 4].max()]
    return (*marks[:, :2].min(axis=0), *(marks[:, :2] + marks[:, 2:4]).max(axis=0))


def framed(picture: np.ndarray) -> np.ndarray:
    """The part around the digit, where a picture is mostly empty ground; otherwise all of it."""
    small = shrink(picture, 256)
    if min(small.shape[:2]) < 8 or (box := ink_box(small)) is None:
        return picture
    left, top, right, bottom = np.array(box) * len(picture) / len(small)
    side = max(right - left, bottom - top)
    if side >= LOOSE * max(picture.shape[:2]):
        return picture
    x, y, half = (left + right) / 2, (top + bottom) / 2, 0.68 * side
    return picture[max(0, round(y - half)) : round(y + half) + 1, max(0, round(x - half)) : round(x + half) + 1]


def read_rgb(path: Path) -> np.ndarray:
    return np.asarray(read_image(path).convert("RGB"))


def read_crops(paths: Sequence[Path]) -> np.ndarray:
    """Files of one digit each, of any size and colour, as (count, SIDE, SIDE, 3)."""
    return np.stack([square(framed(read_rgb(path))) for path in paths])
