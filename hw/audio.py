"""Sound from WAV and FLAC files, from recordings, and from a sound card."""

import re
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hw.errors import UserError, import_extra
from hw.recording import is_recording, open_recording
from hw.stream import Block

SUFFIXES = (".wav", ".wave", ".rf64", ".w64", ".flac")
BLOCK_VALUES = 1 << 20
MIN_RATE, MAX_RATE = 100, 4_000_000
LOUDEST = 1e12  # full scale is 1, and some float files hold 32-bit counts
UNKNOWN_SIZE = 0x7FFF0000  # programs that write to a pipe put a size near 2 or 4 GB in the header


@dataclass(frozen=True)
class Sound:
    """`blocks` is a generator function. Its samples are float32 (time, channels), with full scale at 1."""

    rate: float
    channels: int
    blocks: Callable[[], Generator[Block, None, None]]
    seconds: float | None = None  # where the end is known

    @classmethod
    def of(cls, samples: np.ndarray, rate: float) -> "Sound":
        """From an array, (time,) or (time, channels)."""
        columns = np.asarray(samples, np.float32).reshape(len(samples), -1)

        def blocks() -> Generator[Block, None, None]:
            yield Block(columns, len(columns) / rate)

        return cls(rate, columns.shape[1], blocks, len(columns) / rate)

    def first(self, seconds: float | None) -> "Sound":
        """No more than `seconds` of it."""
        if seconds is None:
            return self

        def blocks() -> Generator[Block, None, None]:
            for block in (source := self.blocks()):
                if (surplus := round((block.end - seconds) * self.rate)) >= 0:
                    source.close()
                    if surplus < len(block.samples):
                        yield Block(block.samples[: len(block.samples) - surplus], seconds, block.gap)
                    return
                yield block

        return replace(self, blocks=blocks, seconds=min(seconds, self.seconds or seconds))

    def channel(self, number: int | str | None) -> "Sound":
        """One channel, counted from 0; all for None."""
        if number is None:
            return self
        if isinstance(number, str) or not 0 <= number < self.channels:
            raise UserError(f"There is no channel {number}: the sound's are numbered 0 to {self.channels - 1}.")

        def blocks() -> Generator[Block, None, None]:
            for block in self.blocks():
                yield replace(block, samples=block.samples[:, [number]])

        return replace(self, channels=1, blocks=blocks)


def _checked(samples: np.ndarray, path: Path) -> np.ndarray:
    if not -LOUDEST < samples.min() <= samples.max() < LOUDEST:
        raise UserError(f"{path} holds samples that are NaN, infinite or beyond {LOUDEST:g}.")
    return samples


def _check_format(path: Path, rate: float, frames: int) -> None:
    if not frames:
        raise UserError(f"{path} holds no samples.")
    if not MIN_RATE <= rate <= MAX_RATE:
        raise UserError(f"{path} has {rate:g} samples a second; from {MIN_RATE} to {MAX_RATE:,} can be read.")


def _from_file(path: Path) -> Sound:
    import soundfile

    def damaged(error: Any) -> UserError:
        return UserError(f"{path} is not a readable WAV or FLAC file: {getattr(error, 'error_string', error)}")

    try:
        with path.open("rb") as stream, soundfile.SoundFile(stream.fileno(), closefd=False) as file:
            rate, channels, frames, log = file.samplerate, file.channels, file.frames, file.extra_info
    except soundfile.SoundFileError as error:
        raise damaged(error) from error
    # libsndfile shortens a cut file to what is left, and says so only in its log.
    plain = re.search(r"^data : (\d+) \(should be (\d+)\)", log, re.MULTILINE)
    wide = re.search(r"^  Riff size : (\d+) \(should be (\d+)\)", log, re.MULTILINE)  # RF64
    if (plain and int(plain[2]) < int(plain[1]) < UNKNOWN_SIZE) or (wide and int(wide[2]) + 8 < int(wide[1])):
        raise UserError(f"{path} is cut short: it ends after {frames / rate:.3g} s, and its header promises more.")
    _check_format(path, rate, frames)
    size = max(1, min(BLOCK_VALUES // channels, 30 * rate))

    def blocks() -> Generator[Block, None, None]:
        done = 0
        try:
            with path.open("rb") as stream, soundfile.SoundFile(stream.fileno(), closefd=False) as file:
                while len(samples := file.read(size, "float32", always_2d=True)):
                    done += len(samples)
                    yield Block(_checked(samples, path), done / rate)
        except soundfile.SoundFileError as error:
            raise damaged(error) from error
        if done < frames:
            raise UserError(f"{path} is cut short: it ends after {done} of {frames} samples.")

    return Sound(rate, channels, blocks, frames / rate)


def _from_recording(path: Path) -> Sound:
    with open_recording(path) as recording:
        shape, attrs, gaps = recording.samples.shape, recording.attrs, recording.gaps
    if attrs.get("kind") != "sound" or len(shape) != 2:
        raise UserError(f"{path} is a recording of something other than sound.")
    rate, after_gap = float(attrs.get("rate", 0)), {int(row[0]) for row in gaps}
    _check_format(path, rate, shape[0])
    starts = sorted({*range(0, shape[0], max(1, min(BLOCK_VALUES // shape[1], int(30 * rate)))), *after_gap})

    def blocks() -> Generator[Block, None, None]:
        with open_recording(path) as recording:
            for start, stop in zip(starts, [*starts[1:], shape[0]], strict=True):
                if len(samples := np.asarray(recording.samples[start:stop], np.float32)):
                    yield Block(_checked(samples, path), stop / rate, start in after_gap)

    return Sound(rate, shape[1], blocks, shape[0] / rate)


def open_sound(path: Path) -> Sound:
    """A WAV or FLAC file, or what `acquire` recorded. Only the header is read until the blocks are asked for."""
    return _from_recording(path) if is_recording(path) else _from_file(path)


def sound_card(device: int | str | None, rate: float | None, channels: int, block: float) -> Sound:
    """An input through PortAudio, in blocks of `block` seconds. None is the default device, and its own rate."""
    try:
        portaudio = import_extra("sounddevice", "sound")
    except OSError as error:
        raise UserError(f"{error}. Install it; on Debian and Ubuntu the package is libportaudio2.") from error

    def refused(error: Exception) -> UserError:
        cause = " ".join(str(error).split())
        return UserError(f"The sound card cannot be read: {cause}. `python -m sounddevice` lists the devices.")

    try:
        chosen = float(rate or portaudio.query_devices(device, "input")["default_samplerate"])
        settings = {"device": device, "channels": channels, "samplerate": chosen, "dtype": "float32"}
        portaudio.check_input_settings(**settings)
    except (portaudio.PortAudioError, ValueError) as error:
        raise refused(error) from error

    def blocks() -> Generator[Block, None, None]:
        done = 0
        try:
            with portaudio.InputStream(**settings, latency="high") as stream:
                while True:
                    samples, overflowed = stream.read(max(1, round(block * chosen)))
                    done += len(samples)
                    yield Block(samples, done / chosen, bool(overflowed))
        except portaudio.PortAudioError as error:
            raise refused(error) from error

    return Sound(chosen, channels, blocks)
