"""Event-camera files, whole or in chunks: `t` in microseconds, `x` and `y` as stored, and `p`, 1 for ON."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil

from hw.errors import UserError
from hw.events import inivation, plain, prophesee, text
from hw.events.common import EVENT, Chunks, pack
from hw.recording import is_recording

__all__ = ["EVENT", "EVENT_SUFFIXES", "Chunks", "iter_events", "pack", "read_events"]

_READERS: dict[str, Callable[[Path], Chunks]] = {
    ".bin": plain.read_bin,
    ".mat": plain.read_mat,
    ".dat": prophesee.read_dat,
    ".raw": prophesee.read_raw,
    ".aedat": inivation.read_aedat,
    ".aedat4": inivation.read_aedat,
    **dict.fromkeys((".txt", ".csv", ".tsv"), text.read_text),
}
EVENT_SUFFIXES = frozenset(_READERS)
SMALLEST_RECORD = {".bin": 5, ".dat": 8, ".aedat": 8}  # bytes, so a file's size bounds its events


def _reader(path: Path) -> Callable[[Path], Chunks]:
    if is_recording(path):
        return plain.read_acquired
    if not path.is_file():
        raise UserError(f"{path} is not a file.")
    with path.open("rb") as file:
        start = file.read(9)
    if not start:
        raise UserError(f"{path} is empty.")
    if start == inivation.MAGIC:  # older jAER recordings end in .dat
        return inivation.read_aedat
    if path.suffix.lower() not in _READERS:
        raise UserError(f"{path} is not an event file: those end in {', '.join(sorted(_READERS))}.")
    return _READERS[path.suffix.lower()]


def iter_events(path: str | os.PathLike[str]) -> Chunks:
    """A file's events in its own order, in chunks that are never empty. All but .mat take constant memory."""
    return filter(len, _reader(Path(path))(Path(path)))


def read_events(path: str | os.PathLike[str]) -> np.ndarray:
    """All events of a file, as one structured array."""
    path, chunks = Path(path), iter_events(path)
    record = SMALLEST_RECORD.get(path.suffix.lower())
    events = _resized(np.empty(0, EVENT), path.stat().st_size // record if record else 0, path)
    count = 0
    for chunk in chunks:
        if count + len(chunk) > len(events):
            events = _resized(events, (count + len(chunk)) * 5 // 4, path)
        # As bytes, because NumPy would copy field by field.
        events[count : count + len(chunk)].view(np.uint8)[:] = chunk.view(np.uint8)
        count += len(chunk)
    return _resized(events, count, path)


def _resized(events: np.ndarray, count: int, path: Path) -> np.ndarray:
    more = (count - len(events)) * EVENT.itemsize
    if more > 1 << 26 and more > psutil.virtual_memory().available:
        raise UserError(f"{path} does not fit in memory. Stream it with `rawsense acquire` or hw.events.iter_events.")
    if not len(events):
        return np.empty(count, EVENT)
    events.resize(count, refcheck=False)
    return events
