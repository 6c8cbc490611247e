"""Streams of events in constant memory: replaying a file, and cutting what arrives into windows."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hw.errors import UserError
from hw.events import EVENT, iter_events
from hw.recording import is_recording
from hw.stream import Block
from nvs.windows import extent

RESET = 100_000  # microseconds. A longer step back is a clock that was reset; a shorter one is jitter.
MAX_WINDOW_EVENTS = 100_000_000


def _forwards(path: Path) -> Iterator[tuple[np.ndarray, int]]:
    """Chunks whose time starts at 0 and never runs back, each with its count of clock resets."""
    previous, shift, latest = None, 0, 0
    for events in iter_events(path):
        t = events["t"].copy()
        if previous is None:  # an acquisition's clock already starts with its stream, and so with its windows
            previous, shift = t[0], 0 if is_recording(path) else -t[0]
        steps, previous = np.diff(t, prepend=previous), t[-1]
        shifts = shift - np.cumsum(np.where(steps < -RESET, steps, 0))
        events["t"] = np.maximum.accumulate(np.maximum(t + shifts, latest))
        shift, latest = shifts[-1], events["t"][-1]
        yield events, int(np.count_nonzero(steps < -RESET))


@dataclass(frozen=True)
class Replay:
    """A file that has been read through once, so that its size is known and any damage shows before the work."""

    path: Path
    size: tuple[int, int]
    seconds: float
    count: int
    notes: list[str]

    @classmethod
    def survey(cls, path: Path) -> "Replay":
        width = height = latest = count = resets = 0
        for events, more in _forwards(path):
            width, height = map(max, (width, height), extent(events))
            latest, count, resets = int(events["t"][-1]), count + len(events), resets + more
        if not count:
            raise UserError(f"{path} holds no events.")
        if resets > 2 + count // 10_000:
            raise UserError(f"The events in {path} are not in order of time. Sort them by t.")
        notes = [f"The clock of {path.name} jumps back {resets} time(s). The pieces were joined."] * bool(resets)
        return cls(path, (width, height), (latest + 1) / 1e6, count, notes)

    def blocks(self, seconds: float | None = None) -> Generator[Block, None, None]:
        """The file, or its first `seconds`."""
        end = min(seconds or self.seconds, self.seconds)
        for events, _ in _forwards(self.path):
            if events["t"][-1] >= round(end * 1e6):
                yield Block(events[events["t"] < round(end * 1e6)], end)
                return
            yield Block(events, events["t"][-1] / 1e6)  # the next chunk may go on within the same microsecond
        yield Block(np.zeros(0, EVENT), end)


class Windows:
    """Windows of `span` seconds, one every `hop`. Each comes with its end in seconds; empty ones are passed over."""

    def __init__(self, span: float, hop: float | None = None) -> None:
        self.span, self.hop = round(span * 1e6), round((hop or span) * 1e6)
        self.start = self.now = self.held = 0
        self.waiting = [np.zeros(0, EVENT)]
        self.any = False

    def feed(self, block: Block) -> Iterator[tuple[float, np.ndarray]]:
        self.waiting.append(block.samples)
        self.now, self.held = round(block.end * 1e6), self.held + len(block.samples)
        if self.held > MAX_WINDOW_EVENTS:
            raise UserError(f"One window holds over {MAX_WINDOW_EVENTS:,} events. Are the times in microseconds?")
        if self.start + self.span > self.now:
            return
        events = _joined(self.waiting)
        t = np.ascontiguousarray(events["t"])
        while self.start + self.span <= self.now:
            first, last = np.searchsorted(t, [self.start, self.start + self.span])
            if last > first:
                self.any = True
                yield (self.start + self.span) / 1e6, events[first:last]
                self.start += self.hop
            else:  # leap to the first window that can hold the next event
                coming = int(t[last]) if last < len(t) else self.now
                self.start += ((coming - self.span - self.start) // self.hop + 1) * self.hop
        self.waiting = [events[np.searchsorted(t, self.start) :]]
        self.held = len(self.waiting[0])

    def finish(self) -> Iterator[tuple[float, np.ndarray]]:
        """The window that the end cuts short, if it has half its length or is the only one."""
        events = _joined(self.waiting)
        events = events[events["t"] >= self.start]
        unseen = self.now > self.start + self.span - self.hop
        if len(events) and (not self.any or (unseen and 2 * (self.now - self.start) >= self.span)):
            yield self.now / 1e6, events


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.ascontiguousarray(part).view(np.uint8) for part in parts]).view(EVENT)
