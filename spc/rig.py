"""Hardware profiles: what the user knows of a rig, and the simulator of the paper's."""

import math
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from hw.errors import UserError
from hw.stream import Source
from rawsense.settings import NonNegative, Positive, Settings
from rawsense.system import Hardware

if TYPE_CHECKING:
    from rawsense.data.base import Split
    from spc.simulator import Simulation

MEAN_DIGIT = 0.1307  # the share of a field's light that the mean MNIST digit lets through: the unit of noise and stray
GUARD = 0.03  # of a picture, left out at each end of its settled part for errors of the clock
MIN_SAMPLES = 4  # in a picture's settled part
Pair = Annotated[list[float], Field(min_length=2, max_length=2)]
Mirrors = Annotated[int, Field(ge=64, le=4096)]


class Placement(Settings):
    """Where the field lies on the DMD."""

    mirrors: Annotated[float, Field(ge=16, le=4096)] = 756  # across the field
    centre: Pair | None = None  # column and row; the DMD's middle by default
    degrees: float = 0.0  # from the DMD's rows to the track, clockwise as a picture file is shown
    flip: bool = False  # the optics mirror the object across the track

    def matrix(self, shape: tuple[int, int]) -> np.ndarray:
        """(2, 3): from field coordinates, in widths of the field, to a mirror's column and row."""
        cos, sin = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        turn = np.array([[cos, -sin], [sin, cos]]) * [1, -1 if self.flip else 1] * self.mirrors
        return np.column_stack([turn, self.centre or [(shape[1] - 1) / 2, (shape[0] - 1) / 2]])


class Rig(Hardware):
    """Any single-pixel rig. A device of your own is a subclass with `source`."""

    simulated = False

    track: Literal["disk", "belt"] = "disk"
    radius: Positive = 0.1
    spacing: Positive = 0.0628
    field: Annotated[float, Field(ge=1e-6, le=100)] = 0.022
    object_size: Annotated[float, Field(ge=1e-6, le=100)] = 0.022
    stencil: bool = False
    speed: Annotated[float, Field(ge=0, le=1000)] = 4.926
    reverse: bool = False
    order: list[int | str] = []
    masked: int | str | None = None

    dmd_columns: Mirrors = 1024
    dmd_rows: Mirrors = 768
    placement: Placement = Placement()
    picture_time: Annotated[float, Field(ge=1e-7, le=10)] = 44e-6
    settling: NonNegative = 12e-6
    first_picture: Annotated[int, Field(ge=0)] | None = None

    rate: Annotated[float, Field(ge=1, le=1e9)] = 2e6
    voltage_range: Positive = 10.0
    noise: Annotated[float, Field(ge=0, le=10)] = 0.002
    stray: Annotated[float, Field(ge=0, le=100)] = 0.05
    block: Annotated[float, Field(ge=1e-4, le=1)] = 0.005

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.settled(self.rate) < MIN_SAMPLES:
            raise ValueError(f"picture_time, less settling, must hold at least {MIN_SAMPLES} samples at this rate")
        if self.track == "disk" and self.radius < max(self.field, self.object_size):
            raise ValueError("the disk's radius must be larger than the field and the objects")
        if not 0.2 <= self.object_size / self.field <= 3:
            raise ValueError("object_size must be from 0.2 to 3 times the field")
        if self.dmd_columns % 8:
            raise ValueError("dmd_columns must be a multiple of 8")
        if self.masked is not None and [*map(str, self.order)].count(str(self.masked)) != 1:
            raise ValueError("masked must name a class that stands exactly once in order")
        return self

    def settled(self, rate: float) -> int:
        """How many samples of each picture are averaged."""
        return int((self.picture_time * (1 - 2 * GUARD) - self.settling) * rate)

    @property
    def dmd(self) -> tuple[int, int]:
        return self.dmd_rows, self.dmd_columns

    @property
    def bend(self) -> float | None:
        """The track's radius in widths of the field; None for a straight one."""
        return self.radius / self.field if self.track == "disk" else None

    def source(self, frames: np.ndarray, duration: float) -> Source:
        """Show `frames` over and over, and stream `duration` seconds of the detector. See docs/hardware.md."""
        raise UserError(f"hardware={self.name} drives no device. Record with its maker's software, then eval input=.")

    def twin(self) -> "DiskSim":
        """This rig, aligned, in the simulator."""
        return DiskSim(**{name: getattr(self, name) for name in Rig.model_fields})


class DiskSim(Rig):
    """The paper's rig, simulated. The keys below are the simulator's truth, which no decoder reads."""

    simulated = True

    jitter: Annotated[float, Field(ge=0, le=0.5)] = 0.2
    dwell: Positive = 0.02
    off_axis: float = 0.0
    view: Placement | None = None
    backwards: bool = False
    light: NonNegative = 1.0
    gain: Positive = 5.0
    bandwidth: Positive = 11e6
    drift: Annotated[float, Field(ge=-0.01, le=0.01)] = 50e-6
    synch: bool = True
    paced: bool = False

    @model_validator(mode="after")
    def _apart(self) -> Self:
        if self.spacing * (1 - self.jitter) < self.object_size:
            raise ValueError("objects would overlap: spacing, less its jitter, must be at least object_size")
        if self.speed * self.picture_time > self.field:
            raise ValueError("at this speed an object crosses the whole field within one picture")
        return self

    def simulation(self, frames: np.ndarray, objects: "Split", classes: list[str], seed: int) -> "Simulation":
        from spc.simulator import Simulation

        return Simulation(self, frames, objects, classes, seed)

    def twin(self) -> "DiskSim":
        return self
