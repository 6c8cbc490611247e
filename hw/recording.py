"""Raw recordings that survive a kill.

HDF5 can be left unreadable by a kill in mid-flush, so a running acquisition only appends to two plain files:
`recording.part` (the samples' bytes) and `recording.index` (a JSON header line, then a line for each gap).
They move into `/recording` of `results.h5` at the end. `open_recording` reads either form.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from hw.errors import UserError
from hw.stream import Block

SAMPLES, INDEX = "recording.part", "recording.index"
COPY_BYTES = 1 << 24


@dataclass(frozen=True)
class Recording:
    samples: Any  # sliced like an array, time first, and read from disk on demand
    attrs: dict[str, Any]
    gaps: np.ndarray  # a row for each block that follows a gap: its first sample, its end in seconds, its length


class FileRows:
    """Rows of a headerless binary file. Unlike a memory map, it leaves nothing resident."""

    def __init__(self, path: Path, dtype: np.dtype, row: tuple[int, ...] = ()) -> None:
        self.path, self.dtype, self.row = path, dtype, row
        self.width = int(np.prod(row, dtype=np.int64))
        self.shape = (path.stat().st_size // (self.width * dtype.itemsize), *row)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(len(self))
        offset = start * self.width * self.dtype.itemsize
        return np.fromfile(self.path, self.dtype, max(stop - start, 0) * self.width, offset=offset).reshape(
            -1, *self.row
        )


class Journal:
    """Appends blocks to the two plain files, each handed to the operating system at once."""

    def __init__(self, folder: Path, attrs: dict[str, Any]) -> None:
        self.folder, self.attrs = folder, attrs
        self.rows = 0
        self.synced = 0.0

    def append(self, block: Block) -> None:
        samples = np.ascontiguousarray(block.samples)
        if not (self.folder / INDEX).exists():
            self._note({"dtype": np.lib.format.dtype_to_descr(samples.dtype), "row": samples.shape[1:], **self.attrs})
        if block.gap:
            self._note([self.rows, block.end, len(samples)])
        with (self.folder / SAMPLES).open("ab") as file:
            file.write(samples.view(np.uint8).data)
            if block.end - self.synced > 30:  # bounds what a power cut can take
                os.fsync(file.fileno())
                self.synced = block.end
        self.rows += len(samples)

    def _note(self, entry: object) -> None:
        with (self.folder / INDEX).open("a", encoding="utf-8") as file:
            file.write(json.dumps(entry, default=lambda value: value.tolist()) + "\n")


def has_journal(folder: Path) -> bool:
    return (folder / SAMPLES).exists() and (folder / INDEX).exists()


def _read_journal(folder: Path) -> Recording:
    try:
        lines = (folder / INDEX).read_text(encoding="utf-8").split("\n")[:-1]  # drops a half-written last line
        attrs, *gaps = map(json.loads, lines)
        described = attrs.pop("dtype")
        dtype = np.dtype(described if isinstance(described, str) else [tuple(field) for field in described])
        samples = FileRows(folder / SAMPLES, dtype, tuple(attrs.pop("row")))
        return Recording(samples, attrs, np.array(gaps, float).reshape(-1, 3))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{folder / INDEX} is damaged: {error}") from error


def store_journal(folder: Path, file: h5py.File) -> None:
    """Copy the plain files into `/recording`, in constant memory."""
    recording = _read_journal(folder)
    rows = recording.samples
    group = file.require_group("recording")
    group.attrs.update(recording.attrs)
    group["gaps"] = recording.gaps
    samples = group.create_dataset("samples", rows.shape, rows.dtype)
    step = max(1, COPY_BYTES // (rows.width * rows.dtype.itemsize))
    for start in range(0, len(rows), step):
        samples[start : start + step] = rows[start : start + step]


def drop_journal(folder: Path) -> None:
    for name in (SAMPLES, INDEX):
        with suppress(FileNotFoundError):
            (folder / name).unlink()


def is_recording(path: Path) -> bool:
    """Whether `path` names an acquisition's folder or one of its files."""
    if path.is_dir():
        return (path / "results.h5").exists() or has_journal(path)
    return path.suffix.lower() in (".h5", ".hdf5") or path.name in (SAMPLES, INDEX)


@contextmanager
def open_recording(path: Path) -> Iterator[Recording]:
    """Open what `acquire` stored, whether it finished or was killed."""
    folder = path if path.is_dir() else path.parent
    if has_journal(folder) and (path.is_dir() or path.name in ("results.h5", SAMPLES, INDEX)):
        yield _read_journal(folder)
        return
    path = folder / "results.h5" if path.is_dir() else path
    try:
        file = h5py.File(path, "r", locking=False)
    except OSError as error:
        raise UserError(f"{path} is not a readable HDF5 file: {error}") from error
    with file:
        if "recording/samples" not in file:
            raise UserError(f"{path} holds no recording: it has no /recording/samples.")
        group = file["recording"]
        yield Recording(group["samples"], dict(group.attrs), group["gaps"][()] if "gaps" in group else np.zeros((0, 3)))
