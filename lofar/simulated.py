"""Simulated targets: the paper's steady lines in white noise, and a harder ship.

For both, the SNR is the power of all the target's lines over the power of the white noise between 0 and 1 kHz.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from hw.audio import Sound
from lofar.analysis import Band
from lofar.corpus import Corpus, SoundSet
from rawsense.data.base import stratify
from rawsense.settings import Settings

RATE = 2560
SNR_BAND = 1000.0
NOISE = 0.05  # rms of the white noise, of full scale
Decibels = Annotated[float, Field(ge=-100, le=100)]
Lines = Annotated[list[Annotated[float, Field(gt=0, le=SNR_BAND)]], Field(min_length=1, max_length=100)]


class Simulated(SoundSet):
    snr: Decibels
    spread: Annotated[float, Field(ge=0, le=40)] = 0.0
    samples: Annotated[int, Field(ge=8, le=100_000)]

    def files(self) -> Sequence[Path]:
        return []

    @abstractmethod
    def target(self, label: int, vessel: int, count: int, rng: np.random.Generator) -> np.ndarray:
        """`count` samples of the target alone, with its lines at a power of 1."""

    def signal(self, label: int, vessel: int, count: int, rng: np.random.Generator) -> np.ndarray:
        snr = self.snr + rng.uniform(-self.spread, self.spread)
        samples = rng.standard_normal(count, np.float32)
        samples += math.sqrt(10 ** (snr / 10) * SNR_BAND / (RATE / 2)) * self.target(label, vessel, count, rng)
        return NOISE * samples

    def _corpus(self, classes: list[str], fleet: int | None) -> Corpus:
        """`samples` of each class for training and validation, and a third as many for the test."""
        each = self.samples + self.samples // 3
        labels, serial = np.divmod(np.arange(len(classes) * each), each)
        fleet = min(fleet or each, each)
        vessels = labels * fleet + serial % fleet
        parts = stratify(np.arange(len(classes) * fleet) // fleet, [0.075, 0.25])[vessels]

        def sound(row: int, seconds: float) -> Sound:
            rng = np.random.default_rng([1, row])
            return Sound.of(self.signal(labels[row], vessels[row], math.ceil(seconds * RATE), rng), RATE)

        snr = f"{self.snr:g}" + (f" ± {self.spread:g}" if self.spread else "")
        notes = [f"The sounds are simulated, at an SNR of {snr} dB: all lines over the white noise below 1 kHz."]
        notes += ["The split is by vessel."] * (fleet < each)
        names = [f"{classes[label]}/{number}" for label, number in zip(labels, serial, strict=True)]
        return Corpus(classes, names, labels, vessels, sound, notes, parts)


@lru_cache(8)
def _waves(frequencies: tuple[float, ...], count: int) -> np.ndarray:
    angles = 2 * np.pi * np.outer(frequencies, np.arange(count) / RATE)
    return np.concatenate([np.sin(angles), np.cos(angles)]).astype(np.float32)


class Tones(Simulated):
    """The paper's eq. 8: a sum of sines with random phases."""

    lines: Annotated[dict[str, Lines], Field(min_length=2, max_length=1000)]

    def target(self, label: int, vessel: int, count: int, rng: np.random.Generator) -> np.ndarray:
        frequencies = self.lines[sorted(self.lines)[label]]
        phases = rng.uniform(0, 2 * np.pi, len(frequencies))
        weights = math.sqrt(2 / len(frequencies)) * np.concatenate([np.cos(phases), np.sin(phases)])
        return weights.astype(np.float32) @ _waves(tuple(frequencies), count)

    def corpus(self) -> Corpus:
        return self._corpus(sorted(self.lines), None)


class ShipKind(Settings):
    """The ranges that each vessel of a class draws its own values from."""

    shaft: Band  # turns a second
    blades: Annotated[list[Annotated[int, Field(ge=2, le=9)]], Field(min_length=1)]
    firing: Band  # the engine's fundamental, Hz
    peak: Band  # of the cavitation noise, Hz

    @model_validator(mode="after")
    def _audible(self) -> Self:
        if max(self.firing) > 500 or max(self.shaft) > 50:
            raise ValueError("firing may reach 500 Hz, and shaft 50")
        return self


def _wander(rng: np.random.Generator, rows: int, count: int, period: float) -> np.ndarray:
    """Slow random curves of about unit variance, which turn every `period` seconds."""
    position = np.arange(count, dtype=np.float32) / (RATE * period)
    knots = 1.2 * rng.standard_normal((rows, int(position[-1]) + 2), np.float32)
    before = position.astype(int)
    runs, share = np.bincount(before, minlength=knots.shape[1] - 1), position - np.floor(position)
    return np.repeat(knots[:, :-1], runs, axis=1) + share * np.repeat(np.diff(knots), runs, axis=1)


def _angle(turns: np.ndarray) -> np.ndarray:
    return (2 * np.pi * (turns - np.floor(turns))).astype(np.float32)


class Ships(Simulated):
    """Cavitation noise that beats at the shaft and blade rates, and engine and blade lines that drift and fade."""

    kinds: Annotated[dict[str, ShipKind], Field(min_length=2, max_length=1000)]
    vessels: Annotated[int, Field(ge=3, le=100_000)]
    drift: Annotated[float, Field(ge=0, le=0.1)]
    fading: Annotated[float, Field(ge=0, le=20)]
    broadband: Decibels
    modulation: Annotated[float, Field(ge=0, le=0.6)]

    def target(self, label: int, vessel: int, count: int, rng: np.random.Generator) -> np.ndarray:
        kind, own = self.kinds[sorted(self.kinds)[label]], np.random.default_rng([2, vessel])
        shaft, firing, peak = (own.uniform(min(span), max(span)) for span in (kind.shaft, kind.firing, kind.peak))
        blades = int(own.choice(kind.blades))
        clock = np.cumsum(1 + self.drift * _wander(rng, 1, count, 10.0)[0], dtype=np.float64) / RATE
        propeller, engine = (_angle(rate * clock + rng.random()) for rate in (shaft, firing))
        orders = [order for order in range(1, 9) if order * firing < SNR_BAND]
        angles = np.stack([order * engine for order in orders] + [order * blades * propeller for order in (1, 2)])
        strengths = own.uniform(0.2, 1.0, len(angles))
        strengths *= math.sqrt(2 / np.sum(strengths**2))
        angles += rng.uniform(0, 2 * np.pi, (len(angles), 1)).astype(np.float32)
        nepers = self.fading * math.log(10) / 20
        fades = np.exp(nepers * _wander(rng, len(angles), count, 4.0) - nepers**2)  # of mean power 1
        lines = strengths.astype(np.float32) @ (fades * np.sin(angles))
        beat = 1 + self.modulation * (0.6 * np.sin(propeller) + np.sin(blades * propeller))
        return lines + 10 ** (self.broadband / 20) * beat / np.sqrt(np.mean(beat**2)) * _cavitation(peak, count, rng)

    def corpus(self) -> Corpus:
        return self._corpus(sorted(self.kinds), self.vessels)


def _cavitation(peak: float, count: int, rng: np.random.Generator) -> np.ndarray:
    """Noise of power 1 that rises to `peak` Hz, and falls by 6 dB an octave above it."""
    from scipy.fft import irfft, rfftfreq

    relative = (rfftfreq(count, 1 / RATE) / peak).astype(np.float32)
    spectrum = rng.standard_normal(2 * len(relative), np.float32).view(np.complex64)
    noise = irfft(spectrum * (relative / (1 + relative**2)), count)
    return noise / max(noise.std(), 1e-20)
