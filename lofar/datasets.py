"""Recordings on disk: a user's own, DeepShip and ShipsEar."""

import re
import unicodedata
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from hw.audio import SUFFIXES, open_sound
from hw.errors import UserError
from hw.tables import read_rows, read_table
from lofar.corpus import Corpus, SoundSet, Splitting
from rawsense.data.base import PART_NAMES, data_folder, left_out
from rawsense.files import input_files, visible, walk
from rawsense.settings import FilePath

MAX_SHIFT = 15  # rows by which a DeepShip file's number may miss its row; a farther match of length is chance


@dataclass(frozen=True)
class Entry:
    path: Path
    label: str
    vessel: str = ""  # empty where it is not known
    part: int | None = None


@dataclass(frozen=True)
class Catalogue:
    root: Path
    entries: list[Entry]
    notes: list[str] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)  # the files that gave the labels or vessels


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def read_manifest(path: Path) -> list[Entry]:
    """A CSV with the columns path, label and optionally group. Paths count from the CSV's folder."""
    entries, spellings, seen = [], dict[str, str](), set()
    for row in read_table(path, ("path", "label"), ("group", "vessel")):
        file = path.parent / row["path"].replace("\\", "/")
        if not file.is_file():
            raise UserError(f"{path} lists {row['path']}, and {file} is not a file.")
        if (real := file.resolve()) in seen:
            raise UserError(f"{path} lists {row['path']} twice.")
        seen.add(real)
        label = spellings.setdefault(_plain(row["label"]), " ".join(row["label"].split()))
        entries.append(Entry(file, label, _plain(row.get("group") or row.get("vessel", ""))))
    return entries


def _class_folders(root: Path) -> Catalogue:
    """`root/CLASS/[VESSEL/]FILE`, with or without train/, val/ and test/ above the classes."""
    sounds, entries = input_files(root, SUFFIXES), []
    tops = [folder for folder in sorted(root.iterdir()) if folder.is_dir() and visible(folder)]
    fixed = any(PART_NAMES.get(folder.name.lower()) == 0 for folder in tops)
    for file in sounds:
        steps = file.relative_to(root).parts[:-1]
        part = PART_NAMES.get(steps[0].lower()) if fixed and steps else None
        if (steps := steps[fixed:]) and (part is not None or not fixed):
            entries.append(Entry(file, steps[0], _plain("/".join(steps[:2])) if steps[1:] else "", part))
    folders = [folder for top in tops for folder in top.iterdir() if folder.is_dir()] if fixed else tops
    empty = sorted({folder.name for folder in folders if visible(folder)} - {entry.label for entry in entries})
    notes = [f"No sound was found for the class(es) {', '.join(empty)}."] * bool(empty)
    return Catalogue(root, entries, notes + ["The split is that of the train and test folders."] * fixed)


class Recorded(SoundSet):
    split: Splitting = Splitting()

    @abstractmethod
    def catalogue(self) -> Catalogue: ...

    def splitting(self) -> Splitting:
        return self.split

    def files(self) -> Sequence[Path]:
        found = self.catalogue()
        return [file.absolute() for file in (*(entry.path for entry in found.entries), *found.sources)]

    def corpus(self) -> Corpus:
        found = self.catalogue()
        entries, notes = found.entries, list(found.notes)
        classes, labels = np.unique([entry.label for entry in entries], return_inverse=True)
        if len(classes) < 2:
            raise UserError(f"{found.root} needs sounds of at least two classes, and has {len(classes)}.")
        used = {file.resolve() for file in self.files()}
        notes += left_out(file for file in walk(found.root) if file.resolve() not in used)
        unknown = sum(not entry.vessel for entry in entries)
        if unknown and self.split.by == "vessel":
            notes.append(f"{unknown} of {len(entries)} recordings name no vessel, so each counts as one of its own.")
        vessels = np.array([entry.vessel or f"/{row}" for row, entry in enumerate(entries)])
        names = [f"{entry.path.parent.name}/{entry.path.name}" for entry in entries]
        parts = None if entries[0].part is None else np.array([entry.part for entry in entries])
        return Corpus(
            classes.tolist(), names, labels, vessels, lambda row, _: open_sound(entries[row].path), notes, parts
        )


class AudioFolder(Recorded):
    path: FilePath

    def catalogue(self) -> Catalogue:
        if self.path.is_file():
            return Catalogue(self.path.parent, read_manifest(self.path), sources=[self.path])
        return _class_folders(self.path)


class Published(Recorded):
    path: FilePath | None = None
    folder: ClassVar[str]
    advice: ClassVar[str]

    def root(self) -> Path:
        if not (root := self.path or data_folder(self.folder)).is_dir():
            raise UserError(f"{root} is not a folder. {self.advice} there, or set dataset.path=FOLDER.")
        return root


def _passages(metafile: Path) -> list[list[str]]:
    """The rows of id, type, vessel, date, time and seconds. A row that does not fit is refused."""
    rows = read_rows(metafile, ",")
    for row in rows:
        if len(row) < 6 or not all(cell.isdecimal() for cell in row[3:6]):
            raise UserError(f"{metafile} should have rows of id,type,vessel,date,time,seconds: {','.join(row)[:80]}")
    return rows


def _vessel_of(file: Path, passages: list[list[str]]) -> str:
    """By date and time where the path has them, else by length. The ids restart and shift, so they come last."""
    rows = list(enumerate(passages, 1))
    if date := re.match(r"\d{8}", file.parent.name):
        rows = [(line, row) for line, row in rows if row[3] == date[0]]
    if timed := [row for _, row in rows if date and row[4].zfill(6) == file.stem]:
        return _plain(timed[0][2])
    seconds, number = open_sound(file).seconds or 0, int(file.stem) if file.stem.isdecimal() else 0
    near = [(abs(line - number), row[2]) for line, row in rows if abs(int(row[5]) - seconds) < 0.99]
    if near and (date or min(near)[0] <= MAX_SHIFT):
        return _plain(min(near)[1])
    numbered = [row[2] for _, row in rows if row[0] == file.stem]  # a file that is a part of its passage
    return _plain(numbered[0]) if len(numbered) == 1 else ""


class DeepShip(Published):
    folder = "deepship"
    advice = "Get DeepShip from https://github.com/irfankamboh/DeepShip and put its class folders"

    def catalogue(self) -> Catalogue:
        found = _class_folders(root := self.root())
        metafiles = {file.parent.name: file for file in sorted(root.glob("*/*metafile*")) if visible(file)}
        passages = {label: _passages(file) for label, file in metafiles.items()}
        entries = [replace(one, vessel=_vessel_of(one.path, passages.get(one.label, []))) for one in found.entries]
        return Catalogue(root, entries, found.notes, list(metafiles.values()))


# Recording numbers, from the lists in xy980523/ShipsEar-An-Unofficial-Train-Test-Split.
SHIPSEAR_CLASSES = {
    "A": [15, 28, 31, *range(46, 50), 66, *range(73, 77), 80, *range(93, 97)],
    "B": [21, 26, 27, 29, 30, 33, 37, 39, 45, 50, 51, 52, 56, 57, 68, 70, 72, 77, 79],
    "C": [*range(6, 15), 17, 32, 34, 35, 36, 38, *range(40, 44), 53, 54, 55, *range(59, 66), 67],
    "D": [16, 18, 19, 20, *range(22, 26), 58, 69, 71, 78],
    "E": [*range(81, 93)],
}
# Those whose file names point to one source, in several spellings.
SHIPSEAR_VESSELS = {
    "mar de cangas": [6, 7, 40, 60, 61, 62],
    "mar de onza": [8, 9, 10, 34, 35, 63, 64],
    "minho uno": [11, 12, 36, 41, 65],
    "pirata de cies": [13, 14, 42, 43, 67],
    "pirata de salvora": [53, 54, 55],
    "arroios": [32, 38],
    "autopride": [18, 19, 20],
    "adventure of the seas": [22, 23, 24, 25],
    "pilot": [29, 30],
    "motor launch": [21, 39],
    "launch 2": [27, 51, 72],
    "dredger": [80, 93, 94, 95, 96],
    "background series": [*range(85, 93)],
}


class ShipsEar(Published):
    folder = "shipsear"
    advice = "Ask the authors of ShipsEar (doi:10.1016/j.apacoust.2016.06.008) for its 90 WAV files and put them"

    def catalogue(self) -> Catalogue:
        labels, vessels = (
            {number: name for name, numbers in table.items() for number in numbers}
            for table in (SHIPSEAR_CLASSES, SHIPSEAR_VESSELS)
        )
        files = input_files(root := self.root(), SUFFIXES)
        numbered = [(int(found[1]), file) for file in files if (found := re.search(r"(?:^|_)(\d+)__", file.name))]
        entries = [Entry(file, labels[n], vessels.get(n, f"recording {n}")) for n, file in numbered if n in labels]
        if not entries:
            raise UserError(f"{root} holds no file named as ShipsEar's are, such as 6__10_07_13_marDeCangas_Entra.wav.")
        held = Counter(entry.label for entry in entries)
        short = [
            f"{name} {held[name]} of {len(own)}" for name, own in SHIPSEAR_CLASSES.items() if held[name] < len(own)
        ]
        return Catalogue(root, entries, [f"ShipsEar is incomplete: {', '.join(short)}."] * bool(short))
