"""Draw a reading on its frame."""

import cv2
import numpy as np

from digits.board.geometry import project
from digits.board.reading import Reading
from digits.crops import shrink

CELL_COLOUR, HIT_COLOUR = (60, 220, 255), (255, 220, 40)
THUMBNAIL = (480, 320)


def annotated(frame: np.ndarray, reading: Reading | None) -> np.ndarray:
    """A copy with each cell's outline and digit, the password, and the path of the hits from the ringed first."""
    picture = frame.copy()
    if reading is None:
        return picture
    outlines = reading.board.outlines
    scale = float(np.linalg.norm(outlines[4, 3] - outlines[4, 0])) / 55
    weight = max(1, round(1.6 * scale))

    def write(text: str, at: np.ndarray, colour: tuple[int, int, int]) -> None:
        cv2.putText(
            picture, text, at.astype(int).tolist(), cv2.FONT_HERSHEY_SIMPLEX, scale, colour, weight, cv2.LINE_AA
        )

    cv2.polylines(picture, list(outlines.round().astype(np.int32)), True, CELL_COLOUR, weight, cv2.LINE_AA)
    for digit, outline in zip(reading.grid, outlines, strict=False):
        write(digit, outline[0] + [2, 24 * scale], CELL_COLOUR)
    if reading.layout and reading.password:
        write(reading.password, project(reading.board.homography, np.array(reading.layout.box[:2])) - 4, HIT_COLOUR)
    if reading.whole and (reading.hits >= 0).all():
        path = reading.positions.round().astype(np.int32)
        cv2.polylines(picture, [path], False, HIT_COLOUR, weight, cv2.LINE_AA)
        cv2.circle(picture, path[0].tolist(), round(20 * scale), HIT_COLOUR, weight, cv2.LINE_AA)
    return picture


def thumbnail(frame: np.ndarray, reading: Reading | None) -> np.ndarray:
    """The annotated board with its surroundings, or the whole frame without one, at one size for the report."""
    picture = annotated(frame, reading)
    if reading:
        x, y = reading.board.centres[1]
        half = 1.1 * np.ptp(reading.board.centres, axis=0).max()
        picture = picture[max(0, int(y - 0.6 * half)) : int(y + 0.8 * half), max(0, int(x - half)) : int(x + half)]
    picture = shrink(picture, THUMBNAIL[0])
    scale = min(np.divide(THUMBNAIL[::-1], picture.shape[:2]))
    return cv2.warpAffine(picture, scale * np.eye(2, 3), THUMBNAIL)
