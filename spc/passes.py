"""Finding light in a stream of cycles: the paper's threshold, and the stretch in which one object passes."""

from dataclasses import dataclass, replace

import numpy as np

SMOOTH = 6  # pictures averaged for the level; short enough to see the dark between objects at 20 m/s
FLOOR = 8.0  # noise deviations above the darkest recent reading, which itself lies about four below the dark level
EDGE, BODY = 0.05, 0.35  # of the recent peak: where a pass starts and ends, and what it must reach
FAINT = 0.06  # what it must reach if it lasts about as long as the last one did, as a thin object does
MIN_PICTURES = 12


class Recent:
    """The largest of the last `length` values, at each value."""

    def __init__(self, length: int) -> None:
        self.length, self.past = length, np.full(length - 1, -np.inf)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Every such stretch is the end of one row of `length` values and the start of the next."""
        both = np.concatenate([self.past, values])
        self.past = both[len(values) :]
        rows = np.append(both, np.full(-len(both) % self.length, -np.inf)).reshape(-1, self.length)
        from_start = np.maximum.accumulate(rows, axis=1).ravel()
        to_end = np.maximum.accumulate(rows[:, ::-1], axis=1)[:, ::-1].ravel()
        return np.maximum(to_end[: len(values)], from_start[self.length - 1 : len(both)])


class Total:
    """The sum of all values so far, at each value."""

    def __init__(self) -> None:
        self.total = 0.0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        totals = np.cumsum(np.concatenate([[self.total], values]))[1:]
        self.total = totals[-1]
        return totals


class PaperThreshold:
    """Eq. 5: t = (max - min) / beta + min, over the recent past and never within the noise.

    It is applied to each window's mean P+ reading. Single P+ readings differ so much between kernels that hardly any
    window has all of them above it, whereas the mean keeps about as many windows as the paper reports.
    """

    def __init__(self, beta: float, memory: int) -> None:
        self.beta, self.highest, self.lowest = beta, Recent(memory), Recent(memory)

    def __call__(self, positive: np.ndarray, noise: np.ndarray) -> np.ndarray:
        high, low = self.highest(positive), -self.lowest(-positive)
        return low + np.maximum((high - low) / self.beta, 1.5 * FLOOR * noise)


@dataclass
class Pass:
    start: int  # pictures, counted from the last restart
    end: int
    peak: float = 0.0
    recent: float = 0.0  # the recent peak, and the noise, at its end
    noise: float = 0.0
    decided: bool = False

    @property
    def hold(self) -> int:
        """How long the dark must last to end it. Slow objects flicker at the field's edge for longer."""
        return max(2, (self.end - self.start) // 10)

    def is_object(self, usual_length: float) -> bool:
        """Not a glimmer at the field's edge, nor an object that has been decided."""
        length = self.end - self.start
        needed = max(2.5 * FLOOR * self.noise, (FAINT if length > 0.4 * usual_length else BODY) * self.recent)
        return self.peak > needed and length >= MIN_PICTURES and not self.decided


class Passes:
    """Causal: a pass is given out a moment after its light ends, or once it has lasted `patience` pictures."""

    def __init__(self, memory: int, patience: int) -> None:
        self.peaks, self.patience = Recent(memory), patience
        self.usual_length = np.inf
        self.restart()

    def restart(self) -> None:
        self.open: Pass | None = None
        self.tail = np.zeros(SMOOTH - 1)
        self.now = 0

    def _close(self) -> list[Pass]:
        closed, self.open = self.open, None
        if not (closed and closed.is_object(self.usual_length)):
            return []
        self.usual_length = closed.end - closed.start
        return [closed]

    def _extend(self, start: int, level: np.ndarray, recent: np.ndarray, noise: np.ndarray) -> list[Pass]:
        found = self._close() if self.open and start - self.open.end > min(self.open.hold, self.patience // 10) else []
        current = self.open = self.open or Pass(start, start)
        if not current.decided:
            count = max(1, min(len(level), current.start + self.patience - start))
            current.end, current.peak = start + count, max(current.peak, level[:count].max())
            current.recent, current.noise = recent[count - 1], noise[count - 1]
            if current.end - current.start >= self.patience:  # it has stopped, so answer now and not again
                found += [replace(current)] if current.is_object(self.usual_length) else []
                current.decided = True
        current.end = start + len(level)
        return found

    def feed(self, light: np.ndarray, noise: np.ndarray) -> list[Pass]:
        """`light` (cycles, pictures) is above the darkest recent reading; `noise` is a deviation for each cycle."""
        both = np.concatenate([self.tail, light.ravel()])
        level = np.sum([both[lag : lag + light.size] for lag in range(SMOOTH)], axis=0) / SMOOTH
        recent = np.repeat(self.peaks(level.reshape(light.shape).max(axis=1)), light.shape[1])
        noise = np.repeat(noise, light.shape[1])
        edge = np.maximum(FLOOR * noise, 4 * noise + EDGE * recent)
        found = []
        for start, stop in np.flatnonzero(np.diff(level > edge, prepend=False, append=False)).reshape(-1, 2).tolist():
            found += self._extend(self.now + start, level[start:stop], recent[start:stop], noise[start:stop])
        self.tail, self.now = both[1 - SMOOTH :], self.now + light.size
        if self.open and self.now - self.open.end > min(self.open.hold, self.patience // 10):
            found += self._close()
        return found

    def finish(self) -> list[Pass]:
        return self._close()
