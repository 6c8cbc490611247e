"""The hardware profile of a diffractive bench, and a simulation of it as it would be built."""

import math
from collections.abc import Generator
from typing import Annotated

import numpy as np
from pydantic import Field, model_validator

from hw.stream import Block, Source
from odnn.design import quantised, shifted
from odnn.network import Network, Stack
from rawsense.settings import FilePath, NonNegative, Positive, Settings
from rawsense.system import Hardware

Levels = Annotated[int, Field(ge=2, le=256)]
Point = Annotated[list[Annotated[float, Field(ge=0, le=1e5)]], Field(min_length=2, max_length=2)]
Side = Annotated[int, Field(ge=1, le=16384)]
EXPOSURE = 0.8  # of full scale, for the brightest pixel on a detector


class Camera(Settings):
    rate: Annotated[float, Field(ge=0.01, le=1e6)] = 100.0
    bits: Annotated[int, Field(ge=4, le=16)] = 12
    full_well: Annotated[float, Field(ge=1, le=1e9)] = 10_000.0  # electrons
    read_noise: NonNegative = 5.0  # electrons
    black: NonNegative = 0.0  # the count in the dark
    # Where the plates' window lies in a picture: x and y of its top left, top right, bottom right and bottom left.
    corners: Annotated[list[Point], Field(min_length=4, max_length=4)] | None = None

    @model_validator(mode="after")
    def _usable(self) -> "Camera":
        if self.corners:
            edges = np.roll(self.corners, -1, axis=0) - np.array(self.corners)
            turns = edges[:, 0] * np.roll(edges[:, 1], -1) - edges[:, 1] * np.roll(edges[:, 0], -1)
            if not (all(turns > 0) or all(turns < 0)):
                raise ValueError("corners must go around the window: top left, top right, bottom right, bottom left")
        return self


class Slm(Settings):
    width: Side = 1920
    height: Side = 1080
    pitch: Positive = 8e-6
    offset: Annotated[list[int], Field(min_length=2, max_length=2)] = [0, 0]  # pixels right of and below the centre
    calibration_path: FilePath | None = None  # a CSV of grey and phase; without it, 256 greys span one wave
    inverted: bool = False  # a larger phase in the table is less delay


class Bench(Hardware):
    wavelength: Annotated[float, Field(ge=1e-9, le=1)]
    pitch: Annotated[float, Field(ge=1e-9, le=1)]
    distance: Annotated[float, Field(ge=1e-9, le=1000)]
    size: Annotated[int, Field(ge=8, le=1024)]
    plates: Annotated[int, Field(ge=1, le=32)]
    index: Annotated[float, Field(gt=1, le=10)]  # of the plates, relative to their surroundings
    levels: Levels = 8
    etch_error: Annotated[float, Field(ge=0, le=0.5)] = 0.0  # each etch's standard deviation, as a share of its depth
    misalignment: NonNegative = 0.0  # the most that a plate is off, along each axis
    camera: Camera = Camera()
    slm: Slm | None = None

    @property
    def wave_depth(self) -> float:
        """The thickness that delays light by one wave."""
        return self.wavelength / (self.index - 1)


def etch_masks(phases: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each etch opens each plate, (plates, etches, size, size), and its depth in waves, deepest first.

    Etching removes delay, so depth runs against phase.
    """
    steps = np.rint(-quantised(phases, levels) * levels / (2 * np.pi)).astype(int) % levels
    bits = 2 ** np.arange(math.ceil(math.log2(levels)))[::-1]
    return steps[:, None] & bits[:, None, None] > 0, bits / levels


def etched_phases(masks: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """The inverse of `etch_masks`, for `depths` (plates, etches) in waves."""
    return -2 * np.pi * np.einsum("peyx,pe->pyx", masks, depths)


def as_built(network: Network, bench: Bench, levels: int, rng: np.random.Generator) -> Stack:
    """One set of plates as a workshop would etch and mount them."""
    masks, depths = etch_masks(network.phases, levels)
    phases = etched_phases(masks, depths * rng.normal(1, bench.etch_error, masks.shape[:2]))
    shifts = rng.uniform(-1, 1, (len(phases), 2)) * bench.misalignment / bench.pitch
    return Stack(network.design, shifted(np.exp(1j * phases), shifts).astype(np.complex64))


def photograph(stack: Stack, pictures: np.ndarray, camera: Camera, rng: np.random.Generator) -> np.ndarray:
    """Frames of the detector plane, a pixel a neuron, each exposed for its detectors."""
    *_, light = stack.planes(stack.objects(pictures))
    intensity = abs(light).astype(float) ** 2
    rows, columns = stack.design.detector_samples()
    peaks = intensity[:, rows, columns].max(axis=(1, 2, 3))[:, None, None]
    filled = np.minimum(EXPOSURE * intensity / np.where(peaks > 0, peaks, 1), 2)
    electrons = rng.poisson(filled * camera.full_well) + rng.normal(0, camera.read_noise, filled.shape)
    top = 2**camera.bits - 1
    return np.rint(camera.black + electrons * (top - camera.black) / camera.full_well).clip(0, top).astype(np.uint16)


def simulated(stack: Stack, pictures: np.ndarray, count: int, camera: Camera, rng: np.random.Generator) -> Source:
    """A frame for each of `count` objects, going round `pictures`."""

    def blocks() -> Generator[Block, None, None]:
        for start in range(0, count, 8):
            shown = np.arange(start, min(start + 8, count))
            yield Block(photograph(stack, pictures[shown % len(pictures)], camera, rng), (shown[-1] + 1) / camera.rate)

    attrs = {"kind": "odnn_camera", "rate": camera.rate, "black": camera.black}
    return Source(blocks, attrs, bytes_per_second=2 * stack.plates[0].size * camera.rate)
