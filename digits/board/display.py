"""Find the five places of the display above the grid."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from digits.board.geometry import Board, Box, rectify, strongest
from digits.classes import SIDE

PLACES = 5
STEP = 5.0  # millimetres to a pixel of the strip
STRIP = (-450.0, -650.0, 450.0, -315.0)  # where the display may be
COLUMNS, ROWS = round((STRIP[2] - STRIP[0]) / STEP), round((STRIP[3] - STRIP[1]) / STEP)
SLANT = 0.08  # halfway between upright digits and the usual lean
HEIGHTS = (60.0, 200.0)


@dataclass(frozen=True)
class Layout:
    """Of the display, in the board's millimetres."""

    x: float  # of its centre
    y: float
    pitch: float
    height: float

    @property
    def box(self) -> Box:
        half, rise = PLACES * self.pitch / 2, 0.62 * self.height
        return self.x - half, self.y - rise, self.x + half, self.y + rise

    def crops(self, frame: np.ndarray, board: Board) -> np.ndarray:
        """The five places, each with a little of its neighbours, so that a leaning digit is whole."""
        extra = 2
        step = SIDE - 2 * extra
        left, top, right, bottom = self.box
        more = extra * self.pitch / step
        row = rectify(
            frame, board.homography, (left - more, top, right + more, bottom), PLACES * step + 2 * extra, SIDE
        )
        return np.stack([row[:, place * step : place * step + SIDE] for place in range(PLACES)])


@cache
def _combs() -> tuple[np.ndarray, np.ndarray]:
    """Every (centre, pitch), and how it weighs the columns: for light in a place, against light between and beside."""
    choices = np.array([(x, pitch) for x in np.arange(-100, 101, 4.0) for pitch in np.arange(66, 150, 2.0)])
    columns = STRIP[0] + STEP * (np.arange(COLUMNS) + 0.5)
    phase = (columns - choices[:, :1]) / choices[:, 1:] + PLACES / 2
    # Every digit lights its right side, and a 1 nothing else.
    weights = np.interp(phase % 1, [0, 0.08, 0.24, 0.5, 0.76, 0.92, 1], [-1.5, -1, 0.6, 0.5, 1, -1, -1.5])
    return choices, np.where((phase > 0) & (phase < PLACES), weights, -0.5).astype(np.float32)


def _lights(strip: np.ndarray) -> Iterator[np.ndarray]:
    """Pictures in which lit segments may stand out: by being red, by any colour, or by brightness alone."""
    red, green, blue = cv2.split(strip)
    high = strongest(strip)
    wide, narrow = np.ones((1, 41), np.uint8), np.ones((9, 9), np.uint8)
    yield cv2.morphologyEx(cv2.subtract(red, cv2.addWeighted(green, 0.5, blue, 0.5, 0)), cv2.MORPH_TOPHAT, wide)
    yield cv2.morphologyEx(high, cv2.MORPH_TOPHAT, narrow)
    yield cv2.morphologyEx(high - cv2.min(cv2.min(red, green), blue), cv2.MORPH_TOPHAT, narrow)


def _bands(light: np.ndarray) -> Iterator[tuple[int, int]]:
    """The two runs of rows, of a digit's height, that hold most light. Lettering above the display may be one."""
    profile = np.sqrt(np.mean(light[:, COLUMNS // 6 : -COLUMNS // 6] ** 2, axis=1))
    profile -= profile.min()
    for _ in range(2):
        total = np.concatenate([[0], np.cumsum(profile - 0.4 * np.sort(profile)[-5])])
        heights = STEP * (np.arange(ROWS + 1) - np.arange(ROWS + 1)[:, None])
        gains = np.where((heights >= HEIGHTS[0]) & (heights <= HEIGHTS[1]), total - total[:, None], -np.inf)
        top, bottom = divmod(int(gains.argmax()), ROWS + 1)
        if gains[top, bottom] <= 0 or profile[top:bottom].max() < 3:
            return
        yield top, bottom
        profile[max(0, top - 2) : bottom + 2] = 0


def _layout(light: np.ndarray, top: int, bottom: int) -> Layout:
    upright = np.array([[1, -SLANT, SLANT * (bottom - top) / 2], [0, 1, top]])
    band = cv2.warpAffine(light, upright, (COLUMNS, bottom - top), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    profile = np.mean(band**2, axis=0)
    choices, combs = _combs()
    x, pitch = choices[np.argmax(combs @ np.maximum(np.sqrt(profile) - np.sqrt(np.percentile(profile, 30)), 0))]
    return Layout(x, STRIP[1] + STEP * (top + bottom) / 2, pitch, STEP * (bottom - top))


def layouts(frame: np.ndarray, board: Board) -> Iterator[Layout]:
    """Where the display may be, lazily, with the likeliest first."""
    others = []
    for light in _lights(rectify(frame, board.homography, STRIP, COLUMNS, ROWS)):
        values = light.astype(np.float32)
        for rank, band in enumerate(_bands(values)):
            if rank:
                others.append((values, *band))
            else:
                yield _layout(values, *band)
    yield from (_layout(*other) for other in others)
