"""The Keras layers of the digit networks."""

from typing import Any

import keras
import numpy as np
from keras import ops

from digits.forward import standardise
from rawsense.warping import sample

register = keras.saving.register_keras_serializable("digits")


@register
class Standardise(keras.layers.Layer):
    """(batch, side, side, 3) from 0 to 255, to the four planes of `digits.forward.standardise`."""

    def call(self, crops: Any) -> Any:
        return standardise(ops.cast(crops, "float32"), ops)


@register
class Repeat(keras.layers.Layer):
    """Grey (batch, side, side) as three equal channels."""

    def call(self, grey: Any) -> Any:
        return ops.stack([ops.cast(grey, "float32")] * 3, axis=-1)


def displacements(side: int, bend: float) -> np.ndarray:
    """Fields of (x, y) shifts in pixels, (fields, 2 * side * side). A random sum of them is one distortion."""
    y, x = np.mgrid[:side, :side] / (side - 1) * 2 - 1
    zero, one = np.zeros_like(x), np.ones_like(x)
    fields = [(0.09 * one, zero), (zero, 0.07 * one), (0.2 * y, -0.2 * x), (0.13 * x, 0.13 * y)]
    fields += [(0.16 * x, zero), (0.22 * y, zero)]  # after shifts, turn and zoom: stretch and slant
    for row in (-0.6, -0.2, 0.2, 0.6):
        for column in (-0.6, -0.2, 0.2, 0.6):
            bump = bend * np.exp(-((x - column) ** 2 + (y - row) ** 2) / 0.18)
            fields += [(bump, zero), (zero, bump)]
    return (side / 2 * np.array(fields)).reshape(len(fields), -1).astype(np.float32)


@register
class Distort(keras.layers.Layer):
    """In training: bends each crop, and changes its stroke weight, tone and polarity.

    A crop with a black rim has room to move and plain strokes. Any other may be cut tight, where a shift
    would take a segment away and so change the digit, and gets a third of the distortion.
    """

    def __init__(self, bend: float = 0.08, seed: int | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.bend, self.seed = bend, seed
        self.generator = keras.random.SeedGenerator(seed)

    def call(self, crops: Any, training: bool = False) -> Any:
        crops = ops.cast(crops, "float32")
        if not training:
            return crops
        side = crops.shape[1]
        fields = displacements(side, self.bend)
        draws = keras.random.uniform((ops.shape(crops)[0], len(fields) + 4), -1, 1, seed=self.generator)
        rim = ops.concatenate([crops[:, 0], crops[:, -1], crops[:, :, 0], crops[:, :, -1]], axis=1)
        plain = ops.cast(ops.mean(rim, axis=(1, 2)) < 1, "float32")[:, None]
        grid = np.mgrid[:side, :side][::-1].reshape(-1).astype(np.float32)
        x, y = ops.split(ops.matmul(draws[:, 4:] * (0.33 + 0.67 * plain), fields) + grid, 2, axis=1)
        moved = sample(crops, x, y) / 255
        weight, hardness, tone, polarity = (draws[:, index, None, None] for index in range(4))
        steep = plain[..., None] * ops.relu(hardness + 0.3)
        moved = ops.clip(moved + 3 * steep * (moved - 0.42 - 0.25 * weight), 0, 1)
        moved = moved + 0.7 * tone * moved * (1 - moved)
        return ops.reshape(255 * ops.where(polarity > 0.7, 1 - moved, moved), (-1, *crops.shape[1:]))

    def compute_output_shape(self, shape: Any) -> Any:
        return shape

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"bend": self.bend, "seed": self.seed}
