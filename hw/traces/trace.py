"""A trace in memory or on disk, and its time axis."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hw.errors import UserError
from hw.stream import Block

BLOCK = 1 << 20
CACHED = 1 << 16  # values that stay in the cache
MAX_CHANNELS = 256
MAX_LOADED_BYTES = 8_000_000_000  # for formats that are read whole
Gaps = list[tuple[int, float]]  # the first sample after each gap, and its time


def _known(rate: float | None, path: Path) -> float:
    if rate is None or not (math.isfinite(rate) and rate > 0):
        raise UserError(f"{path} states no steady sample rate. Set input_rate= (in Python, read_trace's rate=).")
    return float(rate)


@dataclass(frozen=True)
class Trace:
    samples: np.ndarray
    channels: list[str]
    path: Path
    stated_rate: float | None
    gaps: list[int]  # the samples before which signal was lost

    @property
    def rate(self) -> float:
        return _known(self.stated_rate, self.path)


@dataclass(frozen=True)
class TraceFile:
    path: Path
    rows: Callable[[int, int], np.ndarray]  # (start, stop) to (time, channels)
    length: int
    channels: list[str]
    rate: float | None
    scale: float = 1.0  # volts a count
    gaps: Gaps = field(default_factory=list)
    attrs: dict[str, Any] = field(default_factory=dict)  # of our own recordings

    def require_rate(self) -> float:
        return _known(self.rate, self.path)

    def read(self, start: int, stop: int) -> np.ndarray:
        with reading(self.path, "trace"):
            samples = self.rows(start, min(stop, self.length))
        if samples.dtype.kind == "f" and not np.isfinite(samples).all():
            row, channel = np.argwhere(~np.isfinite(samples))[0]
            raise UserError(
                f"{self.path}: sample {start + row} of {self.channels[channel]} is missing, over range or not a number."
            )
        return samples

    def blocks(self) -> Iterator[Block]:
        rate, stretches = self.require_rate(), [(0, 0.0), *self.gaps, (self.length, 0.0)]
        for index, ((first, began), (last, _)) in enumerate(zip(stretches, stretches[1:], strict=False)):
            for start in range(first, last, BLOCK):
                stop = min(start + BLOCK, last)
                yield Block(self.read(start, stop), began + (stop - first) / rate, index > 0 and start == first)


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Libraries report a damaged file with all manner of exceptions."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:
        raise UserError(f"{path} is not a readable {kind}: {' '.join(str(error).split())[:200]}") from error


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_LOADED_BYTES:
        raise UserError(
            f"{path} is over the {MAX_LOADED_BYTES // 10**9} GB limit for its format. Save it as TDMS or .npy."
        )


def in_memory(path: Path, samples: np.ndarray, names: list[str], rate: float | None, gaps: Gaps) -> TraceFile:
    return TraceFile(path, lambda start, stop: samples[start:stop], len(samples), names, rate, gaps=gaps)


def time_axis(times: np.ndarray, stated: float | None = None) -> tuple[float | None, Gaps]:
    """The rate and gaps of a time column; no rate if it is irregular. `stated` is a header's interval, which has
    more digits than the column where the two agree."""
    if len(times) < 2 or not np.isfinite(times).all() or times[-1] <= times[0]:
        return (1 / stated if stated else None), []
    pieces = (np.diff(times[start : start + CACHED + 1]) for start in range(0, len(times) - 1, CACHED))
    lows, highs = zip(*((steps.min(), steps.max()) for steps in pieces), strict=True)
    shortest, longest, interval, gaps = min(lows), max(highs), (times[-1] - times[0]) / (len(times) - 1), []
    if shortest < 0:
        return None, []
    if shortest == 0:  # printed with too few digits
        if np.abs(times - times[0] - interval * np.arange(len(times))).max() > longest or longest > 1000 * interval:
            return None, []
    elif longest > 1.5 * shortest:
        steps = np.diff(times)
        usual = np.median(steps)
        # Steps of two may be rounding where the interval is hardly more than the last printed digit, if they recur.
        doubled = np.sum(np.abs(steps / usual - 2) < 0.5)
        jumps = steps > (2.5 if doubled > 10 or shortest < 0.6 * usual else 1.5) * usual
        if jumps.mean() > 0.01:
            return None, []
        interval = steps[~jumps].mean()
        gaps = [(int(row) + 1, float(times[row + 1] - times[0])) for row in np.flatnonzero(jumps)]
    return 1 / (stated if stated and abs(stated / interval - 1) < 0.01 / math.log2(len(times)) ** 2 else interval), gaps
