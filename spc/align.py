"""Finding the field on the DMD, from a Hadamard scan of a still target."""

import numpy as np

from hw.errors import UserError
from spc.geometry import centres
from spc.patterns import walsh
from spc.rig import Placement, Rig

SIDE = 32  # cells across the scan
MIN_MATCH = 0.85  # the correlation between the scan and the fitted target
# An F, which no turn or mirror image leaves the same, as large as an object.
TARGET = np.zeros((28, 28), np.uint8)
TARGET[3:25, 6:11] = TARGET[3:8, 6:23] = TARGET[12:16, 6:18] = 255


def _cells(rig: Rig) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = (np.arange(count) * SIDE // count for count in rig.dmd)
    return rows, columns


def scan_frames(rig: Rig) -> np.ndarray:
    """A dark frame, then the 1,024 Hadamard patterns over the whole DMD, the first of them all on."""
    rows, columns = _cells(rig)
    positive = walsh(SIDE) > 0
    across = np.packbits(positive[:, columns], axis=1)
    frames = np.where(positive[:, None, rows, None], across[None, :, None], ~across[None, :, None])
    return np.concatenate([np.zeros_like(frames[0, :1]), frames.reshape(SIDE**2, rig.dmd_rows, -1)])


def scanned_image(readings: np.ndarray) -> np.ndarray:
    """The light on each cell, from one mean reading for each of `scan_frames`."""
    light = readings[1:] - readings[0]
    return walsh(SIDE).T @ (2 * light - light[0]).reshape(SIDE, SIDE) @ walsh(SIDE) / SIDE**2


def _expected(placement: Placement, rig: Rig, fine: int = 4) -> np.ndarray:
    from scipy.ndimage import map_coordinates

    row, column = np.meshgrid(*(centres(SIDE * fine, count) + (count - 1) / 2 for count in rig.dmd), indexing="ij")
    to_field = np.linalg.inv(np.vstack([placement.matrix(rig.dmd), [0, 0, 1]]))[:2]
    x, y = ((a * column + b * row + c) * rig.field / rig.object_size * len(TARGET) + 13.5 for a, b, c in to_field)
    return map_coordinates(TARGET.astype(float), [y, x], order=1).reshape(SIDE, fine, SIDE, fine).mean(axis=(1, 3))


def _middle_and_spread(image: np.ndarray, y: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, float]:
    weights = np.where(image > 0.2 * image.max(), image, 0)
    points = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    middle = np.average(points, axis=0, weights=weights.ravel())
    return middle, float(np.sqrt(np.average(((points - middle) ** 2).sum(axis=1), weights=weights.ravel())))


def fit_placement(image: np.ndarray, rig: Rig) -> tuple[Placement, float]:
    """The placement under which the target looks most like `image`, and their correlation."""
    from scipy.optimize import minimize

    if not image.max() > 0:
        raise UserError("The scan saw no light. Put the target (target.svg, from `export`) in the field.")
    grid = centres(len(TARGET), rig.object_size / rig.field)
    own_middle, own_spread = _middle_and_spread(TARGET.astype(float), grid, grid)
    middle, spread = _middle_and_spread(image, *(centres(SIDE, count) + (count - 1) / 2 for count in rig.dmd))

    def placed(values: np.ndarray, flip: bool) -> Placement:
        mirrors, column, row, degrees = (round(float(value), 2) for value in values)
        return Placement.model_construct(
            mirrors=mirrors, centre=[column, row], degrees=(degrees + 180) % 360 - 180, flip=flip
        )

    def mismatch(values: np.ndarray, flip: bool) -> float:
        expected = _expected(placed(values, flip), rig)
        return 1 - float(np.sum(expected * image) / (np.linalg.norm(expected) * np.linalg.norm(image) + 1e-300))

    def guess(degrees: float, flip: bool) -> tuple[np.ndarray, bool]:
        turn = placed(np.array([spread / own_spread, 0, 0, degrees]), flip).matrix(rig.dmd)[:, :2]
        return np.array([spread / own_spread, *(middle - turn @ own_middle), degrees]), flip

    start, flip = min((guess(d, f) for d in range(0, 360, 10) for f in (False, True)), key=lambda g: mismatch(*g))
    simplex = start + np.vstack([np.zeros(4), np.diag([30.0, 15.0, 15.0, 5.0])])
    best = minimize(mismatch, start, (flip,), "Nelder-Mead", options={"initial_simplex": simplex, "xatol": 0.1})
    if 1 - best.fun < MIN_MATCH:
        raise UserError(
            f"The scan does not show the target (correlation {1 - best.fun:.2f}). Put target.svg, from `export`, "
            "still and wholly inside the DMD's view."
        )
    return placed(best.x, flip), 1 - best.fun
