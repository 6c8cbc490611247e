"""`disk_sim`: objects on a track, through the optics and the signal chain, as a stream."""

import math
from collections.abc import Generator

import numpy as np

from hw.stream import Block, Source, paced, read_ahead
from rawsense.data.base import Split
from spc.detector import render
from spc.geometry import CENTRED
from spc.labels import disk_order, first_of_each
from spc.optics import Optics
from spc.pictures import cut_out
from spc.rig import MEAN_DIGIT, DiskSim
from spc.scoring import Truth

LEAD = 100.3e-6  # seconds from arming the DAQ to the first picture
SYNCH_VOLTS = 3.3
BELT_PERIOD = 1000  # gaps before a belt's spacing repeats
FAST_SAMPLES = 1_000_000  # in a block, where nothing is paced


class Track:
    """Which object is where. Slot i is in the middle of the field at `times(i)`."""

    def __init__(self, rig: DiskSim, objects: Split, classes: list[str], rng: np.random.Generator) -> None:
        order = disk_order(rig, classes)
        circle = 2 * math.pi * rig.radius
        slots = len(order) or (max(1, round(circle / rig.spacing)) if rig.track == "disk" else BELT_PERIOD)
        wobble = rng.uniform(-rig.jitter, rig.jitter, slots // 2)
        gaps = 1 + rng.permutation(np.concatenate([wobble, -wobble, np.zeros(slots % 2)]))
        spacing = circle / slots if rig.track == "disk" else rig.spacing
        # At standstill each object is put into the field for `dwell`, and it is dark for as long in between.
        self.pitch = spacing / rig.speed if rig.speed else 2 * rig.dwell
        self.offsets = (np.cumsum(gaps) - gaps + 0.75 if rig.speed else np.arange(slots) + 0.5) * self.pitch
        self.examples = first_of_each(objects, order) if len(order) else rng.permutation(len(objects))

    def times(self, slots: np.ndarray) -> np.ndarray:
        turns, places = np.divmod(slots, len(self.offsets))
        return turns * len(self.offsets) * self.pitch + self.offsets[places]

    def between(self, start: float, end: float) -> np.ndarray:
        """The filled slots that pass the middle from `start` to `end`."""
        turns, within = np.divmod([max(start, 0.0), max(end, 0.0)], len(self.offsets) * self.pitch)
        slots = np.arange(*(turns.astype(int) * len(self.offsets) + np.searchsorted(self.offsets, within)))
        return slots[self.example(slots) >= 0]

    def example(self, slots: np.ndarray) -> np.ndarray:
        """Each slot's row in the data; -1 for a masked slot."""
        return self.examples[slots % len(self.examples)]


class Simulation:
    def __init__(self, rig: DiskSim, frames: np.ndarray, objects: Split, classes: list[str], seed: int) -> None:
        self.rig, self.objects, self.frames = rig, objects, len(frames)
        layout, self.hiss = np.random.default_rng(seed).spawn(2)
        self.track = Track(rig, objects, classes, layout)
        self.optics = Optics(rig, frames, objects.x.shape[1], moving=rig.speed > 0)
        self.reach = self.optics.reach * rig.field / rig.speed if rig.speed else rig.dwell / 2  # seconds
        self.period = rig.picture_time * (1 + rig.drift)  # by the DAQ's clock
        self.dark = self.volts = rig.stray * MEAN_DIGIT * rig.gain
        self.position = 0

    def _levels(self, first: int, count: int) -> np.ndarray:
        """(count, 2): the voltage at the start and end of each picture, on the line through its quarter points."""
        rig = self.rig
        pictures = first + np.arange(count)
        times = LEAD + (pictures[:, None] + [0.25, 0.75]) * self.period
        slots = self.track.between(times[0, 0] - self.reach, times[-1, 1] + self.reach)
        middles = self.track.times(slots)
        images = cut_out(self.objects.x[self.track.example(slots)], rig)
        spans = np.searchsorted(times[:, 0], middles[:, None] + [-self.reach, self.reach])
        pace = rig.speed / rig.field * (-1 if rig.backwards else 1)
        light = np.zeros((count, 2))
        for image, middle, (start, stop) in zip(images, middles, spans, strict=True):
            frames = pictures[start:stop] % self.frames
            light[start:stop] += self.optics.light(image, frames, (times[start:stop] - middle) * pace)
        light[pictures < 0] = 0
        return self.dark + rig.gain * rig.light * (light @ np.array([[1.5, -0.5], [-0.5, 1.5]]))

    def read(self, count: int) -> np.ndarray:
        """The next `count` samples, int16 (count, channels): the detector, then the synch line if there is one."""
        rig = self.rig
        origin, pace = LEAD * rig.rate, 1 / (self.period * rig.rate)
        first = math.floor((self.position - origin) * pace) - 1
        levels = self._levels(first, math.ceil(count * pace) + 4)
        out = np.empty((count, 1 + rig.synch), np.int16)
        noise = rig.noise * MEAN_DIGIT * rig.gain * math.sqrt(rig.settled(rig.rate))
        follow = 1 - math.exp(-2 * math.pi * rig.bandwidth / rig.rate)
        per_volt = 32768 / rig.voltage_range
        counts = (per_volt, min(32767, round(SYNCH_VOLTS * per_volt)))
        clock, settling = (origin, pace, first), rig.settling / self.period
        self.volts = render(out, self.position, clock, levels, settling, follow, self.volts, noise, counts, self.hiss)
        self.position += count
        return out

    def source(self, duration: float) -> Source:
        rig = self.rig
        total, step = round(duration * rig.rate), max(1, round(rig.block * rig.rate)) if rig.paced else FAST_SAMPLES

        def blocks() -> Generator[Block, None, None]:
            while self.position < total:
                yield Block(self.read(min(step, total - self.position)), self.position / rig.rate)

        self.read(0)  # loads the compiled kernels before any clock starts
        self.optics.light(self.objects.x[0], np.zeros(0, int), np.zeros((0, 2)))
        channels = ["detector", "synch"][: 1 + rig.synch]
        attrs = {"rate": rig.rate, "scale": rig.voltage_range / 32768, "channels": channels}
        attrs |= {"first_picture": 0} if rig.synch else {}
        stream = paced if rig.paced else read_ahead
        return Source(lambda: stream(blocks()), attrs, live=rig.paced, bytes_per_second=2 * len(channels) * rig.rate)

    def standing(self, duration: float) -> Source:
        """At speed 0, with the first object already in the field."""
        self.track.offsets = self.track.offsets - self.track.offsets[0]
        return self.source(duration)

    def truth(self, end: float) -> Truth:
        rig = self.rig
        slots = self.track.between(0, end + self.reach)
        examples = self.track.example(slots)
        centred = CENTRED * rig.field / rig.speed if rig.speed else self.reach - self.frames * self.period / 2
        return Truth(self.track.times(slots), self.objects.y[examples], self.reach, centred, None, examples)

    def time_for(self, objects: int) -> float:
        """How long it takes for that many slots to pass wholly."""
        return float(self.track.times(np.array([objects - 1]))[0]) + self.reach + self.frames * self.period
