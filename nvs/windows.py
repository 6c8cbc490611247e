"""Cutting recordings into windows, and storing a window's events in a fixed shape."""

from dataclasses import dataclass

import numpy as np

TICKS = 32767  # stored times count from a window's first event, in this many parts of the window
Inputs = dict[str, np.ndarray]  # what a network takes: `events` (views, ...) and `size` (2,), for one example or many


@dataclass(frozen=True)
class Frame:
    """What a network's recordings look like. A run remembers it."""

    sensor: tuple[int, int]  # width and height
    cropped: bool  # each recording is a crop of its own size, at most the sensor's
    duration: float  # seconds of a usual recording
    longest: float

    def to_array(self) -> np.ndarray:
        return np.array([*self.sensor, self.cropped, self.duration, self.longest], float)

    @classmethod
    def from_array(cls, values: np.ndarray) -> "Frame":
        return cls((int(values[0]), int(values[1])), bool(values[2]), *values[3:].tolist())

    def shrink(self, size: tuple[int, int]) -> float:
        """The factor that brings a recording of this size onto the sensor."""
        return min(1.0, self.sensor[0] / size[0], self.sensor[1] / size[1])

    def fit(self, events: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, tuple[int, int]]:
        """Events of a recording of `size` on this sensor, and the part of the sensor that they stand for."""
        if (factor := self.shrink(size)) < 1:
            events = events.copy()
            for axis in "xy":
                events[axis] = events[axis] * factor
            size = (int((size[0] - 1) * factor) + 1, int((size[1] - 1) * factor) + 1)
        return events, size if self.cropped else self.sensor


def stack(examples: list[Inputs]) -> Inputs:
    return {name: np.stack([example[name] for example in examples]) for name in examples[0]}


def in_order(events: np.ndarray) -> np.ndarray:
    t = events["t"]
    return events if (t[1:] >= t[:-1]).all() else events.take(np.argsort(t, kind="stable"))


def extent(events: np.ndarray) -> tuple[int, int]:
    """The width and height that hold all events."""
    return int(events["x"].max(initial=0)) + 1, int(events["y"].max(initial=0)) + 1


def cut(events: np.ndarray, seconds: float, count: int, rng: np.random.Generator | None) -> list[np.ndarray]:
    """`count` windows of events that are in order of time: the busiest one, or with `rng` random ones.

    A random window lies around a random event, so the pauses between saccades are seldom drawn.
    """
    t, span = np.ascontiguousarray(events["t"]), round(seconds * 1e6)
    if not len(t) or t[-1] - t[0] < span:
        return [events] * count
    if rng is None:
        firsts = np.arange(0, len(t), 1 + len(t) // 1024)
        starts = t[firsts[[np.argmax(np.searchsorted(t, t[firsts] + span) - firsts)] * count]]
    else:
        starts = np.clip(rng.choice(t, count) - rng.integers(span, size=count), t[0], t[-1] - span + 1)
    return [events[first:last] for first, last in np.searchsorted(t, np.stack([starts, starts + span], axis=1))]


def as_rows(events: np.ndarray, room: int, seconds: float | None = None) -> np.ndarray:
    """(room, 4) int16: x, y, time in ticks, and polarity -1 or 1. Spare rows are zero.

    Without `seconds`, the window is the events' own span.
    """
    rows = np.zeros((room, 4), np.int16)
    if count := len(events):
        t = events["t"] - events["t"].min()
        rows[:count, 0], rows[:count, 1], rows[:count, 3] = events["x"], events["y"], 2 * events["p"] - 1
        rows[:count, 2] = t * (TICKS / (seconds * 1e6 if seconds else max(t.max(), 1)))
    return rows


def thin(events: np.ndarray, room: int) -> np.ndarray:
    """At most `room` events, evenly spaced in their order."""
    return events if len(events) <= room else events.take(np.arange(room) * len(events) // room)


def count_image(events: np.ndarray, sensor: tuple[int, int]) -> np.ndarray:
    """(height, width, 2) uint8: the ON and the OFF events of each pixel."""
    width, height = sensor
    bins = (events["y"].astype(np.intp) * width + events["x"]) * 2 + 1 - events["p"]
    return np.bincount(bins, minlength=2 * width * height).clip(max=255).astype(np.uint8).reshape(height, width, 2)
