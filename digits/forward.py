"""The compact network without TensorFlow, whose import alone takes longer than reading 20 s of video."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rawsense.scoring import softmax

BATCH = 128


def standardise(crops: Any, ops: Any = np) -> Any:
    """Float RGB crops as four planes, free of brightness and contrast. `ops` is NumPy or `keras.ops`.

    The strongest channel shows a dim LED of any colour, and the weakest an overexposed one in its own glow.
    """
    red, green, blue = (crops[..., channel] for channel in range(3))
    high, low = ops.maximum(ops.maximum(red, green), blue), ops.minimum(ops.minimum(red, green), blue)
    planes = ops.stack([high, low, (red - green) / 2, (green - blue) / 2], axis=1)
    planes = planes - ops.mean(planes, axis=(2, 3), keepdims=True)
    spread = ops.sqrt(2 * ops.mean(planes * planes, axis=(1, 2, 3), keepdims=True) + 1)
    return ops.transpose(planes / spread, (0, 2, 3, 1))


def convolve(x: np.ndarray, kernel: np.ndarray, stride: int) -> np.ndarray:
    """Keras's convolution with `padding="same"`, for square inputs whose side `stride` divides."""
    size, (count, side, _, channels) = len(kernel), x.shape
    padded = np.zeros((count, side + size - stride, side + size - stride, channels), np.float32)
    start = (size - stride) // 2
    padded[:, start : start + side, start : start + side] = x
    image, row, pixel, value = padded.strides
    shape = (count, side // stride, side // stride, size, size * channels)
    windows = np.ndarray(shape, np.float32, padded, strides=(image, stride * row, stride * pixel, row, value))
    columns = windows.reshape(-1, size * size * channels)
    return (columns @ kernel.reshape(size * size * channels, -1)).reshape(count, side // stride, side // stride, -1)


class Forward:
    """Runs the weights that `digits.networks.folded` gives: convolutions, then dense layers, with ReLU between."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.steps = [(weights[f"kernel_{i}"], weights[f"bias_{i}"], int(s)) for i, s in enumerate(weights["strides"])]

    def logits(self, crops: np.ndarray) -> np.ndarray:
        x = standardise(crops.astype(np.float32))
        for index, (kernel, bias, stride) in enumerate(self.steps):
            if index:
                np.maximum(x, 0, out=x)
            x = convolve(x, kernel, stride) if kernel.ndim == 4 else x.reshape(len(x), -1) @ kernel
            x += bias
        return x

    def __call__(self, crops: np.ndarray) -> np.ndarray:
        """Class probabilities for uint8 crops."""
        return softmax(np.concatenate([self.logits(crops[i : i + BATCH]) for i in range(0, len(crops), BATCH)]))
