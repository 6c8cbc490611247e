"""From samples to one reading a picture: cut at the synch line's edges, or at a clock recovered from the signal."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hw.errors import UserError
from spc.rig import GUARD, MIN_SAMPLES, Rig

CHUNK = 128  # pictures behind each measurement of the recovered clock's phase
SIGNIFICANT = 25.0  # a chunk's power at the picture rate, over what noise alone gives
TRANSITION = 0.2  # of the settling time: where the change from one picture to the next is centred


@dataclass(frozen=True)
class Readings:
    """Consecutive pictures, or with one more axis whole cycles of them."""

    values: np.ndarray
    times: np.ndarray  # seconds, at each picture's middle
    variances: np.ndarray  # a one-shot estimate of each value's noise
    restart: bool = False  # pictures may be missing before these, so the count is lost

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice) -> "Readings":
        return Readings(self.values[rows], self.times[rows], self.variances[rows])

    def __add__(self, later: "Readings") -> "Readings":
        names = ("values", "times", "variances")
        return Readings(*(np.concatenate([getattr(self, name), getattr(later, name)]) for name in names))  # type: ignore[arg-type]


NOTHING = Readings(np.zeros(0), np.zeros(0), np.zeros(0))


class Cutter:
    """Keeps the samples that no whole picture has used yet, and averages each picture's settled part."""

    def __init__(self, rig: Rig, rate: float) -> None:
        self.rate, self.period, self.length = rate, rig.picture_time * rate, rig.settled(rate)
        if self.length < MIN_SAMPLES:
            raise UserError(
                f"At {rate:g} samples a second a picture of {rig.picture_time:g} s holds fewer than {MIN_SAMPLES} "
                "settled samples. Check input_rate=, hardware.picture_time= and hardware.settling=."
            )
        self.settling = rig.settling * rate
        self.skip = math.ceil(self.settling + GUARD * self.period - 0.5)
        self.held = np.zeros(0, np.int16)
        self.first = 0  # the number of the first held sample

    def resume(self, sample: int) -> None:
        """Samples were lost, and the next one has this number."""
        self.held, self.first = self.held[:0], sample

    def _average(self, starts: np.ndarray, restart: bool) -> Readings:
        """The curvature across three parts of a picture is free of level and motion, so it measures the noise."""
        outer = self.length // 3
        inner = self.length - 2 * outer
        pictures = sliding_window_view(self.held, self.length)[starts - self.first + self.skip]
        sums = np.add.reduceat(pictures, [0, outer, outer + inner], axis=1, dtype=np.float64)
        curvature = (sums[:, 0] + sums[:, 2]) / outer - 2 * sums[:, 1] / inner
        variances = curvature**2 / (2 / outer + 4 / inner) / self.length
        return Readings(sums.sum(axis=1) / self.length, (starts + self.period / 2) / self.rate, variances, restart)

    def _drop(self, sample: int) -> None:
        count = int(np.clip(sample - self.first, 0, len(self.held)))
        self.held, self.first = self.held[count:], self.first + count

    def feed(self, samples: np.ndarray) -> list[Readings]:
        raise NotImplementedError

    def finish(self) -> list[Readings]:
        return []


class SynchCutter(Cutter):
    """Samples are (count, 2): the detector and the synch line, which rises through `level` at each picture."""

    def __init__(self, rig: Rig, rate: float, level: float) -> None:
        super().__init__(rig, rate)
        self.level, self.high = level, True
        self.edges = np.zeros(0, np.int64)  # those whose picture is not yet cut
        self.previous = -math.inf  # the last edge that was cut, and the last one seen
        self.seen = -math.inf
        self.steady = self.broken = 0
        self.samples = 0

    def resume(self, sample: int) -> None:
        super().resume(sample)
        self.edges, self.high, self.previous, self.seen = self.edges[:0], True, -math.inf, -math.inf

    def feed(self, samples: np.ndarray) -> list[Readings]:
        level = math.floor(self.level) if samples.dtype.kind in "iu" else self.level  # spares a cast to floats
        high = np.concatenate([[self.high], samples[:, 1] > level])
        rises = np.flatnonzero(high[1:] > high[:-1]) + self.first + len(self.held)
        # Ringing adds edges soon after a true one, and at the pulse's fall.
        clean = np.diff(rises, prepend=self.seen) > 0.75 * self.period
        if not clean.all():
            for index, rise in enumerate(rises):
                clean[index] = rise - self.seen > 0.75 * self.period
                self.seen = float(rise) if clean[index] else self.seen
        elif len(rises):
            self.seen = rises[-1]
        self.high, self.samples = high[-1], self.samples + len(samples)
        self.held = np.concatenate([self.held, samples[:, 0]])
        edges = np.concatenate([self.edges, rises[clean]])
        ready = int(np.searchsorted(edges, self.first + len(self.held) - self.skip - self.length, "right"))
        starts, self.edges = edges[:ready], edges[ready:]
        found = self._cut(starts) if ready else []
        self._drop(self.edges[0] if len(self.edges) else self.first + len(self.held))
        self._check(1000)
        return found

    def _cut(self, starts: np.ndarray) -> list[Readings]:
        steps = np.diff(starts, prepend=self.previous)
        odd = np.isfinite(steps) & (np.abs(steps - self.period) > max(0.05 * self.period, 1.5))
        self.previous, self.steady, self.broken = (
            starts[-1],
            self.steady + int(np.sum(~odd)),
            self.broken + int(np.sum(odd)),
        )
        if self.broken > max(self.steady, 50):
            measured = np.median(steps) / self.rate
            raise UserError(
                f"The synch line pulses every {measured:.4g} s, and hardware.picture_time is "
                f"{self.period / self.rate:.4g} s. Set that, or input_rate= or input_synch=."
            )
        parts = enumerate(np.split(starts, np.flatnonzero(odd)))
        return [self._average(part, index > 0) for index, part in parts if len(part)]

    def _check(self, pictures: int) -> None:
        if not self.steady and self.samples > pictures * self.period and self.samples > self.rate:
            raise UserError("The synch line shows no pulses. Check its wiring, or set input_synch= (none for no line).")


class RecoveredCutter(Cutter):
    """Samples are (count, 1). The steps between pictures beat at the picture rate, and a Kalman filter follows that
    beat's phase and drift, coasting through the dark."""

    def __init__(self, rig: Rig, rate: float) -> None:
        super().__init__(rig, rate)
        self.bin = max(1, int(self.period // 16))
        self.resume(0)

    def resume(self, sample: int) -> None:
        super().resume(sample)
        self.state = np.array([sample + self.period, 0.0])  # where the next picture starts; extra samples a chunk
        self.errors = np.diag([self.period, 300e-6 * CHUNK * self.period]) ** 2

    def _beat(self) -> tuple[float, float] | None:
        """By how many samples pictures start later than expected, and that figure's variance."""
        start = round(self.state[0])
        count = int(CHUNK * self.period) // self.bin
        part = self.held[start - self.first :][: count * self.bin]
        count = len(part) // self.bin
        if count < 16:
            return None
        bins = part[: count * self.bin].astype(np.float32).reshape(count, -1) @ np.ones(self.bin, np.float32)
        energy = (bins[2:] - bins[:-2]).astype(np.float64) ** 2
        energy -= energy.mean()
        moments = start - self.state[0] + (np.arange(1, count - 1) + 0.5) * self.bin - 0.5 - TRANSITION * self.settling
        angles = (moments * (2 * np.pi / (self.period + self.state[1] / CHUNK))).astype(np.float32)
        beat = complex(energy @ np.cos(angles), energy @ np.sin(angles))
        strength = abs(beat) ** 2 / (float(energy @ energy) + 1e-300)
        if strength < SIGNIFICANT:
            return None
        return math.atan2(beat.imag, beat.real) / (2 * np.pi) * self.period, (self.period / 2 / np.pi) ** 2 / strength

    def _chunk(self) -> Readings | None:
        restart = False
        if measured := self._beat():
            restart = self.errors[0, 0] > (self.period / 6) ** 2  # the count may have slipped by a picture
            seen = np.array([1.0, 0.5])  # the beat speaks of the middle of the chunk
            seen[1] = 0.0 if restart else seen[1]
            gain = self.errors @ seen / (seen @ self.errors @ seen + measured[1])
            self.state, self.errors = self.state + gain * measured[0], self.errors - np.outer(gain, seen @ self.errors)
        period = self.period + self.state[1] / CHUNK
        starts = np.ceil(self.state[0] + period * np.arange(CHUNK)).astype(np.int64)
        starts = starts[(starts >= self.first) & (starts + self.skip + self.length <= self.first + len(self.held))]
        found = self._average(starts, restart) if len(starts) else None
        ahead = np.array([[1.0, 1.0], [0.0, 1.0]])
        self.state = ahead @ self.state + [CHUNK * self.period, 0]
        self.errors = ahead @ self.errors @ ahead.T + np.diag([1e-3, 2e-6]) ** 2 * self.period**2
        self._drop(int(self.state[0] - self.period))
        return found

    def _chunks(self, needed: int) -> list[Readings]:
        found = []
        while self.first + len(self.held) >= self.state[0] + needed * self.period:
            found.append(self._chunk())
        return [readings for readings in found if readings]

    def feed(self, samples: np.ndarray) -> list[Readings]:
        self.held = np.concatenate([self.held, samples[:, 0]])
        return self._chunks(CHUNK + 2)

    def finish(self) -> list[Readings]:
        return self._chunks(1)
