"""From a run of readings to whole cycles, finding which picture is the first where nobody has said."""

from dataclasses import dataclass, replace

import numpy as np

from hw.errors import UserError
from spc.clock import NOTHING, Readings
from spc.head import standardise

ATTEMPT = 64  # cycles between attempts
MAX_CYCLES = 4096  # that wait for an answer
MIN_LIT, ENOUGH_LIT = 12, 1000
MARGIN = 1.6  # how much better the best start must fit than the next
UNKNOWN = (
    "Cannot tell which picture of the cycle the trace starts with: too few objects pass, or the signal does not fit "
    "this run's pictures. Check run=, input_rate= and hardware.picture_time=, or set hardware.first_picture=."
)


@dataclass(frozen=True)
class Signature:
    """A Gaussian model of one standardised cycle. A cycle cut at the wrong picture fits it badly."""

    mean: np.ndarray
    whitening: np.ndarray

    @classmethod
    def of(cls, cycles: np.ndarray) -> "Signature":
        shapes = standardise(cycles)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(shapes, rowvar=False)))
        return cls(shapes.mean(axis=0), axes / np.sqrt(variances + 0.01))

    def misfit(self, cycles: np.ndarray) -> float:
        return float(np.median((((standardise(cycles) - self.mean) @ self.whitening) ** 2).sum(axis=1)))

    def reversed(self) -> "Signature":
        return Signature(self.mean[::-1], self.whitening[::-1])


class Cycles:
    def __init__(self, signature: Signature, first_picture: int | None) -> None:
        self.signature, self.pictures = signature, len(signature.mean)
        self.skip = None if first_picture is None else -first_picture % self.pictures  # None while it is unknown
        self.held, self.tried = NOTHING, 0
        self.restarted = self.found = False
        self.lost = 0  # lit cycles that could not be placed
        self.restarts = 0

    def _lit(self, readings: Readings) -> np.ndarray:
        """The first readings of the brighter cycles, but for the last one, so that each can be cut later."""
        cycles = readings.values[: (len(readings) // self.pictures - 1) * self.pictures].reshape(-1, self.pictures)
        if len(readings) < 2 * self.pictures:
            return np.zeros(0, int)
        light = cycles.mean(axis=1) - cycles.min()
        lit = (light > 0.4 * light.max()) & (light > 20 * np.sqrt(readings.variances.mean()))
        return np.flatnonzero(lit) * self.pictures

    def _search(self, count: int) -> None:
        """Look for picture 0 among the first `count` readings, so that block sizes do not change the answer."""
        lit = self._lit(self.held[:count])
        if len(lit) >= MIN_LIT:
            rows = lit[-ENOUGH_LIT:, None] + np.arange(self.pictures)
            misfits = [self.signature.misfit(self.held.values[rows + skip]) for skip in range(self.pictures)]
            best, second = np.argsort(misfits)[:2]
            if misfits[second] > MARGIN * misfits[best]:
                self.skip = int(best)
            elif len(lit) >= ENOUGH_LIT and not self.found:
                raise UserError(UNKNOWN)

    def _release(self) -> list[Readings]:
        if self.skip is None:
            return []
        count = (len(self.held) - self.skip) // self.pictures
        if count < 1:
            return []
        end = self.skip + count * self.pictures
        whole, self.held = self.held[self.skip : end], self.held[end:]
        parts = (part.reshape(count, self.pictures) for part in (whole.values, whole.times, whole.variances))
        cycles = replace(Readings(*parts), restart=self.restarted)  # type: ignore[arg-type]
        self.skip, self.restarted, self.found = 0, False, True
        return [cycles]

    def restart(self) -> list[Readings]:
        """The count of pictures is lost: finish with what is held, and search again."""
        if self.skip is None:
            self._search(len(self.held))
        released = self._release()
        self.lost += len(self._lit(self.held))
        self.restarts += self.found
        self.held, self.skip, self.tried, self.restarted = NOTHING, None, 0, True
        return released

    def feed(self, readings: Readings) -> list[Readings]:
        released = self.restart() if readings.restart and (self.found or len(self.held)) else []
        self.held += readings
        while self.skip is None and len(self.held) >= self.tried + ATTEMPT * self.pictures:
            self.tried += ATTEMPT * self.pictures
            self._search(self.tried)
            if self.skip is None and self.tried >= MAX_CYCLES * self.pictures:
                self.tried //= 2
                self.lost += len(self._lit(self.held[: self.tried]))
                self.held = self.held[self.tried :]
        return released + self._release()

    def finish(self) -> list[Readings]:
        restarts, released = self.restarts, self.restart()
        self.restarts = restarts
        if self.lost and not self.found:
            raise UserError(UNKNOWN)
        return released
