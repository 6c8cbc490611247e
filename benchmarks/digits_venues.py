"""Read the labelled rune frames again as other cameras and venues might show them.

    python -m benchmarks.digits_venues RUN [STEP]

RUN is a `digits/compact` run, and STEP takes every so-many-th frame. A board is right, unread, or read wrongly.
"""

import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from digits.board.geometry import CELL, CENTRES, CORNERS, Board, project
from digits.board.locator import locate
from digits.board.reading import BoardReader
from digits.crops import read_rgb, shrink
from digits.forward import Forward
from digits.labels import State
from digits.measures import rune_labels
from digits.settings import Reader
from rawsense.data.base import data_folder
from rawsense.results import read_results

RNG = np.random.default_rng(0)


def warped(frame: np.ndarray, board: Board, matrix: list) -> np.ndarray:
    """`matrix` acts about the middle cell, in units of two columns."""
    (x, y), unit = board.centres[4], np.ptp(board.centres[:, 0])
    place = np.array([[unit, 0, x], [0, unit, y], [0, 0, 1]])
    return cv2.warpPerspective(frame, place @ np.array(matrix) @ np.linalg.inv(place), frame.shape[1::-1])


def covered(frame: np.ndarray, board: Board, cell: int, size: float) -> np.ndarray:
    corners = project(board.homography, CENTRES[cell] + CORNERS * CELL * size).astype(np.int32)
    return cv2.fillConvexPoly(frame.copy(), corners, RNG.integers(0, 200, 3).tolist())


def exposed(frame: np.ndarray, gain: float, lift: float = 0, noise: float = 0) -> np.ndarray:
    return np.clip(gain * frame + lift + noise * RNG.standard_normal(frame.shape, np.float32), 0, 255).astype(np.uint8)


CHANGES = {
    "rolled by 30 degrees": lambda f, b: warped(f, b, [[0.866, 0.5, 0], [-0.5, 0.866, 0], [0, 0, 1]]),
    "seen from the side": lambda f, b: warped(f, b, [[0.62, 0, 0], [0.1, 1, 0], [0.3, 0, 1]]),
    "seen from above": lambda f, b: warped(f, b, [[1, 0.15, 0], [0, 0.7, 0], [0, 0.35, 1]]),
    "cells 30 pixels wide": lambda f, b: shrink(f, round(max(f.shape) * 30 / np.ptp(b.outlines[4, :, 0]))),
    "blurred": lambda f, b: cv2.GaussianBlur(f, (0, 0), np.ptp(b.centres[:, 0]) / 110),
    "a third of the light": lambda f, b: exposed(f, 0.35, noise=1),
    "half as much light again": lambda f, b: exposed(f, 1.5),
    "haze": lambda f, b: exposed(f, 0.5, 100),
    "noise of 8 levels": lambda f, b: exposed(f, 1.0, noise=8),
    "JPEG quality 30": lambda f, b: cv2.imdecode(cv2.imencode(".jpg", f, [cv2.IMWRITE_JPEG_QUALITY, 30])[1], 1),
    "red and blue exchanged": lambda f, b: f[..., ::-1].copy(),
    "no colour": lambda f, b: cv2.merge([cv2.cvtColor(f, cv2.COLOR_RGB2GRAY)] * 3),
    "one cell covered": lambda f, b: covered(f, b, RNG.integers(9), 1.3),
    "the grid covered": lambda f, b: covered(f, b, 4, 4.2),
}


def outcome(label: State, read: State) -> str:
    if any(ours and true and ours != true for ours, true in zip(read, label, strict=True)):
        return "wrong"
    return "right" if label.met_by(read) else "unread"


def main(run: str, step: str = "1") -> None:
    reader = BoardReader(Forward(read_results(Path(run)).group("folded")), Reader())
    counts: dict[str, Counter] = {name: Counter(right=0, unread=0, wrong=0) for name in CHANGES}
    for file, label in sorted(rune_labels(data_folder("rune")).items())[:: int(step)]:
        board = next(locate(frame := read_rgb(file)))
        for name, change in CHANGES.items():
            reading = reader.picture(change(frame, board))
            counts[name][outcome(label, State(reading.password, reading.grid) if reading else State("", ""))] += 1
    for name, count in counts.items():
        print(f"{name:26}", ", ".join(f"{number} {kind}" for kind, number in count.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
