"""The simulator's optics: how much light each DMD frame collects from an object at each point of the track."""

import numba
import numpy as np

from spc.geometry import carry, centres
from spc.rig import DiskSim


class Optics:
    """Travel is in widths of the field; light is a share of what a white field gives under an all-on frame."""

    def __init__(self, rig: DiskSim, frames: np.ndarray, size: int, *, moving: bool = True) -> None:
        import cv2

        view = rig.view or rig.placement
        to_dmd, width = view.matrix(rig.dmd), rig.object_size / rig.field
        self.step = width / size / 2
        self.reach = _reach(frames, to_dmd) + 0.62 * width if moving else 0.0
        half = int(np.ceil(self.reach / self.step))
        self.travel = np.arange(-half, half + 1) * self.step
        grid = centres(size, width)
        across = grid[:, None] + rig.off_axis / rig.field
        x, y = carry(grid[None, :], across, self.travel[:, None, None], rig.bend)
        columns, rows = ((a * x + b * y + c).reshape(len(self.travel), -1).astype(np.float32) for a, b, c in to_dmd)
        # An object's pixel collects the mean of the mirrors under it.
        side = max(1, round(view.mirrors * width / size))
        shift = np.float32(0.5 * (side % 2 == 0))
        self.matrix = np.empty((len(frames), len(self.travel), size * size), np.float32)
        for frame, response in zip(frames, self.matrix, strict=True):
            mirrors = np.unpackbits(frame, axis=1)
            mean = cv2.boxFilter(mirrors, cv2.CV_32F, (side, side), borderType=cv2.BORDER_CONSTANT)
            response[:] = cv2.remap(mean, columns + shift, rows + shift, cv2.INTER_LINEAR)
        self.matrix *= (width / size) ** 2 / 255

    def light(self, image: np.ndarray, frames: np.ndarray, travel: np.ndarray) -> np.ndarray:
        """What each of `frames` collects from a uint8 `image` at each point in its row of `travel`."""
        return _collect(self.matrix, image.astype(np.float32).ravel(), frames, travel, self.step)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _collect(matrix: np.ndarray, pixels: np.ndarray, frames: np.ndarray, travel: np.ndarray, step: float) -> np.ndarray:
    """Only the positions that an object is seen at are summed: at 20 m/s that is a twentieth of them."""
    light, last = np.empty(travel.shape), matrix.shape[1] - 1
    for row, column in np.ndindex(travel.shape):
        place = min(max(travel[row, column] / step + last / 2, 0.0), last)
        below = int(place)
        near, far = matrix[frames[row], below], matrix[frames[row], min(below + 1, last)]
        lower = upper = np.float32(0)
        for index in range(len(pixels)):
            lower += near[index] * pixels[index]
            upper += far[index] * pixels[index]
        light[row, column] = lower + (upper - lower) * (place - below)
    return light


def _reach(frames: np.ndarray, to_dmd: np.ndarray) -> float:
    """How far along the track any lit mirror looks."""
    rows, eighths = np.nonzero(np.bitwise_or.reduce(frames, axis=0))
    along = np.linalg.inv(to_dmd[:, :2])[0] @ (np.stack([8 * eighths + 3.5, rows]) - to_dmd[:, 2:])
    return float(np.abs(along).max(initial=0.0))
