"""The measurements behind the tables: on the test set, on the real crops and on the real boards."""

import statistics
import time
from pathlib import Path
from typing import Literal, cast

import numpy as np

from digits.classes import SIDE
from digits.labels import State
from digits.settings import Classifier
from digits.system import Digits
from hw.tables import read_table
from rawsense.data.base import data_folder
from rawsense.results import Results
from rawsense.scoring import scored
from rawsense.system import Measurement, Run

REAL_CROPS = {
    "handwritten": "rune_crops/handwritten",
    "arena": "rune_crops/seven_segment",
    "led_meters": "seven_segment/led_meters",
    "fuel_pumps": "seven_segment/fuel_pumps",
}


def milliseconds_per_digit(classify: Classifier) -> float:
    """The median for one crop at a time, as the paper times it, with the method's preprocessing."""
    times = []
    for crop in np.random.default_rng(0).integers(0, 256, (51, 1, SIDE, SIDE, 3), np.uint8):
        started = time.perf_counter()
        classify(crop)
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


class Crops(Measurement):
    """A trained network on the test set and on each of the real `sets`."""

    sets: list[str]

    def method(self, run: Run) -> tuple[Classifier, Results]:
        """The classifier, and its score on the test set."""
        return cast(Digits, run.system).classifier(run), Results({"accuracy": run.trained.metrics["accuracy"]})

    def measure(self, run: Run) -> Results:
        from digits.single import read_digits

        classify, results = self.method(run)
        results.metrics["ms_per_digit"] = milliseconds_per_digit(classify)
        for name in self.sets:
            real = read_digits(data_folder(REAL_CROPS[name]), classify)
            results.metrics[name] = real.metrics["accuracy"]
            if name == "handwritten":  # the paper's figures 9 and 10
                results.arrays |= real.arrays
        return results | Results(notes=run.dataset.caveats if self.sets else [])


class ClassicalCrops(Crops):
    needs_training = False
    kind: Literal["hog_svm", "hog_knn"]

    def method(self, run: Run) -> tuple[Classifier, Results]:
        from digits.classical import fitted

        data = run.dataset.load()
        classify = fitted(self.kind, data.train, run.options.seed)
        return classify, Results(
            scored(data.test.y, classify(data.test.x)).metrics, {"classes": np.array(data.classes)}
        )


def rune_labels(folder: Path) -> dict[Path, State]:
    """The labelled frames. Where a team's guesses are burned into the cells, only the password counts."""
    rows = read_table(folder / "labels.csv", ["file", "password", "grid"], ["overlay"])
    return {
        folder / row["file"]: State(row["password"], "" if "inside_cells" in row.get("overlay", "") else row["grid"])
        for row in rows
    }


class Boards(Measurement):
    """The board reader on one part of the real `rune` data."""

    part: Literal["frames", "blank", "video"]

    def measure(self, run: Run) -> Results:
        from digits.boards import read_pictures, read_video
        from rawsense.data.images import IMAGE_SUFFIXES
        from rawsense.files import input_files

        system, folder = cast(Digits, run.system), data_folder("rune")
        classify, labels = system.classifier(run), rune_labels(folder)
        if self.part == "video":
            truth = [labels[file] for file in sorted(labels) if "_video_" in file.name]
            classify(np.zeros((9, SIDE, SIDE, 3), np.uint8))  # loading a network is no part of the frame rate
            results = read_video(folder / "arena.mp4", "arena.mp4", truth, classify, system.reader)
        else:
            if self.part == "blank":
                labels = dict.fromkeys(input_files(folder / "blank", IMAGE_SUFFIXES), State("", ""))
            names = [file.name for file in labels]
            results = read_pictures(list(labels), names, list(labels.values()), classify, system.reader)
        results.notes = list(run.dataset.caveats)
        return results
