"""`hardware=vialux_ni`: the paper's bench."""

import time
from collections.abc import Generator
from contextlib import ExitStack
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from hw import ni, vialux
from hw.errors import UserError
from hw.stream import Block, Source
from rawsense.console import say
from rawsense.settings import FilePath, Fraction, NonNegative, Positive
from spc.rig import Rig

SYNCH_LEVEL = 1.4 * 32768 / 10  # counts: the middle of a TTL input's range, on a channel of ±10 V


class VialuxNi(Rig):
    alp_version: str = "4.3"
    lib_dir: FilePath | None = None
    device: str = "Dev1"
    detector: str = "ai0"
    synch_input: str | None = "ai1"
    counter: str | None = "ctr0"
    enable_line: str | None = None
    pwm_frequency: Positive = 20e3
    duties: list[Fraction] = [0, 0.2, 0.4]
    speeds: list[Positive] = [1.364, 2.450, 4.926]
    spin_up: NonNegative = 3.0

    @model_validator(mode="after")
    def _table(self) -> Self:
        if not 0 < len(self.duties) == len(self.speeds) or self.speeds != sorted(self.speeds):
            raise ValueError("duties and speeds must be equally long, with speeds rising")
        return self

    def _drive(self, stack: ExitStack) -> None:
        if not self.counter:
            return
        if not self.enable_line:
            say("This profile has no motor enable line. A duty of 0 % still turns the disk: switch it off by hand.")
        if not self.speed:
            return
        if not self.speeds[0] <= self.speed <= self.speeds[-1]:
            raise UserError(
                f"hardware.speed lies outside hardware.speeds={self.speeds}. Extend it and hardware.duties."
            )
        duty = float(np.interp(self.speed, self.speeds, self.duties))
        enable = self.enable_line and f"{self.device}/{self.enable_line}"
        stack.enter_context(ni.motor(f"{self.device}/{self.counter}", self.pwm_frequency, duty, enable))
        time.sleep(self.spin_up)

    def source(self, frames: np.ndarray, duration: float) -> Source:
        inputs = [f"{self.device}/{name}" for name in (self.detector, self.synch_input) if name]
        attrs: dict[str, Any] = {"channels": ["detector", "synch"][: len(inputs)]}
        attrs |= {"first_picture": 0, "synch_level": SYNCH_LEVEL} if self.synch_input else {}

        def blocks() -> Generator[Block, None, None]:
            with ExitStack() as stack:
                dmd = stack.enter_context(vialux.projector(frames, self.picture_time, self.alp_version, self.lib_dir))
                self._drive(stack)
                # Armed before the DMD starts, so that the first synch pulse recorded is picture 0.
                daq = stack.enter_context(ni.sampler(inputs, self.rate, self.voltage_range))
                dmd.start()
                attrs.update(rate=daq.rate, offset=daq.scaling[0], scale=daq.scaling[1], picture_time=dmd.picture_time)
                yield from daq.blocks(duration, self.block)

        return Source(blocks, attrs, live=True, bytes_per_second=2 * len(inputs) * self.rate)
