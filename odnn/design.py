"""What a network is, apart from its phases: its geometry, how an object enters, and how detectors are read.

Functions that take `xp` serve both NumPy and `keras.ops`, so training and exact scoring share one definition.
"""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from hw.errors import UserError
from odnn.propagation import point_response

Encoding = Literal["amplitude", "phase"]
LOG_GAIN = 2.0  # of `class_scores`, before training
DARK = 1e-20  # keeps a black picture from dividing by zero


@dataclass(frozen=True)
class Design:
    wavelength: float
    pitch: float
    distance: float  # of each of the plates + 1 hops
    size: int  # neurons a side
    plates: int
    picture: int  # an object's pixels a side
    enlarge: int  # neurons a side that one of them covers
    encoding: Encoding
    classes: int
    detector: int  # a detector's side, in neurons
    differential: bool

    def __post_init__(self) -> None:
        if self.picture * self.enlarge > self.size:
            raise UserError(
                f"Pictures of {self.picture} pixels at model.enlarge={self.enlarge} do not fit plates of "
                f"hardware.size={self.size}. Lower the first, or raise the second."
            )
        self.corners()

    def response(self, samples: int = 1) -> np.ndarray:
        return point_response((self.size * samples,) * 2, self.wavelength, self.pitch / samples, self.distance)

    def lenses(self) -> np.ndarray:
        """Phases that make each plate a lens whose focal length is the spacing: a guide that keeps the light in."""
        x = (np.arange(self.size) - (self.size - 1) / 2) * self.pitch
        path = np.sqrt(x[:, None] ** 2 + x**2 + self.distance**2) - self.distance
        return np.tile(-2 * np.pi * (path / self.wavelength % 1), (self.plates, 1, 1))

    def placement(self) -> np.ndarray:
        """(size, picture): the neurons that each row, or column, of the centred object covers."""
        pixel = (np.arange(self.size) - (self.size - self.picture * self.enlarge) // 2) // self.enlarge
        return (pixel[:, None] == np.arange(self.picture)).astype(np.float32)

    def corners(self) -> np.ndarray:
        """Each detector's top row and left column. Ten lie in rows of 3, 4 and 3, in reading order.

        Pairs lie in a grid: the positive detectors fill its upper half, and the negative ones its lower half.
        """
        if self.differential:
            columns = math.ceil(math.sqrt(2 * self.classes))
            rows = 2 * [min(columns, self.classes - done) for done in range(0, self.classes, columns)]
        elif self.classes == 10:
            rows = [3, 4, 3]
        else:
            rows = [len(row) for row in np.array_split(np.arange(self.classes), round(math.sqrt(self.classes)))]
        most = max(len(rows), *rows)
        step = min(2 * self.detector + 2, (self.size - self.detector) // (most - 1))
        if step < self.detector:
            raise UserError(
                f"{sum(rows)} detectors of model.detector={self.detector} neurons a side do not fit "
                f"hardware.size={self.size}. At most {self.size // most} would."
            )

        def starts(count: int) -> np.ndarray:
            return (self.size - self.detector - step * (count - 1)) // 2 + step * np.arange(count)

        return np.array([(y, x) for y, count in zip(starts(len(rows)), rows, strict=True) for x in starts(count)])

    def regions(self) -> np.ndarray:
        """(detectors, size, size): 1 on each detector."""
        offsets = np.arange(self.size) - self.corners()[..., None]
        inside = (offsets >= 0) & (offsets < self.detector)
        return (inside[:, 0, :, None] & inside[:, 1, None, :]).astype(np.float32)

    def detector_samples(self, samples: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Indices that cut (detectors, side, side) out of a plane with `samples` a neuron and side."""
        spans = self.corners()[..., None] * samples + np.arange(self.detector * samples)
        return spans[:, 0, :, None], spans[:, 1, None, :]


def encode(pictures: Any, encoding: Encoding, xp: Any = np) -> tuple[Any, Any]:
    """The real and imaginary field behind pictures of 0 to 255. An amplitude object has no imaginary part: None."""
    if encoding == "amplitude":
        return pictures / 255, None
    return xp.cos(pictures * (np.pi / 255)), xp.sin(pictures * (np.pi / 255))


def shifted(plates: Any, shifts: Any, xp: Any = np) -> Any:
    """Transmissions (plates, n, n) moved down and right by `shifts` (plates, 2) samples, in an opaque mount.

    A sample that straddles neurons gets their mean transmission, by area.
    """
    steps = np.arange(plates.shape[-1], dtype=np.float32)
    overlap = xp.maximum(1 - xp.abs(shifts[..., None, None] - (steps[:, None] - steps)), 0)
    return overlap[:, 0] @ plates @ xp.swapaxes(overlap[:, 1], 1, 2)


def quantised(phases: Any, levels: int, xp: Any = np) -> Any:
    """The nearest multiple of 2 pi / levels."""
    return xp.round(phases * (levels / (2 * np.pi))) * (2 * np.pi / levels)


def class_scores(powers: Any, differential: bool, weights: list[Any], xp: Any = np) -> Any:
    """Logits from detector powers (count, detectors), whatever the brightness.

    `weights` holds the log of a gain, which changes confidence only, then any electronic layer's three arrays.
    """
    shares = powers / (xp.sum(powers, axis=-1, keepdims=True) + DARK)
    scores = shares
    if differential:
        positive, negative = xp.split(shares, 2, axis=-1)
        scores = (positive - negative) / (positive + negative + 1e-6)
    scores = scores * xp.exp(weights[0])
    if len(weights) == 1:
        return scores
    first, bias, second = weights[1:]
    return scores + xp.maximum((shares * shares.shape[-1] - 1) @ first + bias, 0) @ second
