"""How fast `hw.read_events` reads large files, beside faery where that reads the format.

python -m benchmarks.nvs_readers
"""

import tempfile
import timeit
from pathlib import Path

import numpy as np

import hw

COUNT = 20_000_000


def write_files(folder: Path, count: int) -> tuple[Path, Path]:
    """A .bin and a .dat file with `count` random events on 34 x 34 pixels, within the 8 s of a .bin clock."""
    t = np.linspace(0, min(count * 50, 2**23 - 1), count).astype(np.uint32)
    x, y, p = np.random.default_rng(0).integers(34, size=(3, count), dtype=np.uint8)
    p = (p % 2).astype(np.uint32)
    rows = np.column_stack([x, y, (p << 23 | t).astype(">u4").view(np.uint8).reshape(-1, 4)[:, 1:]])
    (folder / "events.bin").write_bytes(rows.tobytes())
    words = np.column_stack([t, x | y.astype(np.uint32) << 14 | p << 28]).astype("<u4")
    (folder / "events.dat").write_bytes(b"% Version 2\n% Width 34\n% Height 34\n\x0c\x08" + words.tobytes())
    return folder / "events.bin", folder / "events.dat"


def main() -> None:
    import faery

    with tempfile.TemporaryDirectory() as folder:
        binary, dat = write_files(Path(folder), COUNT)
        readers = {
            ".bin": lambda: hw.read_events(binary),
            ".dat": lambda: hw.read_events(dat),
            ".dat with faery": lambda: faery.events_stream_from_file(dat).to_array(),
        }
        ours, theirs = readers[".dat"](), readers[".dat with faery"]()
        assert all(np.array_equal(ours[field], theirs[field]) for field in "txyp")
        for name, read in readers.items():
            print(f"{name}: {COUNT / min(timeit.repeat(read, number=1, repeat=3)) / 1e6:.0f} million events a second")


if __name__ == "__main__":
    main()
