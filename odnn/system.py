"""The diffractive network as a system of the runner."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from hw.errors import UserError
from odnn import inputs, scoring, slm
from odnn.bench import Bench, Levels
from odnn.design import LOG_GAIN, Design, Encoding, quantised
from odnn.network import Network
from odnn.propagation import MAX_SIDE, choose_method
from odnn.rule import design_rule
from rawsense.console import say
from rawsense.data.base import Data, Split
from rawsense.data.images import ImageSet
from rawsense.results import Results, Share
from rawsense.settings import Count
from rawsense.system import Acquisition, Figures, Run, System

BenchRun = Run[ImageSet, Bench]


class Diffractive(System):
    enlarge: Count
    encoding: Encoding
    detector: Count
    differential: bool
    objective: Literal["mse", "cross_entropy"]
    start: Literal["random", "lenses"]
    jitter: Annotated[float, Field(ge=0, le=16)]
    levels: Levels | None
    misalignment: Annotated[float, Field(ge=0, le=64)]
    electronic: Annotated[int, Field(ge=0, le=4096)]
    tolerance: Annotated[float, Field(ge=0, le=0.1)]
    test: scoring.Conditions

    dataset_kind = ImageSet
    hardware_kind = Bench
    input_kinds = ("object", "camera")
    layers_module = "odnn.layers"
    adjustable = ("test",)

    @model_validator(mode="after")
    def _fits_the_loss(self) -> "Diffractive":
        if self.objective == "mse" and (self.differential or self.electronic):
            raise ValueError("detector pairs and an electronic layer need model.objective=cross_entropy")
        return self

    def check(self, verb: str, run: BenchRun) -> None:
        super().check(verb, run)
        bench = run.hardware
        if bench.size * self.test.samples > MAX_SIDE:
            raise UserError(f"hardware.size times model.test.samples may be at most {MAX_SIDE}.")
        if verb == "train":  # with the fewest classes; the data's own are checked once it is loaded
            self.design(bench, getattr(run.dataset, "size", 28), classes=2)
        if verb == "export" and bench.slm:
            slm.window(bench, bench.slm)
            slm.delays(bench.slm)

    def design(self, bench: Bench, picture: int, classes: int) -> Design:
        optics = bench.wavelength, bench.pitch, bench.distance, bench.size, bench.plates
        return Design(*optics, picture, self.enlarge, self.encoding, classes, self.detector, self.differential)

    def network(self, run: BenchRun) -> Network:
        """The trained network, from the run's results: using it needs no TensorFlow."""
        arrays, readout = run.trained.arrays, run.trained.group("readout")
        if (shape := arrays["plates/phase"].shape[:2]) != (run.hardware.plates, run.hardware.size):
            raise UserError(f"The run has hardware.plates={shape[0]} of hardware.size={shape[1]}; these cannot change.")
        design = self.design(run.hardware, arrays["objects/examples"].shape[-1], len(run.classes))
        return Network(design, arrays["plates/phase"], [readout[str(index)] for index in range(len(readout))])

    def data(self, run: BenchRun) -> Data:
        data = run.dataset.load()
        if (shape := data.train.x.shape[1:])[0] != shape[1]:
            raise UserError(f"model={self.name} takes square pictures, not {shape[1]} x {shape[0]}.")
        return data

    def build(self, run: BenchRun, data: Data) -> Any:
        import keras

        from odnn.layers import Jitter, Optics, Readout

        design = self.design(run.hardware, data.train.x.shape[-1], len(data.classes))
        plane = self.objective == "mse"
        optics = Optics(asdict(design), plane, self.levels, self.misalignment, self.tolerance, name="optics")
        if self.start == "lenses":
            optics.phases.assign(design.lenses())
        say(_method(design))
        say(
            f"Training takes the separable short cut, whose field is off by {optics.error:.2%} a hop."
            if optics.error
            else "Training takes the exact propagator: no short cut is within model.tolerance."
        )
        before = [Jitter(self.jitter)] if self.jitter else []
        after = [] if plane else [Readout(self.differential, self.electronic)]
        return keras.Sequential([keras.Input(data.train.x.shape[1:]), *before, optics, *after])

    def loss(self) -> Any:
        from odnn.layers import labelled_error

        return labelled_error if self.objective == "mse" else super().loss()

    def probabilities(self, model: Any, x: Any) -> np.ndarray:
        """By the training route, to choose among epochs."""
        from rawsense.backend import predict
        from rawsense.scoring import softmax

        return softmax(predict(model, x, model.get_layer("optics").best_batch))

    def describe(self, run: BenchRun, data: Data) -> Results:
        optics = run.model.get_layer("optics")
        phases = optics.phases.numpy().astype(float)
        phases = (quantised(phases, self.levels) if self.levels else phases) % (2 * np.pi)
        weights = [LOG_GAIN] if self.objective == "mse" else run.model.layers[-1].effective()
        readout = [np.asarray(part) for part in weights]
        network = Network(optics.design, phases.astype(np.float32), readout)
        examples = data.train.x[np.unique(data.train.y, return_index=True)[1][:10]]
        exact = network.probabilities(network.stack().powers(data.validation.x)).argmax(axis=1)
        results = Results(
            {"val_accuracy": Share.of(exact == data.validation.y), "shortcut_error": optics.error},
            network.arrays() | {"objects/examples": examples},
        )
        return results | design_rule(network.design, data.train.x[:: -(-len(data.train) // 2000)], examples)

    def evaluate(self, run: BenchRun, test: Split) -> Results:
        network = self.network(run)
        return scoring.score(network, test, self.test, run.options.seed) | scoring.light(network, test.x[:1])

    def classify(self, run: BenchRun, path: Path) -> Results:
        return inputs.classify(run, self.network(run), self.test, path)

    def acquisition(self, run: BenchRun) -> Acquisition:
        return inputs.acquisition(run, self.network(run), self.levels or run.hardware.levels)

    def inspect(self, run: BenchRun) -> Results:
        design, pictures = self.network(run).design, self.data(run).train.x
        results = design_rule(design, pictures[:: -(-len(pictures) // 2000)], run.trained.arrays["objects/examples"])
        if suggested := results.metrics.get("suggested_distance"):
            results.notes.append(
                f"The design rule suggests hardware.distance={suggested:.3g}; it is {design.distance}."
            )
        return results | Results(notes=[_method(design)])

    def export(self, run: BenchRun) -> Results:
        from odnn.export import export

        return export(run, self.network(run), self.levels or run.hardware.levels, self.data(run).test)

    def figures(self, results: Results) -> Figures:
        from odnn.figures import job_figures

        return job_figures(results)


def _method(design: Design) -> str:
    method, reason = choose_method(design.size, design.wavelength, design.pitch, design.distance)
    return f"Light propagates by {method}: {reason}."
