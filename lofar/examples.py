"""A data set's sounds as labelled pictures, split for training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import psutil

from hw.errors import UserError
from lofar.analysis import Analysis
from lofar.corpus import Corpus, Splitting
from lofar.stream import lacking, windows_of
from rawsense.console import progress
from rawsense.data.base import Data, Split, stratify

FILLED = "shorter than a picture, so their frames were repeated (see model.lofar.seconds)"
UNUSABLE = "silent or shorter than a frame, and left out"


@dataclass(frozen=True)
class Pictures(Split):
    recordings: np.ndarray  # the one that each picture comes from

    def __getitem__(self, rows: np.ndarray) -> "Pictures":
        return Pictures(self.x[rows], self.y[rows], self.recordings[rows])


class Remarks(dict[str, list[str]]):
    """The recordings of which each remark is true."""

    def add(self, remark: str, name: str) -> None:
        if remark:
            self.setdefault(remark, []).append(name)

    def notes(self) -> list[str]:
        return [
            f"{len(names)} recording(s) are {remark}: {', '.join(names[:10])}{', ...' * (len(names) > 10)}"
            for remark, names in self.items()
        ]


def pictures_of(corpus: Corpus, rows: np.ndarray, analysis: Analysis, step: float) -> tuple[Pictures, list[str]]:
    """The pictures of the recordings in `rows`, and notes on those that gave trouble."""
    found: list[np.ndarray] = []
    recordings, remarks = [], Remarks()
    # Three times: the list, its split, and the tensor that training keeps.
    most = psutil.virtual_memory().available // (3 * int(np.prod(analysis.shape)))
    for row in progress(rows, unit="recording"):
        sound, name = corpus.sound(row, analysis.seconds), corpus.names[row]
        if max(len(rows), len(found) + (sound.seconds or 0) / step) > most:
            raise UserError(f"Memory holds {most:,} pictures, which is too few. Raise model.step, or use less sound.")
        remarks.add(lacking(analysis, sound.rate), name)
        windows = list(windows_of(sound, analysis, step, tail=False))
        heard = [window.grey for window in windows if window.grey is not None]
        remarks.add(FILLED * (bool(heard) and windows[0].filled), name)
        remarks.add("silent in parts, which were left out" * (len(heard) < len(windows)) if heard else UNUSABLE, name)
        found += heard
        recordings += [row] * len(heard)
    numbers = np.array(recordings, int)
    grey = np.stack(found) if found else np.zeros((0, *analysis.shape), np.uint8)
    return Pictures(grey, corpus.labels[numbers], numbers), remarks.notes()


def _given_parts(corpus: Corpus, splitting: Splitting) -> np.ndarray:
    """The data set's own parts. One that it lacks is cut from the training recordings, by vessel."""
    assert corpus.parts is not None
    if splitting.folds or splitting.by != "vessel":
        raise UserError("This data set has its own train and test folders, so dataset.split cannot divide it anew.")
    parts, rest = corpus.parts.copy(), np.flatnonzero(corpus.parts == 0)
    _, first, groups = np.unique(corpus.vessels[rest], return_index=True, return_inverse=True)
    shares = [0.0 if 1 in parts else splitting.validation, 0.0 if 2 in parts else splitting.test]
    parts[rest] = stratify(corpus.labels[rest[first]], shares)[groups]
    return parts


def divided(pictures: Pictures, parts: np.ndarray, classes: list[str], wanted: Sequence[int] = (0, 1, 2)) -> Data:
    """The three splits, with a note on each class that one of them lacks."""
    splits, notes = [pictures[parts == part] for part in range(3)], []
    for part in wanted:
        title = ("training", "validation", "test")[part]
        absent = ", ".join(name for label, name in enumerate(classes) if label not in splits[part].y)
        if not len(splits[part]) or (absent and part == 0):
            raise UserError(f"The {title} split has no sound of {absent}. Each class needs three vessels or more.")
        notes += [f"The {title} split has no sound of {absent}."] * bool(absent)
    return Data(splits[0], splits[1], splits[2], classes, notes)


def load(corpus: Corpus, splitting: Splitting, analysis: Analysis, step: float, test_only: bool = False) -> Data:
    rows, wanted = np.arange(len(corpus.labels)), (2,) if test_only else (0, 1, 2)
    if corpus.parts is None and splitting.by == "segment":
        pictures, notes = pictures_of(corpus, rows, analysis, step)
        parts = splitting.parts(corpus, pictures.recordings) if len(pictures) else pictures.y
    else:  # whole recordings are dealt, so the split does not depend on the model's settings
        dealt = recording_parts(corpus, splitting)
        pictures, notes = pictures_of(corpus, rows[np.isin(dealt, wanted)], analysis, step)
        parts = dealt[pictures.recordings]
    data = divided(pictures, parts, corpus.classes, wanted)
    data.notes[:0] = corpus.notes + [splitting.note()] * (corpus.parts is None) + notes
    return data


def recording_parts(corpus: Corpus, splitting: Splitting) -> np.ndarray:
    if corpus.parts is None:
        return splitting.parts(corpus, np.arange(len(corpus.labels)))
    return _given_parts(corpus, splitting)
