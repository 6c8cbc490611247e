"""Find three rows of three bright cells, at any size, brightness and perspective.

Blobs come from local thresholds on each level of an image pyramid. A blob's own second moments say where its
neighbours must lie, so no test needs a size. Four blobs on one lattice are enough for a guess, which `edges.fit`
then confirms or rejects on the frame itself.
"""

import math
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from digits.board.edges import fit
from digits.board.geometry import CELL, PITCH, PLACES, Board, strongest
from digits.crops import shrink

WINDOW = 31  # of the local threshold on every level, which makes it a different share of the frame on each
SPACING = math.sqrt(12) * float(np.mean(PITCH / CELL))  # between neighbours, in standard deviations of a cell
GUESSES = 6  # tried for each threshold
MOST_BLOBS = 400
BRIGHTEN = np.rint(255 * np.linspace(0, 1, 256) ** 0.5).astype(np.uint8)
Threshold = Callable[[np.ndarray], np.ndarray]
Search = tuple[int, Threshold]  # a level's longest side, and how to binarise it


def above_mean(grey: np.ndarray) -> np.ndarray:
    """Finds dim cells, also beside bright lamps."""
    return cv2.adaptiveThreshold(cv2.LUT(grey, BRIGHTEN), 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, WINDOW, -3)


def near_peak(grey: np.ndarray) -> np.ndarray:
    """Parts overexposed cells whose glow fills the gaps."""
    window = np.ones((WINDOW // 2, WINDOW // 2), np.uint8)
    level = cv2.addWeighted(cv2.dilate(grey, window), 0.65, cv2.erode(grey, window), 0.35, 2)
    return cv2.compare(grey, level, cv2.CMP_GT)


def searches(shape: tuple[int, ...]) -> list[Search]:
    """Every level and threshold for a frame of `shape`, with the likeliest first."""
    sides = [side for level in range(12) if 4 * WINDOW <= (side := max(shape[:2]) >> level) <= 80 * WINDOW]
    sides = sorted(sides or [max(shape[:2])], key=lambda side: abs(math.log(side / (18 * WINDOW))))
    return [(side, threshold) for side in sides for threshold in (above_mean, near_peak)]


def _blobs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centres (n, 2) and covariances (n, 2, 2) of the blobs whose convex hull is about four-sided."""
    found = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if len(contour) < 4 or (area := -cv2.contourArea(contour, True)) < 20:  # a hole's area is negative
            continue
        m = cv2.moments(cv2.convexHull(contour))
        xx, xy, yy = m["mu20"] / m["m00"], m["mu11"] / m["m00"], m["mu02"] / m["m00"]
        if area > 0.45 * m["m00"] and 0.4 < xx / yy < 14 and m["m00"] > 11.3 * math.sqrt(xx * yy - xy * xy):
            grow = (1 + 1 / math.sqrt(m["m00"])) ** 2  # a contour runs half a pixel inside its blob
            found.append((m["m00"], m["m10"] / m["m00"], m["m01"] / m["m00"], *(grow * v for v in (xx, xy, xy, yy))))
    table = np.array(sorted(found, reverse=True)[:MOST_BLOBS]).reshape(-1, 7)
    return table[:, 1:3], table[:, 3:].reshape(-1, 2, 2)


def _depths(covariances: np.ndarray) -> np.ndarray:
    """In proportion to each blob's distance: on a plane, equal cells look smaller by its third power."""
    return np.linalg.det(covariances) ** (-1 / 6)


def _homography(points: np.ndarray, pixels: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """From a few cells' places on the board. With their depths it is linear, and three of them are enough."""
    if len(points) >= 8 and (exact := cv2.findHomography(points, pixels)[0]) is not None:
        return exact
    (x, y), ones = pixels.mean(axis=0), np.ones(len(points))
    seen = np.column_stack([pixels - (x, y), ones]) * (depths / depths.mean())[:, None]
    centred = np.linalg.lstsq(np.column_stack([points, ones]), seen, rcond=None)[0].T
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]) @ centred


def _lattices(centres: np.ndarray, covariances: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each blob with a neighbour beside it and one above or below: the blobs on that lattice, and their places."""
    depths = _depths(covariances)
    farther = depths[None] / depths[:, None]
    offsets = (centres[None] - centres[:, None]) * farther[..., None]  # as they would be without perspective
    alike = np.abs(np.log(farther)) < 0.22
    distances = np.sqrt(np.sum(offsets @ np.linalg.inv(covariances) * offsets, axis=2))
    misfit = np.where(alike, np.abs(np.log(distances / SPACING + 1e-9)), 9)
    level = np.abs(offsets[..., 0]) > np.abs(offsets[..., 1])
    beside, below = np.where(level, misfit, 9), np.where(level, 9, misfit)
    for blob in np.flatnonzero((beside.min(axis=1) < 0.25) & (below.min(axis=1) < 0.25)):
        across, down = offsets[blob, beside[blob].argmin()], offsets[blob, below[blob].argmin()]
        basis = np.array([across * np.sign(across[0]), down * np.sign(down[1])])
        if np.linalg.det(basis) < 0.6 * np.hypot(*across) * np.hypot(*down):
            continue
        places = offsets[blob] @ np.linalg.inv(basis)
        near = (np.abs(places - places.round()) < 0.27) & (np.abs(places) < 2.5)
        members = np.flatnonzero(near.all(axis=1) & (np.abs(np.log(farther[blob])) < 0.33))
        yield members, places[members].round()


def _guesses(centres: np.ndarray, covariances: np.ndarray) -> list[np.ndarray]:
    """Homographies of the 3 x 3 windows that hold most blobs."""
    windows = {}
    for members, places in _lattices(centres, covariances) if len(centres) >= 4 else ():
        moved = places - PLACES[:, None]
        inside = (np.abs(moved) <= 1).all(axis=2)
        for window in np.flatnonzero(inside.sum(axis=1) >= 4):
            blobs, points = members[inside[window]], moved[window, inside[window]] * PITCH + 0.0
            windows[blobs.tobytes(), points.tobytes()] = blobs, points
    best = sorted(windows.values(), key=lambda window: -len(window[0]))[:GUESSES]
    return [_homography(points, centres[blobs], _depths(covariances[blobs])) for blobs, points in best]


def search(frame: np.ndarray, how: Search) -> Iterator[Board]:
    """The boards that one level and threshold show. One with a cell missing waits for any that is whole."""
    side, threshold = how
    grey = cv2.blur(shrink(strongest(frame), side), (2, 2), anchor=(0, 0))
    y, x = np.divide(frame.shape[:2], grey.shape)
    enlarge = np.array([[x, 0, x - 0.5], [0, y, y - 0.5], [0, 0, 1]])
    partial = []
    for guess in _guesses(*_blobs(threshold(grey))):
        if (board := fit(frame, enlarge @ guess)) and board.seen.all():
            yield board
        elif board:
            partial.append(board)
    yield from sorted(partial, key=lambda board: -board.seen.sum())


def locate(frame: np.ndarray) -> Iterator[Board]:
    """Everything in an RGB frame that looks like the grid, lazily. The same grid may come several times."""
    for how in searches(frame.shape):
        yield from search(frame, how)
