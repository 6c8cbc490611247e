"""From a stream of sound to LOFAR pictures, in constant memory. Training, files and devices all come through here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from hw.audio import Sound
from hw.errors import UserError
from hw.stream import Block
from lofar.analysis import PASSBAND, Analysis, picture, power_frames

Stage = Callable[[np.ndarray, bool], np.ndarray]  # (samples, whether they are the last) to samples


def resampler(rate: float, target: float, channels: int) -> Stage:
    if abs(rate / target - 1) < 1e-9:
        return lambda samples, last: samples
    import soxr

    stream = soxr.ResampleStream(rate, target, channels)
    return lambda samples, last: stream.resample_chunk(np.ascontiguousarray(samples, np.float32), last)


def envelope(band: list[float], rate: float, channels: int) -> Stage:
    """DEMON's detector: band-pass, then rectify."""
    from scipy.signal import butter, sosfilt

    sections = butter(4, band, "bandpass", fs=rate, output="sos")
    state = np.zeros((len(sections), 2, channels))

    def detect(samples: np.ndarray, last: bool) -> np.ndarray:
        if len(samples):
            samples, state[:] = sosfilt(sections, samples, axis=0, zi=state)
        return np.abs(samples)

    return detect


def lacking(analysis: Analysis, rate: float) -> str:
    """A note if sound at `rate` does not reach the top of the analysed band."""
    low, high = analysis.demon or analysis.band
    if rate / 2 <= low:
        raise UserError(f"Sound at {rate:g} samples a second holds nothing of the band from {low:g} to {high:g} Hz.")
    return f"sampled too slowly to fill the band up to {high:g} Hz" if PASSBAND * rate < high else ""


class Frames:
    """Power frames of one unbroken stretch of sound. They do not depend on how it is cut into blocks."""

    def __init__(self, analysis: Analysis, rate: float, channels: int) -> None:
        self.analysis, self.stages = analysis, []
        if analysis.demon:
            wide = 4 * analysis.demon[1]  # leaves room for the harmonics that rectifying makes
            self.stages, rate = [resampler(rate, wide, channels), envelope(analysis.demon, wide, channels)], wide
        self.stages.append(resampler(rate, analysis.rate, channels))
        self.offset: np.ndarray | None = None
        self.held = np.zeros((0, channels), np.float32)

    def feed(self, samples: np.ndarray, last: bool = False) -> np.ndarray:
        if len(samples):
            # Each frame is centred later. This keeps a DC offset from starting the filters with a step.
            self.offset = samples[0].copy() if self.offset is None else self.offset
            samples = samples - self.offset
        for stage in self.stages:
            samples = stage(samples, last)
        self.held = np.concatenate([self.held, samples]) if len(self.held) else samples
        if len(self.held) < self.analysis.length:
            return np.zeros((0, self.analysis.shape[1]), np.float32)
        power = power_frames(self.held, self.analysis)
        self.held = self.held[len(power) * self.analysis.stride :]
        return power


@dataclass(frozen=True)
class Window:
    start: float
    end: float
    grey: np.ndarray | None  # None where most frames are digital silence
    filled: bool  # it had too few frames, which were repeated


class Windows:
    """A picture every `step` seconds, and a last one that ends with the sound. None spans a gap."""

    def __init__(self, analysis: Analysis, step: float, rate: float, channels: int, tail: bool = True) -> None:
        self.analysis, self.rate, self.channels, self.tail = analysis, rate, channels, tail
        self.step = int(np.clip(round(step * analysis.rate / analysis.stride), 1, analysis.frames))
        self._restart(0.0)

    def _restart(self, origin: float) -> None:
        self.frames, self.origin = Frames(self.analysis, self.rate, self.channels), origin
        self.power = np.zeros((0, self.analysis.shape[1]), np.float32)
        self.count = self.next = self.covered = 0  # frames so far, the next picture's first, the last one's end

    def _window(self, first: int, stop: int) -> Window:
        base = self.count - len(self.power)
        power, analysis = self.power[first - base : stop - base], self.analysis
        heard = power.any(axis=1)
        grey = picture(power if heard.all() else power[heard], analysis) if heard.mean() >= 0.5 else None
        self.covered = stop
        start, end = (self.origin + frame * analysis.stride / analysis.rate for frame in (first, stop - 1))
        return Window(start, end + analysis.frame, grey, len(power) < 0.99 * analysis.frames)

    def _advance(self, power: np.ndarray) -> list[Window]:
        size = self.analysis.frames
        self.power = np.concatenate([self.power[-size:], power]) if len(self.power) else power
        self.count += len(power)
        firsts = range(self.next, self.count - size + 1, self.step)
        self.next += len(firsts) * self.step
        return [self._window(first, first + size) for first in firsts]

    def feed(self, block: Block) -> list[Window]:
        before = []
        if block.gap:
            before = self.finish()
            self._restart(block.end - len(block.samples) / self.rate)
        return before + self._advance(self.frames.feed(block.samples))

    def finish(self) -> list[Window]:
        windows = self._advance(self.frames.feed(np.zeros((0, self.channels), np.float32), last=True))
        if self.count > self.covered and (self.tail or not self.covered):
            windows.append(self._window(max(0, self.count - self.analysis.frames), self.count))
        return windows

    def over(self, sound: Sound) -> Iterator[Window]:
        for block in sound.blocks():
            yield from self.feed(block)
        yield from self.finish()


def windows_of(sound: Sound, analysis: Analysis, step: float, tail: bool = True) -> Iterator[Window]:
    return Windows(analysis, step, sound.rate, sound.channels, tail).over(sound)
