"""What the single-pixel models share once they are trained: decoding, scoring, the bench and export."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field

from hw.errors import UserError
from rawsense.data.base import Data
from rawsense.data.images import ImageSet
from rawsense.results import Results
from rawsense.settings import Fraction, Positive
from rawsense.system import SIGNAL_KEYS, Acquisition, Figures, Run, System
from spc.decoder import Rules
from spc.design import Design
from spc.geometry import MAX_PIXELS
from spc.pictures import cut_out
from spc.rig import Rig

if TYPE_CHECKING:
    import keras

SpcRun = Run[ImageSet, Rig]
Units = Annotated[list[Annotated[int, Field(ge=1, le=8192)]], Field(max_length=16)]


class SinglePixel(System):
    memory: Annotated[float, Field(gt=0, le=600)] = 2.0
    patience: Positive = 2.0
    unsure: Fraction = 0.35

    dataset_kind = ImageSet
    hardware_kind = Rig
    input_kinds = ("trace", "image")
    input_keys = SIGNAL_KEYS
    layers_module = "spc.layers"
    adjustable: ClassVar[tuple[str, ...]] = ("memory", "patience", "unsure")

    def check(self, verb: str, run: SpcRun) -> None:
        super().check(verb, run)
        if getattr(run.dataset, "size", 0) > MAX_PIXELS:
            raise UserError(f"dataset.size is at most {MAX_PIXELS} for single-pixel models.")

    def objects(self, run: SpcRun) -> Data:
        """The data set as the rig carries it."""
        data = run.dataset.load()
        parts = (data.train, data.validation, data.test)
        train, validation, test = (type(part)(cut_out(part.x, run.hardware), part.y) for part in parts)
        return Data(train, validation, test, data.classes, data.notes)

    def data(self, run: SpcRun) -> Data:
        if run.options.run and run.trained.config.get("input"):
            raise UserError("A fine-tuned run has learnt from readings, so score it with input= or acquire.")
        return self.objects(run)

    def design(self, run: SpcRun) -> Design:
        return Design.stored_in(run.trained)

    @abstractmethod
    def rules(self, *, evidence: bool = False) -> Rules: ...

    def fine_tuning(self, run: SpcRun) -> tuple[Data, keras.Model]:
        from spc.networks import electronics
        from spc.tuning import recorded_examples

        return recorded_examples(self, run), electronics(run.model)

    def classify(self, run: SpcRun, path: Path) -> Results:
        from spc.files import classify

        return classify(self, run, path)

    def acquisition(self, run: SpcRun) -> Acquisition:
        from spc.streams import acquisition

        return acquisition(self, run)

    def inspect(self, run: SpcRun) -> Results:
        from spc.bench import inspect

        return inspect(run, self.design(run))

    def export(self, run: SpcRun) -> Results:
        from spc.export import export

        return export(run, self.design(run))

    def figures(self, results: Results) -> Figures:
        from spc.figures import job_figures

        return job_figures(results)
