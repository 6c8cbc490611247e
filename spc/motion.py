"""`spc/motion`: binary pictures learned through a model of the moving rig."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from rawsense.data.base import Data, Split
from rawsense.results import Results, Share
from rawsense.scoring import softmax
from rawsense.settings import Fraction, NonNegative
from spc.calibration import fit_weights
from spc.decoder import Rules
from spc.design import Design, expected_signal
from spc.patterns import Family, fixed_patterns
from spc.rig import MEAN_DIGIT
from spc.system import SinglePixel, SpcRun, Units

if TYPE_CHECKING:
    import keras

CALIBRATION_SPEEDS = (0.15, 0.3, 0.55, 0.8, 1.0)  # shares of `max_speed`
CALIBRATION_OBJECTS = 1000  # at each


class Motion(SinglePixel):
    pictures: Annotated[int, Field(ge=4, le=256)] = 30
    resolution: Annotated[int, Field(ge=2, le=64)] = 28
    patterns: Family = "learned"
    max_speed: NonNegative = 20.0
    scale_spread: Fraction = 0.05
    offset_spread: Fraction = 0.035
    distortion: Annotated[float, Field(ge=0, le=5)] = 1.0
    units: Units = [512, 512, 256]
    pass_units: Units = [512, 256, 256]
    joint: bool = True

    adjustable = (*SinglePixel.adjustable, "joint")

    def rules(self, *, evidence: bool = False) -> Rules:
        return Rules(None, self.memory, self.patience, self.unsure, self.joint or evidence, evidence)

    def build(self, run: SpcRun, data: Data) -> keras.Model:
        import keras

        from spc.geometry import resample
        from spc.motion_layer import MovingReadings
        from spc.networks import motion_head

        rig, size = run.hardware, data.train.x.shape[1]
        digit = MEAN_DIGIT * size**2
        optics = MovingReadings(
            self.pictures,
            self.resolution,
            radius=rig.bend and rig.bend * size,
            magnification=rig.object_size / rig.field,
            max_speed=self.max_speed * rig.picture_time / rig.field * size,
            noise=rig.noise * digit,
            stray=rig.stray * digit,
            scale_spread=self.scale_spread,
            offset_spread=self.offset_spread * size,
            distortion=self.distortion,
            name="optics",
        )
        head = motion_head(self.pictures, self.units, self.pass_units, len(data.classes))
        model = keras.Sequential([keras.Input((size, size)), keras.layers.Rescaling(1 / 255), optics, head])
        if self.patterns != "learned":
            cover = resample(size, self.resolution)
            examples = cover @ data.train.x[:10_000] @ cover.T
            fixed = fixed_patterns(self.patterns, self.pictures, examples, run.options.seed)
            optics.latent.assign(fixed.reshape(self.pictures, -1))
            optics.trainable = False
        return model

    def loss(self) -> Any:
        from spc.networks import motion_loss

        return motion_loss

    def probabilities(self, model: keras.Model, x: Any) -> np.ndarray:
        """From single windows in the training model. It picks the checkpoint, and is never reported as a result."""
        from rawsense.backend import predict

        return softmax(predict(model, x)[:, 0])

    def describe(self, run: SpcRun, data: Data) -> Results:
        from spc.networks import electronics, to_head

        window, whole = (to_head(electronics(run.model).get_layer(name)) for name in ("window", "pass"))
        if run.options.run:
            x = data.validation.x
            weights = fit_weights(np.stack([window(x[:, 0]), whole(x[:, 1:].reshape(len(x), -1))]), data.validation.y)
            return Results(
                arrays=replace(self.design(run), window=window, whole_pass=whole, weights=weights).to_arrays()
            )
        latent = run.model.get_layer("optics").latent.numpy()
        pictures = (latent > 0).astype(np.float32).reshape(-1, self.resolution, self.resolution)
        signature, brightness = expected_signal(pictures, data.train.x)
        design = Design(
            pictures, np.zeros(0), window, whole, signature, brightness, data.train.x.shape[1], np.ones(2) / 2
        )
        return Results(arrays=replace(design, weights=self._calibrated(run, design, data.validation)).to_arrays())

    def _calibrated(self, run: SpcRun, design: Design, objects: Split) -> np.ndarray:
        """Fit the heads' weights on validation objects, sent through the simulator at several speeds."""
        from spc.streams import simulate

        evidence, labels = [], []
        shuffled = np.random.default_rng(0).permutation(len(objects))
        for index, share in enumerate(CALIBRATION_SPEEDS):
            rig = run.hardware.twin().model_copy(update={"speed": share * self.max_speed})
            chosen = objects[np.roll(shuffled, -index * CALIBRATION_OBJECTS)[:CALIBRATION_OBJECTS]]
            decisions, truth, _ = simulate(design, self.rules(evidence=True), rig, chosen, run.classes)
            if "time" in decisions:
                found = truth.match(decisions["time"])
                evidence.append(
                    np.stack([decisions[f"{name}_evidence"][found[found >= 0]] for name in ("window", "pass")])
                )
                labels.append(truth.labels[found >= 0])
        return fit_weights(np.concatenate(evidence, axis=1), np.concatenate(labels)) if labels else design.weights

    def evaluate(self, run: SpcRun, test: Split) -> Results:
        """Each test object passes once through the simulator, at `hardware.speed`."""
        from spc.streams import simulate

        if run.options.input:  # fine-tuning holds out the end of its recording
            return super().evaluate(run, test)
        _, truth, results = simulate(self.design(run), self.rules(), run.hardware.twin(), test, run.classes)
        found = results.group("predictions")
        order = np.argsort(np.asarray(truth.examples)[: len(found["label"])], kind="stable")
        arrays = results.arrays | {f"predictions/{name}": values[order] for name, values in found.items()}
        accuracy: dict[str, float | Share] = {"accuracy": results.metrics["object_accuracy"]}
        return Results(accuracy | results.metrics, arrays, results.notes, attrs={"simulated": True})
