"""N-MNIST's .bin, ASL-DVS's .mat, and what `rawsense acquire` recorded."""

from pathlib import Path

import numpy as np

from hw.errors import UserError
from hw.events.common import CHUNK, EVENT, Chunks, checked, pack, records
from hw.recording import open_recording

# x, y, then 24 big-endian bits of polarity and time. `word` overlaps y, so that it can be read as one number.
BIN = np.dtype({"names": ["x", "y", "word"], "formats": ["u1", "u1", ">u4"], "offsets": [0, 1, 1], "itemsize": 5})
OVERFLOW_Y, OVERFLOW_MICROSECONDS = 240, 1 << 13
MAT_KEYS = ("ts", "x", "y", "pol")


def read_bin(path: Path) -> Chunks:
    overflows = 0
    with path.open("rb") as file:
        for number, raw in enumerate(records(path, file, BIN)):
            word = raw["word"].astype(np.uint32)
            events = pack(word & 0x7FFFFF, raw["x"], word >> 24, word >> 23 & 1)
            if overflows or word.max() >> 24 >= OVERFLOW_Y:
                marks = events["y"] == OVERFLOW_Y
                events["t"] += (overflows + np.cumsum(marks)) * OVERFLOW_MICROSECONDS
                events, overflows = events[~marks], overflows + int(marks.sum())
            # The format has no header. What tells it from other bytes is that time runs forwards.
            if number == 0 and np.count_nonzero(np.diff(events["t"]) < -1000) > len(events) // 50:
                raise UserError(f"{path} is not an N-MNIST .bin file: its times do not run forwards.")
            yield events


def read_mat(path: Path) -> Chunks:
    from scipy.io import loadmat

    try:
        content = loadmat(path, variable_names=MAT_KEYS)
    except NotImplementedError as error:
        raise UserError(f"{path} is a MATLAB 7.3 file. Save it again with save(..., '-v7').") from error
    except Exception as error:  # SciPy has no one type for a damaged file
        raise UserError(f"{path} is not a whole MATLAB file: {error}") from error
    columns = [np.ravel(content.get(key, "")) for key in MAT_KEYS]
    if any(column.dtype.kind not in "biuf" or len(column) != len(columns[0]) for column in columns):
        raise UserError(f"{path} holds no events: it needs the vectors {', '.join(MAT_KEYS)}, of one length.")
    yield checked(path, *columns)


def read_acquired(path: Path) -> Chunks:
    with open_recording(path) as recording:
        if recording.samples.dtype != EVENT:
            raise UserError(f"{path} was not recorded from an event camera.")
        for start in range(0, len(recording.samples), CHUNK):
            chunk = recording.samples[start : start + CHUNK]
            yield checked(path, *(chunk[name] for name in "txyp"))
