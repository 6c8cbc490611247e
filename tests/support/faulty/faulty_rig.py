"""A simulated rig that fails on cue, for tests of sweeps."""

import os

import psutil

from spc.rig import DiskSim


class Faulty(DiskSim):
    def simulation(self, frames, objects, classes, seed):
        if str(seed) == os.environ.get("RAISE_AT_SEED"):
            raise RuntimeError("the lamp blew")
        if str(seed) == os.environ.get("DIE_AT_SEED"):
            psutil.Process().kill()
        return super().simulation(frames, objects, classes, seed)
