"""Models that learn N signed kernels from still pictures: the paper's, and ours with a better head."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from rawsense.data.base import Data, Split
from rawsense.results import Results
from rawsense.settings import Fraction, NonNegative, Positive
from spc.calibration import fit_weights
from spc.decoder import Rules
from spc.design import Design, expected_signal
from spc.geometry import PAPER_PIXELS
from spc.patterns import Family, fixed_patterns
from spc.pictures import split_kernels
from spc.system import SinglePixel, SpcRun, Units

if TYPE_CHECKING:
    import keras


class Still(SinglePixel):
    kernels: Annotated[int, Field(ge=1, le=256)] = 15
    patterns: Family = "learned"
    rotation: Annotated[float, Field(ge=0, le=180)] = 4.0
    shift: Annotated[NonNegative, Field(le=PAPER_PIXELS)] = 12.0
    fresh: bool = True
    wobble: Annotated[float, Field(ge=0, le=10)] = 0.0
    deviation: Positive = 0.1
    windows: Literal["threshold", "all"] = "threshold"
    beta: Annotated[float, Field(gt=1)] = 2.0

    adjustable = (*SinglePixel.adjustable, "windows", "beta")

    @abstractmethod
    def head(self, classes: int) -> keras.Model: ...

    def rules(self, *, evidence: bool = False) -> Rules:
        beta = self.beta if self.windows == "threshold" else None
        return Rules(beta, self.memory, self.patience, self.unsure, evidence=evidence)

    def _displaced(self, split: Split, seed: int) -> Split:
        """One draw of rotation and shift, the same for every model and `seed=`."""
        if not (self.rotation or self.shift):
            return split
        from spc.layers import displace_all

        degrees, shifts = np.random.default_rng(seed).uniform(-1, 1, (2, len(split))).astype(np.float32)
        pixels = self.shift * split.x.shape[1] / PAPER_PIXELS
        return Split(displace_all(split.x, degrees * self.rotation, shifts * pixels), split.y)

    def data(self, run: SpcRun) -> Data:
        data = super().data(run)
        train = data.train if self.fresh or run.options.run else self._displaced(data.train, 0)
        validation, test = self._displaced(data.validation, 1), self._displaced(data.test, 2)
        return replace(data, train=train, validation=validation, test=test)

    def build(self, run: SpcRun, data: Data) -> keras.Model:
        from spc.networks import still_network

        size, fixed = data.train.x.shape[1], None
        if self.patterns != "learned":
            examples = self._displaced(data.train[:10_000], 3) if self.fresh else data.train[:10_000]
            fixed = fixed_patterns(self.patterns, self.kernels, examples.x, run.options.seed)
        moves = (self.rotation, self.shift * size / PAPER_PIXELS, 0.0 if self.shift else self.wobble)
        fresh = moves if self.fresh and any(moves) else None
        return still_network(self.head(len(data.classes)), size, self.deviation, fresh, fixed)

    def describe(self, run: SpcRun, data: Data) -> Results:
        from spc.networks import electronics, to_head

        head = to_head(electronics(run.model))
        if run.options.run:
            design, features = replace(self.design(run), window=head), data.validation.x
        else:
            size, matrix = data.train.x.shape[1], run.model.get_layer("optics").get_weights()[0]
            pictures, peaks = split_kernels(matrix.T.reshape(-1, size, size))
            signature, brightness = expected_signal(pictures, data.train.x if self.fresh else self.objects(run).train.x)
            design = Design(pictures, peaks, head, None, signature, brightness, size, np.ones(1))
            features = data.validation.x.reshape(len(data.validation), -1) / np.float32(255) @ matrix
        weights = fit_weights(head(features)[None], data.validation.y)
        return Results(arrays=replace(design, weights=weights).to_arrays())


class Paper(Still):
    """The fully convolutional network of the paper."""

    first_relu: bool = False

    def head(self, classes: int) -> keras.Model:
        from spc.networks import paper_head

        return paper_head(self.kernels, classes, first_relu=self.first_relu, deviation=self.deviation)


class Tuned(Still):
    units: Units = [512, 512, 256]
    dropout: Annotated[Fraction, Field(lt=1)] = 0.0

    def head(self, classes: int) -> keras.Model:
        from spc.networks import dense_head

        return dense_head(self.kernels, self.units, classes, standardise=False, dropout=self.dropout)
