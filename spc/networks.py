"""The networks. Each is an optical half, then an electronic half named "electronics"."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from spc.head import Head
from spc.layers import Displace, Spread, Standardise


def paper_head(kernels: int, classes: int, *, first_relu: bool, deviation: float) -> keras.Model:
    def start() -> Any:
        return keras.initializers.TruncatedNormal(stddev=deviation)

    steps = [layers.ReLU()] if first_relu else []
    steps += [
        Spread(9, deviation),
        *(layers.Dense(units, "relu", kernel_initializer=start()) for units in (400, 200, 100)),
    ]
    steps.append(layers.Dense(classes, kernel_initializer=start()))
    return keras.Sequential([keras.Input((kernels,)), *steps], name="electronics")


def dense_head(
    readings: int,
    units: Sequence[int],
    classes: int,
    *,
    standardise: bool,
    dropout: float = 0.0,
    name: str = "electronics",
) -> keras.Model:
    steps = [Standardise()] if standardise else []
    steps.append(layers.BatchNormalization(momentum=0.9, epsilon=1e-5))
    for width in units:
        steps += [layers.Dense(width, "silu"), *([layers.Dropout(dropout)] if dropout else [])]
    return keras.Sequential([keras.Input((readings,)), *steps, layers.Dense(classes)], name=name)


def still_network(
    head: keras.Model, size: int, deviation: float, fresh: tuple[float, ...] | None, fixed: np.ndarray | None
) -> keras.Model:
    """Kernels that cover the whole picture are one matrix product. `fresh` holds the arguments of `Displace`."""
    start = keras.initializers.TruncatedNormal(stddev=deviation)
    optics = layers.Dense(head.input_shape[1], use_bias=False, kernel_initializer=start, name="optics")
    steps = [layers.Rescaling(1 / 255), *([Displace(*fresh)] if fresh else []), layers.Flatten(), optics, head]
    network = keras.Sequential([keras.Input((size, size)), *steps])
    if fixed is not None:
        optics.set_weights([fixed.reshape(len(fixed), -1).T])
        optics.trainable = False
    return network


def motion_head(pictures: int, units: Sequence[int], pass_units: Sequence[int], classes: int) -> keras.Model:
    """Readings (4, pictures) to logits (2, classes): from the single window, and from the three of a pass."""
    readings = keras.Input((4, pictures))
    window, three = (layers.Flatten()(layers.Cropping1D(cut)(readings)) for cut in ((0, 3), (1, 0)))
    logits = [
        dense_head(pictures, units, classes, standardise=True, name="window")(window),
        dense_head(3 * pictures, pass_units, classes, standardise=True, name="pass")(three),
    ]
    return keras.Model(readings, layers.Reshape((2, classes))(layers.Concatenate()(logits)), name="electronics")


def motion_loss(labels: Any, logits: Any) -> Any:
    both = ops.repeat(ops.reshape(labels, (-1, 1)), 2, axis=1)
    return ops.mean(ops.sparse_categorical_crossentropy(both, logits, from_logits=True), axis=1)


def electronics(model: keras.Model) -> keras.Model:
    """A fine-tuned run's model is its electronic half alone."""
    return model if model.name == "electronics" else model.get_layer("electronics")


def to_head(model: keras.Sequential) -> Head:
    """The same function as plain arrays, with batch normalisation folded into the next layer."""
    steps: list[tuple[str, np.ndarray, np.ndarray]] = []
    gain, offset, empty = np.ones(1), np.zeros(1), np.zeros(0, np.float32)
    for layer in model.layers:
        weights = layer.get_weights()
        if isinstance(layer, Standardise | layers.ReLU):
            steps.append(("standardise" if isinstance(layer, Standardise) else "relu", empty, empty))
        elif isinstance(layer, layers.BatchNormalization):
            gamma, beta, mean, variance = weights
            gain = gamma / np.sqrt(variance + layer.epsilon)
            offset = beta - mean * gain
        elif isinstance(layer, Spread):
            steps.append(("relu", weights[0], np.tile(weights[1], layer.side**2)))
        elif isinstance(layer, layers.Dense):
            kernel, bias = gain[:, None] * weights[0], weights[1] + (offset[:, None] * weights[0]).sum(axis=0)
            steps.append((layer.activation.__name__, kernel.astype(np.float32), bias.astype(np.float32)))
            gain, offset = np.ones(1), np.zeros(1)
    return Head(steps)
