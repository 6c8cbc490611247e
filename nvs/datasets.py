"""Labelled event recordings: the published sets in their own layouts, and a user's folder."""

import re
import shutil
import zipfile
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from filelock import FileLock
from pydantic import Field, field_validator

from hw.errors import UserError
from hw.events import EVENT_SUFFIXES, read_events
from nvs.windows import in_order
from rawsense.data.base import Dataset, Listing, data_folder, fetch, left_out, list_classes
from rawsense.files import PARTIAL, walk
from rawsense.settings import Count, FilePath, Settings

Sensor = Annotated[list[Annotated[int, Field(ge=4, le=4096)]], Field(min_length=2, max_length=2)]
Symmetry = Literal["x", "y", "time", "contrast"]
Validation = Annotated[float, Field(gt=0, le=0.45)]
Test = Annotated[float, Field(gt=0, le=0.5)]
RUNS = 5  # stretches of consecutive files that are held out from each class


@dataclass(frozen=True)
class Recordings:
    """Recordings that are read, or simulated, one at a time."""

    load: Callable[[int], np.ndarray]  # events in order of time
    labels: np.ndarray
    parts: np.ndarray  # 0 training, 1 validation, 2 test; -1 is left out
    classes: list[str]
    notes: list[str]
    sensor: list[int] | None  # None where the recordings have to tell
    cropped: bool = False
    symmetries: list[Symmetry] = field(default_factory=list)
    duration: float | None = None  # seconds; only the simulator knows it beforehand

    def rows(self, part: int) -> np.ndarray:
        return np.flatnonzero(self.parts == part)


class EventSet(Dataset):
    """A set of labelled event files."""

    sensor: Sensor | None = None
    cropped: bool = False
    symmetries: list[Symmetry] = []
    validation: Validation = 0.1
    test: Test = 0.2
    limit: Count | None = None

    @abstractmethod
    def listing(self) -> Listing: ...

    def files(self) -> list[Path]:
        return self.listing().paths

    def recordings(self) -> Recordings:
        found = self.listing()
        parts, notes = found.parts.copy(), found.notes
        if self.limit:
            for part in range(3):
                parts[np.random.default_rng(0).permutation(np.flatnonzero(parts == part))[self.limit :]] = -1
            notes = [*notes, f"At most {self.limit} recordings a split."]
        return Recordings(
            lambda row: in_order(read_events(found.paths[row])),
            *(found.labels, parts, found.classes, notes, self.sensor, self.cropped, self.symmetries),
        )


class EventFolder(EventSet):
    """A user's class folders, in any format that `hw.read_events` reads."""

    path: FilePath

    def listing(self) -> Listing:
        return list_classes(self.path, EVENT_SUFFIXES, self.validation, self.test)


def hold_out_runs(labels: np.ndarray, share: float) -> np.ndarray:
    """Mark `share` of each class, in runs of consecutive files, because neighbouring files are often near twins."""
    held = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        count = min(max(1, round(share * len(rows))), len(rows) - 1)
        for run, quota in zip(np.array_split(rows, RUNS), np.array_split(range(count), RUNS), strict=True):
            held[run[len(run) - len(quota) :]] = True
    return held


class Archive(Settings):
    url: str
    checksum: str


class Published(EventSet):
    """A set as its authors distribute it. `pattern` finds a file's `label`, and its `part` if the set has a split."""

    folder: str
    pattern: str
    example: str
    total: Count  # recordings in the whole set
    source: str = ""
    archives: dict[str, Archive] = {}

    @field_validator("pattern")
    @classmethod
    def _names_a_label(cls, pattern: str) -> str:
        try:
            if "label" in re.compile(pattern).groupindex:
                return pattern
        except re.error:
            pass
        raise ValueError("it must be a regular expression with a group named label")

    def listing(self) -> Listing:
        root = data_folder(self.folder)
        if not (found := self._matches(root)) and self.archives:
            self._unpack(root)
            found = self._matches(root)
        if not found:
            raise UserError(
                f"dataset={self.name} is not in {root}, which should hold files such as {self.example}. "
                f"Unpack it there{self.source and ' from ' + self.source}, or set RAWSENSE_DATA."
            )
        classes, labels = np.unique([match["label"].lower() for match in found.values()], return_inverse=True)
        if "part" in re.compile(self.pattern).groupindex:
            parts = np.array([2 * (match["part"].lower() == "test") for match in found.values()])
        else:
            parts = 2 * hold_out_runs(labels, self.test)
        parts[parts == 0] = hold_out_runs(labels[parts == 0], self.validation)
        if len(classes) < 2 or len(set(parts)) < 3 or len(set(labels[parts == 0])) < len(classes):
            raise UserError(f"{root} holds too little of dataset={self.name}: a split or a class is missing.")
        suffixes = {path.suffix for path in found}
        notes = left_out(path for path in walk(root) if path.suffix in suffixes and path not in found)
        if len(found) != self.total:
            notes.append(f"{len(found):,} recordings of {self.folder} were found. The whole set has {self.total:,}.")
        return Listing(list(found), labels, parts, classes.tolist(), notes)

    def _matches(self, root: Path) -> dict[Path, re.Match[str]]:
        pattern, start = re.compile(rf"(?:^|/)(?:{self.pattern})$", re.IGNORECASE), len(root.as_posix())
        paths = walk(root) if root.is_dir() else []
        return {path: match for path in paths if (match := pattern.search(path.as_posix()[start:]))}

    def _unpack(self, root: Path) -> None:
        """All archives go into a hidden folder, which is renamed at the end: half a set never passes for the whole."""
        archives = [fetch(root, f"{name}.zip", one.url, one.checksum) for name, one in self.archives.items()]
        partial, whole = root / f"{PARTIAL}unpacked", root / "unpacked"
        with FileLock(root / ".unpack.lock"):
            if whole.exists():
                return
            shutil.rmtree(partial, ignore_errors=True)
            for archive in archives:
                try:
                    with zipfile.ZipFile(archive) as file:
                        file.extractall(partial)
                except zipfile.BadZipFile as error:
                    raise UserError(f"{archive} is not a whole zip file. Delete it to download it again.") from error
            partial.rename(whole)
