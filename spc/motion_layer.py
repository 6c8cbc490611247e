"""A differentiable model of the rig, in which each picture sees the object where it is at that instant.

In track coordinates (along the track, across it) a turning disk is a plain shift. One correlation along the track
then gives each picture's reading at every position, and a trajectory only picks values from that table.
"""

from typing import Any

import keras
import numpy as np
from keras import ops

from spc.geometry import CENTRED, carry, centres
from spc.sampling import sample

STRIDE = 0.3  # of the field: how far apart the three windows of a pass lie, where the speed allows it
SUBSAMPLES = 4
BENDS = 21


def track_grid(size: int, radius: float | None, fine: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """x and y, in pixels, of the cells of a track-aligned grid that covers the field."""
    columns = size + 2 * -(-size // 14)
    return carry(0.0, centres(size * fine, size)[:, None], centres(columns * fine, columns)[None, :], radius)


def picture_to_track(resolution: int, size: int, radius: float | None) -> np.ndarray:
    """(resolution², rows, columns): the area, in pixels, that each picture cell shares with each track cell."""
    x, y = track_grid(size, radius, SUBSAMPLES)
    row, column = np.meshgrid(*(np.arange(count) // SUBSAMPLES for count in x.shape), indexing="ij")
    cell_x, cell_y = (np.floor((value / size + 0.5) * resolution).astype(int) for value in (x, y))
    inside = (np.minimum(cell_x, cell_y) >= 0) & (np.maximum(cell_x, cell_y) < resolution)
    area = (np.hypot(x, radius - y) / radius if radius else np.ones(x.shape)) / SUBSAMPLES**2
    matrix = np.zeros((resolution**2, size, x.shape[1] // SUBSAMPLES), np.float32)
    np.add.at(matrix, ((cell_y * resolution + cell_x)[inside], row[inside], column[inside]), area[inside])
    return matrix


def bend_fields(x: np.ndarray, y: np.ndarray, size: int) -> np.ndarray:
    """(BENDS, 2 * points): displacements in x and y, each of one standard deviation. They make new shapes of old."""
    zero = np.zeros_like(x)
    fields = [(0.06 * y, -0.06 * x), (0.08 * y, zero), (0.05 * x, zero)]  # turn, slant, stretch
    for column, row in np.ndindex(3, 3):
        bump = (
            0.018 * size * np.exp(-((x / size - 0.22 * (column - 1)) ** 2 + (y / size - 0.22 * (row - 1)) ** 2) / 0.04)
        )
        fields += [(bump, zero), (zero, bump)]
    return np.array(fields, np.float32).reshape(BENDS, -1)


def fourier_matrices(columns: int) -> tuple[np.ndarray, np.ndarray]:
    """A real DFT that correlates rows of `columns` without wrapping round, and its inverse for shifts -columns..."""
    rates = np.pi * (np.arange(columns) + 0.5) / columns  # odd frequencies: every one has a cosine and a sine
    ahead, back = np.outer(rates, np.arange(columns)), np.outer(rates, np.arange(-columns, columns))
    forward = np.stack([np.cos(ahead), np.sin(ahead)], axis=1)
    inverse = np.stack([np.cos(back), np.sin(back)], axis=1) / columns
    return forward.astype(np.float32), inverse.astype(np.float32)


@keras.saving.register_keras_serializable("spc")
class MovingReadings(keras.layers.Layer):
    """Images (count, size, size) in 0..1 to readings (count, 4, pictures), in pixels of light.

    Window 0 lies anywhere near the middle of the field. Windows 1 to 3 are one pass, as the decoder picks them.
    Lengths are in pixels, speeds in pixels a picture; `noise` and `stray` are in pixels of light.
    """

    def __init__(
        self,
        pictures: int,
        resolution: int,
        radius: float | None,
        magnification: float,
        max_speed: float,
        noise: float,
        stray: float,
        scale_spread: float,
        offset_spread: float,
        distortion: float,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.pictures, self.resolution, self.radius, self.magnification = pictures, resolution, radius, magnification
        self.max_speed, self.noise, self.stray = max_speed, noise, stray
        self.scale_spread, self.offset_spread, self.distortion = scale_spread, offset_spread, distortion
        self.seeds = keras.random.SeedGenerator()

    def build(self, shape: tuple) -> None:
        self.size = shape[1]
        start = keras.initializers.RandomNormal(stddev=0.02)
        self.latent = self.add_weight((self.pictures, self.resolution**2), start, name="latent")
        self.to_track = picture_to_track(self.resolution, self.size, self.radius)
        self.forward, self.inverse = fourier_matrices(self.to_track.shape[2])

    def binary(self) -> Any:
        """Exactly 0 or 1, with the gradient of a soft step."""
        soft = ops.sigmoid(4 * self.latent)
        return soft + ops.stop_gradient(ops.cast(self.latent > 0, "float32") - soft)

    def responses(self, images: Any, scale: Any, offset: Any, bends: Any) -> Any:
        """(pictures, count, shifts): every picture's reading at each whole pixel of travel.

        `bends` (count, BENDS) weighs the fields of `bend_fields`.
        """
        x, y = (value.astype(np.float32)[None] for value in track_grid(self.size, self.radius))
        moves = ops.reshape(ops.matmul(bends, bend_fields(x[0], y[0], self.size)), (-1, 2, *x.shape[1:]))
        objects = ops.stop_gradient(sample(images, (x + moves[:, 0]) / scale, (y - offset + moves[:, 1]) / scale))
        rows, columns = self.to_track.shape[1:]
        shown = ops.reshape(ops.matmul(self.binary(), self.to_track.reshape(-1, rows * columns)), (-1, rows, columns))
        spectra = ops.einsum("fcx,kyx->fcyk", self.forward, shown)
        cosines, sines = spectra[:, 0], spectra[:, 1]
        mixing = ops.concatenate([ops.concatenate([cosines, sines], 2), ops.concatenate([sines, -cosines], 2)], 1)
        seen = ops.reshape(ops.einsum("fcx,byx->fcyb", self.forward, objects), (columns, 2 * rows, -1))
        product = ops.reshape(ops.einsum("fjk,fjb->fkb", mixing, seen), (2 * columns, -1))
        table = ops.matmul(ops.transpose(product), self.inverse.reshape(2 * columns, -1))
        return ops.reshape(table, (self.pictures, -1, 2 * columns))

    def read(self, table: Any, travel: Any) -> Any:
        """The readings (count, windows, pictures) when the object has made `travel`, of their shape."""
        shifts, count = table.shape[2], ops.shape(table)[1]
        place = ops.clip(travel + shifts // 2, 0.0, shifts - 1.001)
        rows = np.arange(self.pictures, dtype=np.int32) * count + ops.reshape(
            ops.arange(count, dtype="int32"), (-1, 1, 1)
        )
        below = rows * shifts + ops.cast(place, "int32")
        lower, upper = (ops.take(ops.reshape(table, (-1,)), below + step) for step in (0, 1))
        return lower + (upper - lower) * (place - ops.floor(place))

    def trajectories(self, draws: Any) -> Any:
        """Travel (count, 4, pictures) from uniform draws (7, count, 1, 1)."""
        ticks = centres(self.pictures, self.pictures).astype(np.float32)
        # Single windows matter most at low speed, where a pass holds many of them.
        slow = self.max_speed * draws[0] * ops.where(draws[1] < 0.85, 0.28, 1.0)
        window = (2 * draws[2] - 1) * (CENTRED * 1.06 * self.size) + slow * ticks
        fast = self.max_speed * 1.05 * ops.power(draws[3], 0.8) + 1e-6
        cycle = fast * self.pictures
        stride = ops.maximum(1.0, ops.round(STRIDE * self.size * (0.7 + 0.6 * draws[4]) / cycle)) * cycle
        stride = ops.where(draws[1] < 0.02, 0.0, stride)  # an object that has stopped
        middle = (draws[5] - 0.5) * ops.maximum(cycle, stride) + (draws[6] - 0.5) * (0.15 * self.size)
        three = middle + stride * np.array([[-1], [0], [1]], np.float32) + ops.where(stride > 0, fast, 0.0) * ticks
        return ops.concatenate([window, three], axis=1)

    def call(self, images: Any, training: bool = False) -> Any:
        def seed(number: int) -> Any:  # fixed outside training, so that validation compares like with like
            return self.seeds if training else number

        count = ops.shape(images)[0]
        draws = keras.random.uniform((10, count, 1, 1), seed=seed(1))
        errors = keras.random.normal((2, count, 1, 1), seed=seed(2)) * float(training)
        scale = self.magnification * ops.exp(self.scale_spread * errors[0])
        bends = keras.random.normal((count, BENDS), seed=seed(4)) * (self.distortion * float(training))
        table = self.responses(images, scale, self.offset_spread * errors[1], bends)
        light = self.read(table, self.trajectories(draws))
        # The head ignores gain and offset, so a dimmer rig differs only by its noise, up to four times the profile's.
        noise = self.noise * (1 + 3 * draws[7] ** 4 * float(training))
        through_dmd = self.stray * draws[8] ** 2 * ops.mean(self.binary(), axis=1) * float(training)
        hiss = keras.random.normal((count, 4, self.pictures), seed=seed(3))
        return light + through_dmd + 2 * self.stray * draws[9] + noise * hiss

    def compute_output_shape(self, shape: tuple) -> tuple:
        return (shape[0], 4, self.pictures)
