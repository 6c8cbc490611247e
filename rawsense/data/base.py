"""What a data set is, where it lives, and how it is split."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from hw.errors import UserError
from rawsense.files import visible, walk
from rawsense.settings import Settings

SAMPLED_BYTES = 1 << 20
PART_NAMES = {"train": 0, "training": 0, "val": 1, "valid": 1, "validation": 1, "test": 2, "testing": 2}


@dataclass(frozen=True)
class Split:
    x: Any  # an array, or a dict of arrays for a model with several inputs; the first axis counts examples
    y: np.ndarray  # class numbers

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Any) -> "Split":
        return Split(take(self.x, rows), self.y[rows])


@dataclass(frozen=True)
class Data:
    train: Split
    validation: Split
    test: Split
    classes: list[str]
    notes: list[str] = field(default_factory=list)  # what a reader of the results must know, such as files left out


def take(x: Any, rows: Any) -> Any:
    return {name: part[rows] for name, part in x.items()} if isinstance(x, dict) else x[rows]


class Dataset(Settings, ABC):
    """The `dataset` group. Each system names the subclass that it can learn from."""

    name: str = ""

    @abstractmethod
    def files(self) -> Sequence[Path]:
        """Every file behind the data, fetched if need be; none for simulated data."""


def fingerprint(paths: Iterable[Path]) -> str:
    """Changes with the files, not with where they lie. Of a long file it covers the size and both ends."""
    digest = hashlib.sha256()
    paths = list(paths)
    root = os.path.commonpath([path.parent for path in paths]) if paths else ""
    for path in paths:
        size = path.stat().st_size
        digest.update(os.fsencode(f"{path.relative_to(root).as_posix()}:{size}"))
        with path.open("rb") as file:
            digest.update(file.read(SAMPLED_BYTES))
            file.seek(max(SAMPLED_BYTES, size - SAMPLED_BYTES))
            digest.update(file.read())
    return digest.hexdigest()[:16]


def data_folder(name: str) -> Path:
    return Path(os.environ.get("RAWSENSE_DATA") or user_cache_path("rawsense")).expanduser() / name


def fetch(folder: Path, name: str, url: str, checksum: str) -> Path:
    """`folder/name`, downloaded and checked if it is missing. A file that the user put there is accepted as it is."""
    path = folder / name
    if path.exists():
        return path
    import pooch

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".download.lock"):
            if not path.exists():
                pooch.retrieve(url, checksum, name, folder, downloader=pooch.HTTPDownloader(timeout=20))
    except (OSError, ValueError) as error:
        cause = "its checksum was wrong" if "hash" in str(error) else type(error).__name__
        raise UserError(
            f"{name} could not be downloaded ({cause}). Get it from {url} and put it in {folder}, "
            "or set RAWSENSE_DATA to the folder that holds your data sets."
        ) from error
    return path


def stratify(labels: np.ndarray, shares: Sequence[float], seed: int = 0) -> np.ndarray:
    """A part for each example: k + 1 for `shares[k]` of each class (one at least, while any is left over), else 0."""
    parts = np.zeros(len(labels), int)
    rng = np.random.default_rng(seed)
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        total = len(rows)
        for part, share in reversed(list(enumerate(shares, 1))):
            count = min(max(1, round(share * total)), len(rows) - 1) if share else 0
            parts[rows[:count]], rows = part, rows[count:]
    return parts


@dataclass(frozen=True)
class Listing:
    """The labelled files of a folder of class folders."""

    paths: list[Path]
    labels: np.ndarray
    parts: np.ndarray  # 0 training, 1 validation, 2 test
    classes: list[str]
    notes: list[str]


def _subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir() and visible(path))


def list_classes(root: Path, suffixes: Collection[str], validation: float = 0.1, test: float = 0.2) -> Listing:
    """Read `root/CLASS/...`, or `root/{train,val,test}/CLASS/...`. A missing part is cut from the training files."""
    if not root.is_dir():
        raise UserError(f"{root} is not a folder. It should hold one folder for each class.")
    top = _subfolders(root)
    given = {folder: PART_NAMES[folder.name.lower()] for folder in top if folder.name.lower() in PART_NAMES}
    if 0 not in given.values() or not all(map(_subfolders, given)):
        given = {root: 0}
    found = []
    for parent, part in given.items():
        for folder in _subfolders(parent):
            files = [path for path in walk(folder) if path.suffix.lower() in suffixes]
            if not files:
                raise UserError(f"The class folder {folder} holds no file ending in {', '.join(sorted(suffixes))}.")
            found += [(path, folder.name, part) for path in files]
    classes = sorted({name for _, name, part in found if part == 0})
    if len(classes) < 2:
        raise UserError(f"{root} needs at least two class folders, and has {len(classes)}.")
    if unseen := sorted({name for _, name, _ in found} - set(classes)):
        raise UserError(f"{root} has no training files for the class {unseen[0]}.")
    paths = [path for path, _, _ in found]
    labels = np.searchsorted(classes, [name for _, name, _ in found])
    parts = np.array([part for _, _, part in found])
    shares = [0.0 if 1 in parts else validation, 0.0 if 2 in parts else test]
    parts[parts == 0] = stratify(labels[parts == 0], shares)
    if len(set(parts)) < 3:
        raise UserError(f"{root} has too few files to split: each class needs at least three.")
    return Listing(paths, labels, parts, classes, left_out(set(walk(root)) - set(paths)))


def left_out(paths: Iterable[Path]) -> list[str]:
    """A note on files that were passed over, so that none drops out unreported."""
    names = sorted(f"{path.parent.name}/{path.name}" for path in paths)
    listed = ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")
    return [f"Left out {len(names)} file(s) of another type or outside the class folders: {listed}"] if names else []
