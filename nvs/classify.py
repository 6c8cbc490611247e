"""From events to a class: one file, many files, or a stream window by window."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hw.errors import UserError
from hw.events import EVENT, EVENT_SUFFIXES, iter_events
from hw.recording import is_recording
from hw.stream import Block
from nvs.stream import Replay, Windows
from nvs.system import BATCH, EventSystem, shrunk_note, trained_frame
from nvs.windows import Frame, Inputs, extent, in_order, stack
from rawsense.acquisition import join
from rawsense.console import progress
from rawsense.files import input_files
from rawsense.jobs.job import Job
from rawsense.results import Results, read_results
from rawsense.scoring import classified_files, file_labels, source_name
from rawsense.settings import check_trusted
from rawsense.system import Columns, Run

if TYPE_CHECKING:
    import keras


@dataclass
class Classifier:
    """A trained network with its preprocessing. `Classifier.load(RUN)(FILE)` gives the class probabilities."""

    system: EventSystem
    model: keras.Model
    frame: Frame
    classes: list[str]
    shown: np.ndarray | None = None  # the first events that were classified, for the report
    shrunk: int = 0
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, run: Run) -> Classifier:
        assert isinstance(run.system, EventSystem)
        return cls(run.system, run.model, trained_frame(run), run.classes)

    @classmethod
    def load(cls, folder: str | Path) -> Classifier:
        config = read_results(Path(folder), arrays=False).config
        check_trusted(config, Path(folder))
        run = Job(config | {"run": str(folder)}, Path(folder)).to_run()
        if config["verb"] != "train" or not isinstance(run.system, EventSystem):
            raise UserError(f"{folder} does not hold the training of an nvs model.")
        return cls.of(run)

    def __call__(self, path: str | Path) -> np.ndarray:
        if (probabilities := next(self.files([Path(path)]))) is None:
            raise UserError(f"{path} holds no events.")
        return probabilities

    def encode(self, events: np.ndarray, size: tuple[int, int] | None) -> Inputs:
        if self.shown is None and len(events):
            self.shown = self.frame.fit(events, size or extent(events))[0]
        return self.system.encode(events, self.frame, size)

    def predict(self, examples: list[Inputs]) -> np.ndarray:
        return self.system.probabilities(self.model, stack(examples))

    def files(self, paths: Iterable[Path]) -> Iterator[np.ndarray | None]:
        """Each file's probabilities; None for one without events."""
        remaining = iter(paths)
        while batch := [self._prepare(path) for path in islice(remaining, BATCH)]:
            examples = [item for item in batch if isinstance(item, dict)]
            found = iter(self.predict(examples) if examples else ())
            yield from (next(found) if isinstance(item, dict) else item for item in batch)

    def _prepare(self, path: Path) -> Inputs | np.ndarray | None:
        """A file like the training recordings becomes one example, as they did. A longer one is decided at once."""
        chunks, first, last = [], np.inf, -np.inf
        for chunk in iter_events(path):
            chunks.append(chunk)
            first, last = min(first, chunk["t"].min()), max(last, chunk["t"].max())
            if last - first > 1.5e6 * self.frame.longest:
                return self._mean_of_windows(path)
        if not chunks:
            return None
        events = in_order(np.concatenate(chunks, dtype=EVENT) if chunks[1:] else chunks[0])
        self.shrunk += self.frame.shrink(size := extent(events)) < 1
        return self.encode(events, size)

    def _mean_of_windows(self, path: Path) -> np.ndarray:
        replay = Replay.survey(path)
        decoder, total, count = WindowDecoder(self, replay.size), np.zeros(len(self.classes)), 0

        def decided() -> Iterator[Columns]:
            yield from map(decoder.feed, replay.blocks())
            yield decoder.finish()

        for decisions in filter(None, decided()):
            total, count = total + decisions["events"] @ decisions["probabilities"], count + decisions["events"].sum()
        note = "A file longer than the training recordings gets the mean over its windows; `acquire input=` lists them."
        self.notes = list(dict.fromkeys([*self.notes, note, *replay.notes]))
        return total / count

    def findings(self) -> Results:
        """What a user should know about the events so far, and the first of them to draw."""
        arrays = {} if self.shown is None else self.system.example(self.model, self.frame, self.shown)
        return Results({}, arrays, self.notes + shrunk_note(self.shrunk, self.frame))


class WindowDecoder:
    """A decision for each window that holds events, from a stream of a sensor of `size`."""

    def __init__(self, classifier: Classifier, size: tuple[int, int]) -> None:
        frame, self.classifier = classifier.frame, classifier
        self.windows = Windows(classifier.system.window or frame.duration, classifier.system.hop)
        classifier.shrunk += frame.shrink(size) < 1
        self.size = None if frame.cropped and frame.shrink(size) == 1 else size  # a stream of crops has no one size

    def feed(self, block: Block) -> Columns:
        return self._decide(self.windows.feed(block))

    def finish(self) -> Columns:
        return self._decide(self.windows.finish())

    def _decide(self, windows: Iterator[tuple[float, np.ndarray]]) -> Columns:
        parts = []
        while batch := list(islice(windows, BATCH)):
            found = self.classifier.predict([self.classifier.encode(events, self.size) for _, events in batch])
            parts.append(
                {
                    "time": np.array([end for end, _ in batch]),
                    "events": np.array([len(events) for _, events in batch]),
                    "predicted": found.argmax(axis=1),
                    "probabilities": found.astype(np.float32),
                }
            )
        return join(parts)


def classify_files(run: Run, root: Path) -> Results:
    files = [root] if is_recording(root) else [f for f in input_files(root, EVENT_SUFFIXES) if f != run.options.labels]
    names = [source_name(root, file) for file in files]
    labels = file_labels(root, files, run.classes, run.options.labels)
    classifier = Classifier.of(run)
    found = list(progress(classifier.files(files), total=len(files), unit="file"))
    if not (kept := [index for index, row in enumerate(found) if row is not None]):
        raise UserError(f"{root} holds no events.")
    results = classified_files(
        root,
        [files[index] for index in kept],
        np.array([found[index] for index in kept]),
        run.classes,
        labels[kept],
    )
    if empty := [name for name, row in zip(names, found, strict=True) if row is None]:
        results.rows += [{"source": name} for name in empty]
        results.notes.append(f"{len(empty)} file(s) hold no events, such as {empty[0]}. They get no class or score.")
    return results | classifier.findings()
