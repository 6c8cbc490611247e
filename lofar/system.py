"""What all LOFAR networks do alike: make pictures, score them, and classify files and streams."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hw.errors import UserError
from lofar.analysis import Analysis, Seconds
from lofar.corpus import SoundSet
from lofar.datasets import AudioFolder
from lofar.devices import Microphone, SimulatedSonar
from lofar.examples import Pictures, load
from rawsense.data.base import Data, Split
from rawsense.results import Results, Share
from rawsense.scoring import pooled, scored
from rawsense.system import Acquisition, Figures, Options, Run, System

if TYPE_CHECKING:
    import keras


def recording_accuracy(pictures: Pictures, probabilities: np.ndarray) -> Share:
    """A recording's class is that of its pictures' mean probabilities."""
    _, first, owners = np.unique(pictures.recordings, return_index=True, return_inverse=True)
    return Share.of(pooled(probabilities, owners, len(first)) == pictures.y[first])


class Sonar(System):
    """A network on LOFAR pictures."""

    lofar: Analysis
    step: Seconds | None = None

    dataset_kind = SoundSet
    hardware_kind = (SimulatedSonar, Microphone)
    input_keys = ("input_channel",)
    layers_module = "lofar.layers"
    adjustable = ("step",)

    @abstractmethod
    def network(self, pictures: np.ndarray, classes: int) -> keras.Model:
        """An untrained network. The training `pictures` set the scale of its input."""

    @property
    def interval(self) -> float:
        """Seconds from one picture to the next."""
        return self.step or self.lofar.seconds / 2

    def check(self, verb: str, run: Run) -> None:
        super().check(verb, run)
        if self.interval > self.lofar.seconds:
            raise UserError(f"model.step may be at most a picture's {self.lofar.seconds:g} s, so no sound is skipped.")

    def unused_keys(self, verb: str, options: Options) -> list[str]:
        unused = super().unused_keys(verb, options) + ["input_channel"] * (verb == "train" or not options.input)
        return unused + ["labels"] * (verb != "eval" or not options.input)

    def data(self, run: Run) -> Data:
        splitting = run.dataset.splitting()
        if run.options.run and splitting.by == "segment" and self.step != run.trained.config["model"].get("step"):
            raise UserError("With a split by segment, another model.step would put training pictures in the test.")
        return load(run.dataset.corpus(), splitting, self.lofar, self.interval, test_only=bool(run.options.run))

    def build(self, run: Run, data: Data) -> keras.Model:
        return self.network(data.train.x, len(data.classes))

    def evaluate(self, run: Run, test: Split) -> Results:
        assert isinstance(test, Pictures)
        probabilities = self.probabilities(run.model, test.x)
        results = scored(test.y, probabilities) | self.example(run.model, test.x[0], run.classes[test.y[0]])
        if (whole := recording_accuracy(test, probabilities)).total < len(test):
            results.metrics["recording_accuracy"] = whole
            results.notes.append("Pictures of one recording are alike, so trust the interval of recording_accuracy.")
        return results

    def example(
        self, model: keras.Model, grey: np.ndarray, title: str, span: tuple[float, float] | None = None
    ) -> Results:
        """The arrays behind the figures of one picture."""
        from lofar.networks import weight_maps

        seconds = np.array(span or (0, self.lofar.seconds))
        title = f"{'DEMON' if self.lofar.demon else 'LOFAR'}: {title}"
        arrays = {"picture": grey, "hertz": self.lofar.frequencies, "seconds": seconds, "title": np.array([title])}
        return Results(arrays={f"example/{name}": array for name, array in (arrays | weight_maps(model, grey)).items()})

    def fine_tuning(self, run: Run) -> tuple[Data, keras.Model]:
        from rawsense.backend import with_classes

        assert run.options.input
        folder = AudioFolder(path=run.options.input)
        data = load(folder.corpus(), folder.splitting(), self.lofar, self.interval)
        data.notes.append(f"Fine-tuned on {run.options.input.name}; the figures are for its sounds.")
        return data, run.model if data.classes == run.classes else with_classes(run.model, len(data.classes))

    def classify(self, run: Run, path: Path) -> Results:
        from lofar.classify import classify_files

        return classify_files(self, run, path)

    def acquisition(self, run: Run) -> Acquisition:
        from lofar.acquire import acquisition

        return acquisition(self, run)

    def export(self, run: Run) -> Results:
        from lofar.export import export

        return export(self, run)

    def figures(self, results: Results) -> Figures:
        from lofar.figures import figures

        return figures(results)
