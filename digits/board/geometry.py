"""The board's own coordinates: millimetres from the centre of the middle cell, x to the right and y down."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

CELL = np.array([280.0, 160.0])
PITCH = np.array([370.0, 220.0])
PLACES = np.array([(column, row) for row in (-1, 0, 1) for column in (-1, 0, 1)])  # in reading order
CENTRES = PLACES * PITCH
CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
Box = tuple[float, float, float, float]  # left, top, right, bottom


def project(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(np.asarray(points, float).reshape(-1, 1, 2), homography).reshape(np.shape(points))


@dataclass(frozen=True)
class Board:
    homography: np.ndarray  # from the board to the frame's pixels
    cell: np.ndarray  # width and height as measured, since venues differ
    seen: np.ndarray  # for each cell, whether all four of its edges were found
    contrast: float  # between cells and gaps, in levels of the brightest channel

    @property
    def centres(self) -> np.ndarray:
        """Of the nine cells in the frame, (9, 2)."""
        return project(self.homography, CENTRES)

    @property
    def outlines(self) -> np.ndarray:
        """Of the nine cells in the frame, (9, 4, 2)."""
        return project(self.homography, CENTRES[:, None] + CORNERS * self.cell)


def rectify(frame: np.ndarray, homography: np.ndarray, box: Box, width: int, height: int) -> np.ndarray:
    """A part of the board as seen from the front. Where that shrinks it, pixels are averaged and not skipped."""
    left, top, right, bottom = box
    a, b, c = project(homography, np.array([(left, top), (right, top), (left, bottom)]))
    across, down = (min(4, max(1, round(math.dist(a, end) / size))) for end, size in ((b, width), (c, height)))
    x, y = (right - left) / (width * across), (bottom - top) / (height * down)
    to_frame = homography @ np.array([[x, 0, left + x / 2], [0, y, top + y / 2], [0, 0, 1]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = (width * across, height * down)
    large = cv2.warpPerspective(frame, to_frame, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return large if across == down == 1 else cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)


def strongest(picture: np.ndarray) -> np.ndarray:
    """The brightest channel, in which a dim blue cell is as clear as a white one."""
    red, green, blue = cv2.split(picture)
    return cv2.max(cv2.max(red, green), blue)
