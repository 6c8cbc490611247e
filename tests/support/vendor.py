"""The made-up maker's library that the device example in docs/hardware.md drives."""

from contextlib import contextmanager

import numpy as np

from rawsense.data.images import Mnist5k
from spc.rig import DiskSim


class Device:
    def load(self, pictures, seconds):
        data = Mnist5k().load()
        self.simulation = DiskSim(picture_time=seconds).simulation(np.packbits(pictures, axis=2), data.test, [], 0)

    def start(self, rate):
        assert rate == 2e6

    def read(self, count):
        return self.simulation.read(count)


@contextmanager
def connect(port):
    yield Device()
