"""The networks: ours, the paper's, and the two that it compares with. Each gives logits of the twenty classes."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from digits.classes import CLASSES, NO_DIGIT, SIDE
from digits.layers import Distort, Repeat, Standardise


def compact(widths: Sequence[int], hidden: int, dropout: float, bend: float) -> keras.Model:
    """Three stages that each halve the side. All but the first, where it would cost most, add a plain convolution."""
    first, *others = widths
    shapes = [(first, 4, 2), *((width, 3, stride) for width in others for stride in (2, 1))]
    steps = [keras.Input((SIDE, SIDE, 3)), Distort(bend), Standardise()]
    for width, size, stride in shapes:
        steps += [layers.Conv2D(width, size, stride, "same", use_bias=False), layers.BatchNormalization(momentum=0.9)]
        steps.append(layers.ReLU())
    steps += [layers.Flatten(), layers.Dense(hidden, use_bias=False), layers.BatchNormalization(momentum=0.9)]
    return keras.Sequential([*steps, layers.ReLU(), layers.Dropout(dropout), layers.Dense(len(CLASSES))])


def unsure_loss(labels: Any, logits: Any) -> Any:
    """Cross-entropy, in which a crop without a digit asks for the same probability in every class."""
    labels = ops.reshape(ops.cast(labels, "int32"), (-1, 1))
    wanted = ops.where(labels == NO_DIGIT, 1 / len(CLASSES), ops.cast(labels == np.arange(len(CLASSES)), "float32"))
    return -ops.sum(wanted * ops.log_softmax(logits), axis=-1)


def folded(model: keras.Model) -> dict[str, np.ndarray]:
    """The weights of `compact` for `digits.forward.Forward`, each normalisation folded into the layer before it."""
    kernels, biases, strides = [], [], []
    for layer in model.layers:
        if isinstance(layer, layers.Conv2D | layers.Dense):
            kernel, *bias = layer.get_weights()
            kernels.append(kernel)
            biases.append(bias[0] if bias else np.zeros(kernel.shape[-1], np.float32))
            strides.append(getattr(layer, "strides", [1])[0])
        elif isinstance(layer, layers.BatchNormalization):
            gamma, beta, mean, variance = layer.get_weights()
            gain = gamma / np.sqrt(variance + layer.epsilon)
            kernels[-1], biases[-1] = kernels[-1] * gain, (biases[-1] - mean) * gain + beta
    named = {f"kernel_{i}": kernel for i, kernel in enumerate(kernels)} | {f"bias_{i}": b for i, b in enumerate(biases)}
    return named | {"strides": np.array(strides)}


def _paper() -> list[layers.Layer]:
    steps = [Repeat()]
    for width, pooled in ((20, True), (25, True), (50, False), (200, True)):
        steps += [layers.Conv2D(width, 5, activation="relu"), *([layers.MaxPooling2D()] if pooled else [])]
    return [*steps, layers.Flatten(), layers.Dense(500, "relu"), layers.Dropout(0.5)]


def _lenet() -> list[layers.Layer]:
    """Caffe's LeNet, whose convolutions have no activation."""
    steps = [layers.Conv2D(20, 5), layers.MaxPooling2D(), layers.Conv2D(50, 5), layers.MaxPooling2D()]
    return [Repeat(), *steps, layers.Flatten(), layers.Dense(500, "relu")]


def _alexnet() -> list[layers.Layer]:
    """AlexNet in one tower, without its local response normalisation."""
    relu = {"activation": "relu", "kernel_initializer": "he_normal"}
    steps = [Repeat(), layers.Conv2D(96, 11, 4, **relu), layers.MaxPooling2D(3, 2)]
    steps += [layers.Conv2D(256, 5, padding="same", **relu), layers.MaxPooling2D(3, 2)]
    steps += [layers.Conv2D(width, 3, padding="same", **relu) for width in (384, 384, 256)]
    steps += [layers.MaxPooling2D(3, 2), layers.Flatten()]
    return [*steps, layers.Dense(4096, "relu"), layers.Dropout(0.5), layers.Dense(4096, "relu"), layers.Dropout(0.5)]


def published(name: str, given: int, side: int, mean: float) -> keras.Model:
    """The network `name` for grey pictures of side `given`, which it enlarges to `side` after taking `mean` off."""
    repeat, *body = {"paper": _paper, "lenet": _lenet, "alexnet": _alexnet}[name]()
    front = [keras.Input((given, given)), repeat, layers.Rescaling(1 / 256, -mean / 256), layers.Resizing(side, side)]
    return keras.Sequential([*front, *body, layers.Dense(len(CLASSES))])


def insides(model: keras.Model, example: np.ndarray, shown: int = 20) -> dict[str, np.ndarray]:
    """For each convolution, its first feature maps of `example`, and its first kernels on the first input plane."""
    arrays: dict[str, np.ndarray] = {}
    x = ops.cast(example[None], "float32")
    for layer in model.layers:
        x = layer(x)
        if isinstance(layer, layers.Conv2D):
            number = len(arrays) // 2 + 1
            arrays[f"features/{number}"] = np.moveaxis(ops.convert_to_numpy(x)[0, ..., :shown], -1, 0)
            arrays[f"kernels/{number}"] = np.moveaxis(layer.get_weights()[0][:, :, 0, :shown], -1, 0)
    return arrays
