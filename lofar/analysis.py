"""LOFAR analysis: its settings in seconds and hertz, and the steps from samples to a grey picture."""

import math
from functools import cache, cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from rawsense.settings import Settings

Seconds = Annotated[float, Field(ge=1e-4, le=3600)]
Band = Annotated[list[Annotated[float, Field(gt=0, le=1e6)]], Field(min_length=2, max_length=2)]
PASSBAND = 0.45  # the share of the sample rate that resampling leaves untouched
DARKEST, GREY_STEP = -40.0, 0.25  # dB of grey level 0, and between levels
MAX_SIDE = 4096


class Analysis(Settings):
    frame: Seconds = 0.2
    hop: Seconds = 0.1
    seconds: Seconds = 22.5
    band: Band = [5, 1120]
    integration: Seconds | None = None
    tpsw: bool = False
    demon: Band | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(band and band[0] >= band[1] for band in (self.band, self.demon)):
            raise ValueError("a band is [lowest, highest] in Hz")
        if not self.hop <= self.frame <= self.seconds:
            raise ValueError("hop may be at most frame, and frame at most seconds")
        if self.demon and self.band[1] > self.demon[1] / 2:
            raise ValueError("with demon, band is that of the envelope: set one such as [0.5,50], or use lofar/demon")
        if self.length > 1 << 16:
            raise ValueError("frame is too long for so high a band: it needs over 65,536 samples")
        if not (8 <= len(self.frequencies) <= MAX_SIDE and self.frames <= MAX_SIDE):
            raise ValueError(
                f"a picture has 8 to {MAX_SIDE} frequencies and at most {MAX_SIDE} frames, "
                f"and these settings give {len(self.frequencies)} and {self.frames}"
            )
        return self

    @cached_property
    def length(self) -> int:
        """Samples in a frame: the smallest power of two that holds the band."""
        return 1 << max(3, math.ceil(math.log2(self.band[1] * self.frame / PASSBAND)))

    @property
    def rate(self) -> float:
        """Every sound is resampled to this rate."""
        return self.length / self.frame

    @property
    def stride(self) -> int:
        return max(1, round(self.hop * self.rate))

    @property
    def frames(self) -> int:
        """In one picture."""
        return (round(self.seconds * self.rate) - self.length) // self.stride + 1

    @property
    def bins(self) -> slice:
        low, high = (edge * self.frame for edge in self.band)
        return slice(max(1, math.ceil(low - 1e-9)), math.floor(high + 1e-9) + 1)

    @property
    def frequencies(self) -> np.ndarray:
        return np.arange(self.bins.start, self.bins.stop) / self.frame

    @property
    def shape(self) -> tuple[int, int]:
        """A picture's rows (time) and columns (frequency)."""
        together = max(1, round((self.integration or 0) / self.hop))
        return max(1, round(self.frames / together)), self.bins.stop - self.bins.start


@cache
def _hann(length: int) -> np.ndarray:
    return np.hanning(length + 1)[:-1].astype(np.float32)


def power_frames(samples: np.ndarray, analysis: Analysis) -> np.ndarray:
    """Power (frames, frequencies) of `samples` (time, channels) at the analysis rate.

    Each frame is centred, and normalised to a mean power of 1 in the band; a silent one is all 0.
    The channels' powers add, because their samples could cancel.
    """
    from scipy.fft import rfft

    length = analysis.length
    frames = np.lib.stride_tricks.sliding_window_view(samples.T, length, axis=1)[:, :: analysis.stride]
    offsets = frames.mean(axis=2, keepdims=True)
    centred = frames - offsets
    centred *= _hann(length)
    power = np.square(np.abs(rfft(centred)[..., analysis.bins])).sum(axis=0)
    level = power.mean(axis=1, keepdims=True)
    rounding = 1e-12 * length * np.square(offsets).sum(axis=0) + 1e-30  # all that a constant leaves in the band
    return power / np.where(level > rounding, level, np.inf)


@cache
def _split_window(size: int) -> np.ndarray:
    reach = round(0.02 * size + 1)
    gap = round(reach / 8 + 1)
    distance = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    window = (distance >= gap) & (distance <= reach)
    return (window / window.sum(axis=0)).astype(np.float32)


def tpsw(magnitude: np.ndarray) -> np.ndarray:
    """The two-pass split-window background of a magnitude spectrum, along the last axis."""
    window = _split_window(magnitude.shape[-1])
    first = magnitude @ window
    return np.where(magnitude > 2 * first, first, magnitude) @ window


def picture(power: np.ndarray, analysis: Analysis) -> np.ndarray:
    """Grey levels (uint8, `analysis.shape`) of power frames. Too few frames are repeated to fill the picture."""
    rows, columns = analysis.shape
    if len(power) != analysis.frames:
        power = np.resize(power, (analysis.frames, columns))
    if rows < len(power):
        power = np.stack([part.mean(axis=0) for part in np.array_split(power, rows)])
    if analysis.tpsw:
        power = power / np.maximum(np.square(tpsw(np.sqrt(power))), 1e-20)
    grey = np.log(np.maximum(power, 1e-20))
    grey *= 10 / math.log(10) / GREY_STEP
    grey += 0.5 - DARKEST / GREY_STEP
    return np.clip(grey, 0, 255, out=grey).astype(np.uint8)


def decibels(grey: np.ndarray) -> np.ndarray:
    return DARKEST + GREY_STEP * grey.astype(np.float32)
