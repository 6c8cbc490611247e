"""The trainable network."""

import math
from typing import Any

import keras
import numpy as np
from keras import ops

from odnn.design import DARK, LOG_GAIN, Design, class_scores, encode, quantised, shifted
from odnn.factors import factorise
from odnn.routes import General, Pair, Separable
from rawsense.warping import sample

ELECTRONIC_PACE = 0.02  # phases learn at rates near 0.5, which would wreck a dense layer, so its weights are scaled
register = keras.saving.register_keras_serializable("odnn")


@register
class Jitter(keras.layers.Layer):
    """In training, moves, turns, shears and scales each picture; `pixels` is the most that its centre moves."""

    def __init__(self, pixels: float, **options: Any) -> None:
        super().__init__(**options)
        self.pixels, self.seeds = pixels, keras.random.SeedGenerator()

    def call(self, pictures: Any, training: bool = False) -> Any:
        if not training:
            return pictures
        # One map for each group of pictures turns resampling into a few gathers of whole rows.
        count, side = pictures.shape[:2]
        groups = math.gcd(count, 16)
        draws = keras.random.uniform((2, groups, 3), -self.pixels, self.pixels, seed=self.seeds)
        grid = np.indices((side, side), np.float32).reshape(2, -1)
        terms = np.vstack([(grid - (side - 1) / 2) * 3 / side, np.ones_like(grid[:1])])
        rows, columns = ops.unstack(ops.matmul(draws, terms) + grid[:, None], 2)
        stacked = ops.transpose(ops.reshape(pictures, (groups, -1, side, side)), (0, 2, 3, 1))
        return ops.reshape(ops.swapaxes(sample(stacked, columns, rows), 1, 2), (count, side, side))

    def compute_output_shape(self, shape: Any) -> Any:
        return shape


@register
class Optics(keras.layers.Layer):
    """From pictures to detector powers.

    With `plane` it gives, for each detector, minus the squared error over all pixels from a plane that is lit on
    that detector alone. Both planes are scaled to one power, and the brightest detector has the least error.
    `levels` quantises the phases, with a straight-through gradient. In training, each step moves every plate
    by up to `misalignment` neurons. `tolerance` bounds the short cuts of `odnn.factors`; 0 forbids them.
    """

    def __init__(
        self,
        design: dict[str, Any],
        plane: bool = False,
        levels: int | None = None,
        misalignment: float = 0.0,
        tolerance: float = 0.02,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.design, self.plane, self.levels, self.misalignment = Design(**design), plane, levels, misalignment
        found = factorise(self.design, tolerance) if tolerance else None
        self.route = Separable(self.design, found[0], tolerance) if found else General(self.design)
        self.error = found[1] if found else 0.0
        self.best_batch = 8192 if found and not plane else 32  # for prediction
        self.seeds = keras.random.SeedGenerator()
        shape = (self.design.plates, self.design.size, self.design.size)
        self.phases = self.add_weight(shape, keras.initializers.RandomUniform(0, 2 * np.pi), name="phases")

    def _plates(self, training: bool) -> Pair:
        phases = ops.convert_to_tensor(self.phases)
        real, imaginary = ops.cos(phases), ops.sin(phases)
        if self.levels:  # on the transmission: at a phase of 0 or pi itself, no gradient points to the other level
            etched = quantised(phases, self.levels, ops)
            real += ops.stop_gradient(ops.cos(etched) - real)
            imaginary += ops.stop_gradient(ops.sin(etched) - imaginary)
        if not (training and self.misalignment):
            return real, imaginary
        shifts = keras.random.uniform((self.design.plates, 2), -self.misalignment, self.misalignment, seed=self.seeds)
        return shifted(real, shifts, ops), shifted(imaginary, shifts, ops)

    def call(self, pictures: Any, training: bool = False) -> Any:
        objects, plates = encode(pictures, self.design.encoding, ops), self._plates(training)
        # Whichever are fewer travel: the batch's objects forwards, or the detectors' modes backwards.
        if not self.plane and isinstance(self.route, Separable) and (pictures.shape[0] or np.inf) >= self.route.modes:
            return self.route.powers(objects, plates)
        intensity = self.route.plane(objects, plates)
        powers = ops.tensordot(intensity, self.design.regions(), ((1, 2), (1, 2)))
        if not self.plane:
            return powers
        # sum (S - G)^2 = sum S^2 - 2 sum S G + sum G^2, in units of the last, where G is 1 / area on the detector
        total = ops.sum(intensity, axis=(1, 2))[:, None] + DARK
        squares = ops.sum(ops.square(intensity / total[..., None]), axis=(1, 2))[:, None]
        return 2 * powers / total - squares * self.design.detector**2 - 1

    def compute_output_shape(self, shape: Any) -> Any:
        return shape[0], len(self.design.corners())


@register
class Readout(keras.layers.Layer):
    """From detector powers to logits; see `class_scores`. `electronic` is the width of a hidden layer, or 0."""

    def __init__(self, differential: bool, electronic: int = 0, **options: Any) -> None:
        super().__init__(**options)
        self.differential, self.electronic = differential, electronic

    def build(self, shape: Any) -> None:
        self.add_weight((), keras.initializers.Constant(LOG_GAIN), name="log_gain")
        if self.electronic:
            spread = keras.initializers.VarianceScaling(ELECTRONIC_PACE**-2)
            self.add_weight((shape[-1], self.electronic), spread, name="first")
            self.add_weight((self.electronic,), "zeros", name="bias")
            self.add_weight((self.electronic, shape[-1] // (1 + self.differential)), "zeros", name="second")

    def effective(self) -> list[Any]:
        """The weights as `class_scores` takes them."""
        gain, *dense = map(ops.convert_to_tensor, self.weights)
        return [gain, *(part * ELECTRONIC_PACE for part in dense)]

    def call(self, powers: Any) -> Any:
        return class_scores(powers, self.differential, self.effective(), ops)


def labelled_error(labels: Any, output: Any) -> Any:
    """The paper's loss, from the output of `Optics` with `plane`."""
    return -ops.take_along_axis(output, ops.cast(ops.reshape(labels, (-1, 1)), "int32"), axis=1)[:, 0]
