"""Binary trace formats. All but .mat are read from disk a block at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hw.errors import UserError
from hw.recording import FileRows, open_recording
from hw.traces.trace import MAX_CHANNELS, TraceFile, check_size, in_memory, reading, time_axis

RATE_NAMES = re.compile(r"fs|sr|rate|(sample|sampling)_?(rate|freq\w*)", re.I)
INTERVAL_NAMES = re.compile(r"dt|tinterval|xinc|(sample|sampling)_?(interval|period)", re.I)


def _numbered(count: int) -> list[str]:
    return [str(index) for index in range(count)]


def _time_first(array: np.ndarray, path: Path) -> np.ndarray:
    """(time, channels): time is the longer axis."""
    if (
        array.dtype.kind not in "iuf"
        or array.ndim not in (1, 2)
        or (array.ndim == 2 and min(array.shape) > MAX_CHANNELS)
    ):
        raise UserError(
            f"{path} holds {array.dtype} {array.shape}. A trace is real numbers, in at most {MAX_CHANNELS} channels."
        )
    if array.ndim == 1:
        return array[:, None]
    return array if array.shape[0] >= array.shape[1] else array.T


@contextmanager
def open_ours(path: Path) -> Iterator[TraceFile]:
    with open_recording(path) as recording:
        samples, attrs = recording.samples, recording.attrs
        if len(samples.shape) != 2 or samples.dtype.kind not in "iuf" or "rate" not in attrs:
            raise UserError(f"{path} is a recording of something other than a voltage trace.")
        names = [str(name) for name in attrs.get("channels", _numbered(samples.shape[1]))]
        rate, scale = float(attrs["rate"]), float(attrs.get("scale", 1.0))
        gaps = [(int(row), end - count / rate) for row, end, count in recording.gaps if row < len(samples)]
        yield TraceFile(path, lambda start, stop: samples[start:stop], len(samples), names, rate, scale, gaps, attrs)


@contextmanager
def open_tdms(path: Path) -> Iterator[TraceFile]:
    """The longest channels that share a rate, which leaves out the decimated copies that some loggers add."""
    from nptdms import TdmsFile

    with path.open("rb") as handle:
        with reading(path, "TDMS file"):
            file = TdmsFile.open(handle)
            found = [one for group in file.groups() for one in group.channels() if one.dtype.kind in "iuf" and len(one)]
        if not found:
            raise UserError(f"{path} holds no channel of numbers.")
        longest = max(found, key=len)
        interval = longest.properties.get("wf_increment")
        found = [one for one in found if one.properties.get("wf_increment") == interval and 2 * len(one) > len(longest)]

        def rows(start: int, stop: int) -> np.ndarray:
            return np.column_stack([one.read_data(start, stop - start) for one in found])

        yield TraceFile(
            path, rows, min(map(len, found)), [one.name for one in found], 1 / interval if interval else None
        )


@contextmanager
def open_npy(path: Path) -> Iterator[TraceFile]:
    def mapped() -> np.ndarray:  # mapped anew for each block, so that what has been read does not stay resident
        with reading(path, ".npy file"):
            return _time_first(np.load(path, mmap_mode="r"), path)

    length, channels = mapped().shape
    yield TraceFile(path, lambda start, stop: np.array(mapped()[start:stop]), length, _numbered(channels), None)


@contextmanager
def open_float64(path: Path) -> Iterator[TraceFile]:
    rows = FileRows(path, np.dtype("<f8"), (1,))
    sizes = np.abs(rows[:4096])
    if path.stat().st_size % 8 or not np.all((sizes < 1e9) & ((sizes > 1e-30) | (sizes == 0))):
        raise UserError(f"{path} is not a whole file of headerless little-endian float64 volts.")
    yield TraceFile(path, lambda start, stop: rows[start:stop], len(rows), ["0"], None)


@contextmanager
def open_wav(path: Path) -> Iterator[TraceFile]:
    """A sound file has no unit, so its full scale counts as 1 V."""
    import soundfile

    with reading(path, "WAV file"):
        file = soundfile.SoundFile(path)

    def rows(start: int, stop: int) -> np.ndarray:
        file.seek(start)
        return file.read(stop - start, always_2d=True)

    with file:
        yield TraceFile(path, rows, file.frames, _numbered(file.channels), file.samplerate)


def mat_variables(path: Path) -> dict[str, np.ndarray]:
    """The real arrays of a MATLAB file of any version."""
    import h5py
    from scipy.io import loadmat

    check_size(path)
    with reading(path, "MATLAB file"):
        if h5py.is_hdf5(path):
            with h5py.File(path, "r", locking=False) as file:
                found = {name: np.asarray(node).T for name, node in file.items() if isinstance(node, h5py.Dataset)}
        else:
            found = loadmat(path)
    return {name: value for name, value in found.items() if isinstance(value, np.ndarray) and value.dtype.kind in "iuf"}


@contextmanager
def open_mat(path: Path) -> Iterator[TraceFile]:
    """The longest arrays are channels. A scalar such as `fs` or `Tinterval`, or a vector `time`, sets the rate."""
    found = mat_variables(path)
    scalars = {name: float(value.flat[0]) for name, value in found.items() if value.size == 1 and value.flat[0] > 0}
    intervals = [value for name, value in scalars.items() if INTERVAL_NAMES.fullmatch(name)]
    rates = [value for name, value in scalars.items() if RATE_NAMES.fullmatch(name)] + [1 / dt for dt in intervals]
    length = max((max(value.shape) for value in found.values() if value.size > 1), default=0)
    arrays = {
        name: _time_first(value, path) for name, value in found.items() if value.size > 1 and length in value.shape
    }
    times = [arrays.pop(name)[:, 0] for name in list(arrays) if name.lower() in ("t", "time")]
    if not arrays:
        raise UserError(f"{path} holds no array of samples outside structs and cells.")
    rate, gaps = time_axis(times[0]) if times else (None, [])
    names = [
        f"{name}_{i}" if part.shape[1] > 1 else name for name, part in arrays.items() for i in range(part.shape[1])
    ]
    yield in_memory(path, np.hstack(list(arrays.values())), names, rates[0] if rates else rate, gaps)
