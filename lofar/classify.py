"""The one decoder of sound, and `eval input=`: a class for each file, and a timeline."""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from hw.audio import SUFFIXES, Sound, open_sound
from hw.errors import UserError
from hw.recording import is_recording
from hw.stream import Block
from lofar.examples import FILLED, Remarks
from lofar.stream import Window, Windows, lacking
from lofar.system import Sonar
from rawsense.acquisition import join
from rawsense.console import progress
from rawsense.data.base import left_out
from rawsense.files import input_files, walk, write_csv
from rawsense.results import Results
from rawsense.scoring import classified_files, file_labels, softmax, source_name
from rawsense.system import Columns, Run

TIMELINE = "timeline.csv"
AHEAD_BYTES = 1 << 24  # of pictures, made at a time
BATCH_BYTES = 1 << 22
LONG = 60  # seconds of sound from which the network is loaded during the analysis, and not only once it is needed


class SoundDecoder:
    """A decision for each picture. Silence gets the class -1, and probabilities of 0."""

    def __init__(self, system: Sonar, run: Run, sound: Sound) -> None:
        self.system, self.run = system, run
        self.lacking = lacking(system.lofar, sound.rate)
        self.windows = Windows(system.lofar, system.interval, sound.rate, sound.channels)
        self.first: Window | None = None  # the first that is not silent
        self.filled, self.heard = False, 0.0  # whether a picture lacked frames; seconds so far

    def probabilities(self, greys: np.ndarray) -> np.ndarray:
        """Without tracing the network: for each new size of batch that takes longer than an hour's pictures do."""
        import keras

        batches = np.array_split(greys, math.ceil(greys.nbytes / BATCH_BYTES))
        logits = [keras.ops.convert_to_numpy(self.run.model(part, training=False)) for part in batches if len(part)]
        return softmax(np.concatenate(logits))

    def _decide(self, windows: list[Window]) -> Columns:
        if not windows:
            return {}
        heard = np.array([window.grey is not None for window in windows])
        probabilities = np.zeros((len(windows), len(self.run.classes)), np.float32)
        if greys := [window.grey for window in windows if window.grey is not None]:
            probabilities[heard] = self.probabilities(np.stack(greys))
            self.first = self.first or windows[heard.argmax()]
            self.filled |= any(window.filled for window in windows)
        return {
            "start": np.array([window.start for window in windows]),
            "time": np.array([window.end for window in windows]),
            "predicted": np.where(heard, probabilities.argmax(axis=1), -1),
            "probabilities": probabilities,
        }

    def feed(self, block: Block) -> Columns:
        self.heard = block.end
        return self._decide(self.windows.feed(block))

    def finish(self) -> Columns:
        return self._decide(self.windows.finish())

    def read(self, sound: Sound) -> Columns:
        """All decisions of a stored sound. A thread makes the next pictures while the network loads or works."""
        import scipy.fft  # noqa: F401  (two threads must not import SciPy at once)

        windows, parts = self.windows.over(sound), []
        size = min(512, 1 + AHEAD_BYTES // math.prod(self.system.lofar.shape))
        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(lambda: list(islice(windows, size)))
            if (sound.seconds or 0) > LONG:
                _ = self.run.model
            while ready := coming.result():
                coming = pool.submit(lambda: list(islice(windows, size)))
                parts.append(self._decide(ready))
        return join(parts)

    def remark(self, remarks: Remarks, name: str) -> None:
        remarks.add(self.lacking, name)
        remarks.add(FILLED * self.filled, name)

    def example(self, name: str) -> Results:
        if self.first is None or self.first.grey is None:
            return Results()
        return self.system.example(self.run.model, self.first.grey, name, (self.first.start, self.first.end))


def timeline(source: str, decisions: Columns, classes: list[str]) -> list[dict[str, Any]]:
    columns = (decisions.get(name, ()) for name in ("start", "time", "predicted", "probabilities"))
    return [
        {"source": source, "start": round(float(start), 3), "end": round(float(end), 3)}
        | ({"predicted": classes[label], "confidence": round(float(row[label]), 6)} if label >= 0 else {})
        for start, end, label, row in zip(*columns, strict=True)
    ]


def write_timeline(folder: Path, rows: list[dict[str, Any]]) -> None:
    write_csv(folder / TIMELINE, rows, ("source", "start", "end", "predicted", "confidence"))


def _listen(system: Sonar, run: Run, file: Path) -> tuple[SoundDecoder, Columns]:
    sound = open_sound(file).channel(run.options.input_channel)
    decoder = SoundDecoder(system, run, sound)
    if not (decisions := decoder.read(sound)):
        raise UserError(f"{file} is shorter than one frame of {system.lofar.frame:g} s.")
    if decoder.first is None:
        raise UserError(f"{file} is silent.")
    return decoder, decisions


def classify_files(system: Sonar, run: Run, root: Path) -> Results:
    """A file that cannot be classified keeps an empty row and gets a note, unless no file can be."""
    files = [root] if is_recording(root) else input_files(root, SUFFIXES)
    labels, remarks, shown = file_labels(root, files, run.classes, run.options.labels), Remarks(), Results()
    means: dict[int, np.ndarray] = {}
    rows, faults, rates = [], [], set()
    for index, file in enumerate(progress(files, unit="file")):
        try:
            decoder, decisions = _listen(system, run, file)
        except UserError as error:
            faults.append(str(error))
            continue
        name = source_name(root, file)
        means[index] = decisions["probabilities"][decisions["predicted"] >= 0].mean(axis=0)
        rows += timeline(name, decisions, run.classes)
        decoder.remark(remarks, name)
        rates.add(decoder.windows.rate)
        if len(means) == 1:
            shown = decoder.example(name) | Results(arrays={f"decisions/{key}": decisions[key] for key in decisions})
    if not means:
        raise UserError(faults[0])
    write_timeline(run.out, rows)
    done = [files[index] for index in means]
    results = classified_files(root, done, np.stack(list(means.values())), run.classes, labels[list(means)])
    found = dict(zip(done, results.rows, strict=True))
    results.rows = [found.get(file, {"source": source_name(root, file)}) for file in files]
    results.notes += [f"Not classified: {fault}" for fault in faults] + remarks.notes()
    results.notes += left_out(set(walk(root)) - set(files)) if files != [root] else []
    if others := ", ".join(f"{rate:g}" for rate in sorted(rates - {system.lofar.rate})):
        results.notes.append(f"Sound at {others} Hz was resampled to the model's {system.lofar.rate:g} Hz.")
    return results | shown | Results({"windows": len(rows)})
