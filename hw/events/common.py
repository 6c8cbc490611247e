"""What all event readers share."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from hw.errors import UserError

# Signed fields, so that `2 * p - 1` and differences of coordinates do what they look like.
EVENT = np.dtype([("t", "<i8"), ("x", "<i2"), ("y", "<i2"), ("p", "i1")])
CHUNK = 1 << 15  # events decoded at a time: few enough to stay in the processor's cache
MAX_COORDINATE = np.iinfo(np.int16).max
Chunks = Iterator[np.ndarray]


def pack(t: Any, x: Any, y: Any, p: Any) -> np.ndarray:
    events = np.empty(len(t), EVENT)
    events["t"], events["x"], events["y"], events["p"] = t, x, y, p
    return events


def checked(path: Path, t: np.ndarray, x: np.ndarray, y: np.ndarray, p: np.ndarray) -> np.ndarray:
    """Events from columns of any number type, which may hold anything."""
    if not (np.abs(t) < 2.0**62).all():
        raise UserError(f"{path} holds times that are not finite, or far too large.")
    for name, values in (("x", x), ("y", y)):
        if (wrong := ~((values >= 0) & (values <= MAX_COORDINATE) & (values == np.rint(values)))).any():
            raise UserError(f"{path}: {name} is a pixel from 0 to {MAX_COORDINATE}, and found {values[wrong][0]:g}.")
    if (wrong := ~np.isin(p, (-1, 0, 1))).any():
        raise UserError(f"{path}: a polarity is 1, 0 or -1, and found {p[wrong][0]:g}. Is the column order t x y p?")
    return pack(np.rint(t) if t.dtype.kind == "f" else t, x, y, p > 0)


def header_lines(file: BinaryIO, mark: bytes, last: bytes) -> list[str]:
    """The text lines that start with `mark`, up to `last`. Data can start with the mark too, but is not text."""
    lines: list[str] = []
    while True:
        start, line = file.tell(), file.readline(1 << 20)
        text = line.rstrip(b"\r\n")
        if not (line.startswith(mark) and line.endswith(b"\n") and min(text.replace(b"\t", b" ")) >= 32):
            file.seek(start)
            return lines
        lines.append(text.decode("latin-1"))
        if text.strip() == last:
            return lines


def check_whole(path: Path, start: int, size: int) -> None:
    if spare := (path.stat().st_size - start) % size:
        raise UserError(f"{path} is cut short, or of another format: its last record has {spare} of {size} bytes.")


def records(path: Path, file: BinaryIO, dtype: np.dtype) -> Chunks:
    """The rest of `file`, which must be whole records."""
    check_whole(path, file.tell(), dtype.itemsize)
    while data := file.read(CHUNK * dtype.itemsize):
        yield np.frombuffer(data, dtype)


def unwrapped(chunks: Chunks) -> Chunks:
    """Keep counting where a 32-bit clock starts again, as it does every 72 minutes."""
    last, offset = 0, 0
    for events in chunks:
        if len(t := events["t"]):
            first, final = int(t[0]), int(t[-1])
            if max(last - first, first - final) > 1 << 31:
                steps = np.diff(t, prepend=last)
                wraps = np.cumsum(steps < -(1 << 31)) << 32
                t += wraps + offset
                offset += int(wraps[-1])
            elif offset:
                t += offset
            last = final
        yield events
