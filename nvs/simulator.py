"""A simulated event camera that makes saccades over pictures, as the camera behind N-MNIST did."""

from typing import Annotated

import numpy as np
from pydantic import Field

from hw.events import pack
from nvs.datasets import Recordings, Symmetry
from rawsense.data.images import ImageSet
from rawsense.system import Hardware

STEPS = 25  # frames for each saccade. Events get their times by interpolation between frames.
Corner = Annotated[list[Annotated[float, Field(ge=-64, le=64)]], Field(min_length=2, max_length=2)]


class EventCamera(Hardware):
    """A pixel fires whenever its log intensity has moved by its threshold since it last fired."""

    margin: Annotated[int, Field(ge=0, le=64)] = 3
    corners: Annotated[list[Corner], Field(min_length=2, max_length=16)] = [[-2.8, -1.7], [-0.8, 3.4], [2.6, -1.5]]
    saccade: Annotated[float, Field(ge=1e-3, le=10)] = 0.1
    wobble: Annotated[float, Field(ge=0, le=16)] = 0.4
    blur: Annotated[float, Field(ge=0, le=8)] = 0.7
    dark: Annotated[float, Field(ge=1e-3, le=10)] = 0.1
    threshold: Annotated[float, Field(ge=0.02, le=10)] = 0.3
    mismatch: Annotated[float, Field(ge=0, le=0.5)] = 0.15
    noise: Annotated[float, Field(ge=0, le=100)] = 0.3
    symmetries: list[Symmetry] = []
    realtime: bool = False

    @property
    def period(self) -> float:
        """Seconds for one picture."""
        return self.saccade * len(self.corners)

    def _frames(self, picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Log intensity, (frames, height, width), as the picture eases from corner to corner and back to the first."""
        corners = np.array(self.corners) + rng.normal(0, self.wobble, (len(self.corners), 2))
        ease = np.linspace(0, 1, STEPS, endpoint=False)[:, None]
        ease = ease - np.sin(2 * np.pi * ease) / (2 * np.pi)
        legs = corners[:, None] + ease * (np.roll(corners, -1, axis=0) - corners)[:, None]
        path = np.concatenate([*legs, corners[:1]]) + self.margin
        across, down = (self._optics(side, path[:, axis]) for axis, side in enumerate(picture.shape[::-1]))
        return np.log(down @ (picture / np.float32(255)) @ across.swapaxes(1, 2) + np.float32(self.dark))

    def _optics(self, side: int, offsets: np.ndarray) -> np.ndarray:
        """A matrix for each offset that shifts and blurs one axis. The picture's border goes on outside it."""
        centres = np.clip(np.arange(side + 2 * self.margin) - offsets[:, None], 0, side - 1).astype(np.float32)
        distances = (centres[..., None] - np.arange(side, dtype=np.float32)) / np.float32(np.hypot(self.blur, 0.4))
        weights = np.exp(-0.5 * np.minimum(distances**2, 50))
        return weights / weights.sum(axis=-1, keepdims=True)

    def record(self, picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The events of one round of saccades over a uint8 picture, in order of time."""
        frames = self._frames(picture, rng)
        width = frames.shape[2]
        thresholds = self.threshold * np.exp(rng.normal(0, self.mismatch, frames[0].size)).astype(np.float32)
        levels = (frames - frames[0]).reshape(len(frames), -1) / thresholds
        time, pixel, on = crossings(levels)
        stray = rng.poisson(self.noise * self.period * levels.shape[1])
        time = np.append(time / (len(frames) - 1), rng.random(stray))
        pixel = np.append(pixel, rng.integers(levels.shape[1], size=stray))
        on = np.append(on, rng.random(stray) < 0.5)
        t = (time * (round(self.period * 1e6) - 1)).astype(np.int64)
        return pack(t, pixel % width, pixel // width, on).take(np.argsort(t, kind="stable"))

    def film(self, pictures: ImageSet) -> Recordings:
        """An image data set as recordings. A picture's noise depends only on its place in its split."""
        data = pictures.load()
        splits = (data.train, data.validation, data.test)
        parts = np.repeat(range(3), [len(split) for split in splits])
        places = np.concatenate([np.arange(len(split)) for split in splits])

        def load(row: int) -> np.ndarray:
            return self.record(splits[parts[row]].x[places[row]], np.random.default_rng([parts[row], places[row]]))

        labels = np.concatenate([split.y for split in splits])
        note = f"Simulated events: a model of a camera makes saccades over the pictures of {pictures.name}."
        sensor = [side + 2 * self.margin for side in data.train.x.shape[:0:-1]]
        notes = [note, *data.notes]
        return Recordings(load, labels, parts, data.classes, notes, sensor, False, self.symmetries, self.period)


def crossings(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Events of (frames, pixels) signals that start at 0, in thresholds: time in frames, pixel, and whether ON."""
    fired = np.zeros_like(levels)  # the level at which each pixel last fired
    low, high = np.floor(levels), np.ceil(levels)
    for frame in range(1, len(levels)):
        np.minimum(np.maximum(fired[frame - 1], low[frame]), high[frame], out=fired[frame])
    moves = np.diff(fired, axis=0).ravel()
    changed = np.flatnonzero(moves)
    counts = np.abs(moves[changed]).astype(np.intp)
    places = np.repeat(changed, counts)
    nth = np.arange(len(places)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
    signs, before, after = np.sign(moves[places]), levels.ravel()[places], levels[1:].ravel()[places]
    frames, pixels = np.divmod(places, levels.shape[1])
    return frames + (fired.ravel()[places] + nth * signs - before) / (after - before), pixels, signs > 0
