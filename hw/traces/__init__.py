"""Voltage traces, as DAQs and oscilloscopes store them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from hw.errors import UserError
from hw.recording import is_recording
from hw.traces import binary, text
from hw.traces.trace import Trace, TraceFile

OPENERS = {
    ".tdms": binary.open_tdms,
    ".npy": binary.open_npy,
    ".mat": binary.open_mat,
    ".wav": binary.open_wav,
    ".dat": binary.open_float64,
    ".bin": binary.open_float64,
    ".f64": binary.open_float64,
    ".lvm": text.open_lvm,
    ".csv": text.open_csv,
    ".tsv": text.open_csv,
    ".txt": text.open_csv,
}
TRACE_SUFFIXES = frozenset({*OPENERS, ".h5", ".hdf5"})


@contextmanager
def open_trace(path: Path, rate: float | None = None) -> Iterator[TraceFile]:
    """Open a trace for reading in blocks. `rate` replaces the file's own."""
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    opener = binary.open_ours if is_recording(path) else OPENERS.get(path.suffix.lower())
    if opener is None:
        raise UserError(f"{path} is no kind of trace that can be read: {', '.join(sorted(TRACE_SUFFIXES))}.")
    if path.is_file() and not path.stat().st_size:
        raise UserError(f"{path} is empty.")
    with opener(path) as trace:
        if not trace.length:
            raise UserError(f"{path} holds no samples.")
        yield replace(trace, rate=rate) if rate else trace


def read_trace(path: str | PathLike[str], rate: float | None = None) -> Trace:
    """A whole trace: `.samples` (channels, time) in volts, `.rate` in samples a second, and `.channels`."""
    with open_trace(Path(path).expanduser(), rate) as trace:
        volts = trace.read(0, trace.length).T
        if volts.dtype != float or trace.scale != 1 or "offset" in trace.attrs:
            volts = np.multiply(volts, trace.scale, dtype=float)
            volts += trace.attrs.get("offset", 0.0)
        return Trace(volts, trace.channels, trace.path, trace.rate, [row for row, _ in trace.gaps])
