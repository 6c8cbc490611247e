"""The digit systems: ours, and the published networks."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from digits.classes import NO_DIGIT
from digits.dataset import MixedDigits, joined
from digits.settings import BoardSim, Camera, Classifier, Reader
from hw.errors import UserError
from rawsense.data.base import Data, Split
from rawsense.results import Results
from rawsense.scoring import scored
from rawsense.settings import Fraction
from rawsense.system import Acquisition, Figures, Run, System

if TYPE_CHECKING:
    import keras

Width = Annotated[int, Field(ge=1, le=1024)]


class Digits(System):
    """What every network shares: it classifies crops, and the board reader does the rest."""

    reader: Reader = Reader()

    dataset_kind = MixedDigits
    hardware_kind = (BoardSim, Camera)
    input_kinds = ("board", "digit")
    input_keys = ("input_rate",)
    layers_module = "digits.layers"
    adjustable = ("reader",)

    @abstractmethod
    def prepare(self, crops: np.ndarray) -> np.ndarray:
        """Crops in the form that the network takes."""

    def classifier(self, run: Run) -> Classifier:
        return lambda crops: self.probabilities(run.model, self.prepare(crops))

    def check(self, verb: str, run: Run) -> None:
        super().check(verb, run)
        kind = run.options.input_kind
        if kind == "digit" and verb == "acquire":
            raise UserError("acquire reads boards. Classify single digits with `rawsense eval input_kind=digit`.")
        if kind == "digit" and run.options.labels:
            raise UserError("labels= scores boards. To score single digits, put them in folders named 0 to 9.")

    def describe(self, run: Run, data: Data) -> Results:
        from digits.networks import insides

        twos = np.flatnonzero(data.test.y == 2)
        return Results(arrays=insides(run.model, data.test.x[twos[0] if len(twos) else 0]))

    def evaluate(self, run: Run, test: Split) -> Results:
        from digits.single import misread

        results = self._scored(run, test)
        return results | misread(test.x, test.y, results.arrays["predictions/predicted"])

    def _scored(self, run: Run, test: Split) -> Results:
        return super().evaluate(run, test)

    def classify(self, run: Run, path: Path) -> Results:
        from digits.boards import read_boards
        from digits.single import read_digits

        if run.options.input_kind == "digit":
            return read_digits(path, self.classifier(run))
        return read_boards(path, self.classifier(run), self.reader, run.options, run.out)

    def acquisition(self, run: Run) -> Acquisition:
        from digits.live import acquisition

        return acquisition(run, self.classifier(run), self.reader)

    def export(self, run: Run) -> Results:
        from digits.export import export

        return export(run, self.prepare)

    def figures(self, results: Results) -> Figures:
        from digits.figures import figures

        return figures(results)


class Compact(Digits):
    """A small network on colour crops as they are, which also learns to be unsure where there is no digit."""

    widths: Annotated[list[Width], Field(min_length=1, max_length=4)]
    hidden: Width
    dropout: Annotated[float, Field(ge=0, lt=1)]
    bend: Annotated[float, Field(ge=0, le=0.5)]
    empty: Fraction

    def prepare(self, crops: np.ndarray) -> np.ndarray:
        return crops

    def data(self, run: Run) -> Data:
        from digits.render.camera import Dice
        from digits.render.cells import empty_crop

        data, dice = run.dataset.load(), Dice(3)
        if not (count := round(self.empty * len(data.train))):
            return data
        empty = Split(np.stack([empty_crop(dice) for _ in range(count)]), np.full(count, NO_DIGIT))
        return replace(data, train=joined([data.train, empty]))

    def build(self, run: Run, data: Data) -> keras.Model:
        from digits.networks import compact

        return compact(self.widths, self.hidden, self.dropout, self.bend)

    def loss(self) -> Any:
        from digits.networks import unsure_loss

        return unsure_loss

    def describe(self, run: Run, data: Data) -> Results:
        from digits.networks import folded

        weights = {f"folded/{name}": values for name, values in folded(run.model).items()}
        return super().describe(run, data) | Results(arrays=weights)

    def classifier(self, run: Run) -> Classifier:
        from digits.forward import Forward

        return Forward(run.trained.group("folded"))

    def _scored(self, run: Run, test: Split) -> Results:
        return scored(test.y, self.classifier(run)(test.x))


class Published(Digits):
    """The paper's network, LeNet or AlexNet, on crops that are binarised, deskewed and centred."""

    network: Literal["paper", "lenet", "alexnet"]
    side: Annotated[int, Field(le=256)]

    @model_validator(mode="after")
    def _fits(self) -> Published:
        if self.side < (least := {"paper": 60, "lenet": 16, "alexnet": 67}[self.network]):
            raise ValueError(f"the network {self.network} needs a side of at least {least}")
        return self

    def prepare(self, crops: np.ndarray) -> np.ndarray:
        from digits.preprocess import normalised

        return normalised(crops)

    def data(self, run: Run) -> Data:
        data = run.dataset.load()
        parts = [Split(self.prepare(part.x), part.y) for part in (data.train, data.validation, data.test)]
        return replace(data, train=parts[0], validation=parts[1], test=parts[2])

    def build(self, run: Run, data: Data) -> keras.Model:
        from digits.networks import published

        return published(self.network, data.train.x.shape[1], self.side, float(data.train.x.mean()))
