"""Fit a rough guess of the board to the edges of its nine cells. From frame to frame, this is the tracker."""

import cv2
import numpy as np

from digits.board.geometry import CELL, CENTRES, CORNERS, PITCH, Board, project, rectify, strongest

STEP = 5.0  # millimetres to a pixel of the rectified grid
TILE = (PITCH / STEP).astype(int)  # a cell with half of the gap on each side
RIM = ((PITCH - CELL) / 2 / STEP).astype(int)
FEWEST = 7  # cells that must be seen: six would let the grid slip by a row or a column
SLACK = 14.0  # millimetres by which an edge may miss the lattice
FAINTEST = 0.03  # a cell's least contrast with the gaps, as a share of its own brightness


def _tiles(frame: np.ndarray, homography: np.ndarray) -> np.ndarray:
    x, y = 1.5 * PITCH
    grid = strongest(rectify(frame, homography, (-x, -y, x, y), 3 * TILE[0], 3 * TILE[1]))
    return grid.reshape(3, TILE[1], 3, TILE[0]).swapaxes(1, 2).reshape(9, TILE[1], TILE[0]).astype(np.float32)


def _rise(profiles: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """How far in each profile's steepest rise lies, in millimetres, and the level outside it."""
    slopes = profiles[:, 2 : reach + 3] - profiles[:, : reach + 1]
    peak = slopes[:, 1:-1].argmax(axis=1) + 1
    before, at, after = (slopes[np.arange(len(slopes)), peak + step] for step in (-1, 0, 1))
    between = np.clip((after - before) / np.maximum(2 * (2 * at - before - after), 1e-3), -1, 1)
    return STEP * (peak + 1.5 + between), profiles[:, : reach // 2].min(axis=1)


def _measure(tiles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's shift from the lattice and its size, both (9, 2), and its contrast if all its gaps are darker."""
    x, y = RIM + 2
    shifts, sizes, gaps = [], [], []
    for axis, profiles in enumerate((tiles[:, y:-y].mean(axis=1), tiles[:, :, x:-x].mean(axis=2))):
        insets, outside = _rise(np.concatenate([profiles, profiles[:, ::-1]]), 2 * RIM[axis])
        shifts.append((insets[:9] - insets[9:]) / 2)
        sizes.append(PITCH[axis] - insets[:9] - insets[9:])
        gaps += [outside[:9], outside[9:]]
    inside = tiles[:, y:-y:2, x:-x:2].reshape(9, -1)
    level = np.partition(inside, rank := inside.shape[1] * 2 // 3, axis=1)[:, rank]
    contrast = level - np.array(gaps)
    lit = contrast.min(axis=0) > np.maximum(0.25 * contrast.max(axis=0), FAINTEST * level + 1)
    return np.stack(shifts, axis=1), np.stack(sizes, axis=1), lit * contrast.mean(axis=0)


def _step(frame: np.ndarray, homography: np.ndarray) -> tuple[Board, float] | None:
    """A better fit, and how far it moved the cells in millimetres."""
    shifts, sizes, contrast = _measure(_tiles(frame, homography))
    if (lit := contrast > 0).sum() < 4:
        return None
    cell = np.sort(sizes[lit], axis=0)[lit.sum() // 2]
    seen = lit & (np.abs(sizes - cell) < 2 * SLACK).all(axis=1)
    ideal = CENTRES[:, None] + CORNERS * cell
    found = ideal + shifts[:, None]
    while seen.sum() >= 4:  # drops the cell that fits worst, until all fit
        change = cv2.findHomography(ideal[seen].reshape(-1, 2), found[seen].reshape(-1, 2))[0]
        if change is None:
            break
        misses = np.abs(project(change, CENTRES) - CENTRES - shifts).max(axis=1) * seen
        if misses.max() < SLACK:
            board = Board(homography @ change, cell, seen, float(contrast[seen].mean()))
            return board, float(np.abs(shifts[seen]).mean(axis=0).max())
        seen[misses.argmax()] = False
    return None


def fit(frame: np.ndarray, homography: np.ndarray) -> Board | None:
    """The board within about half a gap of `homography`, if there is one."""
    for _ in range(4):
        if (step := _step(frame, homography)) is None:
            return None
        board, moved = step
        homography = board.homography
        if moved < STEP:
            break
    return board if board.seen.sum() >= FEWEST else None
