"""The networks. Each takes grey LOFAR pictures (time, frequency) and gives logits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import keras
import numpy as np
from keras import layers

from lofar.layers import BOUNDS, FeatureWeighting

if TYPE_CHECKING:
    from lofar.models import Convolutional, Integrating


def _standardised(pictures: np.ndarray) -> tuple[Any, Any]:
    """The input, and it as one channel with the training pictures' mean and deviation taken out."""
    sample = pictures[:: max(1, pictures.size >> 22)]
    mean, deviation = float(sample.mean()), max(float(sample.std()), 1.0)
    grey = keras.Input(pictures.shape[1:], dtype="uint8", name="picture")
    return grey, layers.Reshape((*pictures.shape[1:], 1))(layers.Rescaling(1 / deviation, -mean / deviation)(grey))


def convolutional(settings: Convolutional, pictures: np.ndarray, classes: int) -> keras.Model:
    """224 -> 55 -> 27 -> 13 -> 6 cells a side, then the weighting, a plain sum, or every cell."""
    grey, x = _standardised(pictures)
    sigmoid = settings.activation == "sigmoid"
    for index, (filters, field) in enumerate(zip(settings.filters, settings.fields, strict=True)):
        strides, padding = (1, "same") if index else (settings.stride, "valid")
        x = layers.Conv2D(filters, field, strides, padding, use_bias=False)(x)
        # Max pooling commutes with a rising activation, and leaves it a quarter of the cells.
        x = layers.MaxPooling2D(3, 2)(x)
        # After training this is a gain and a bias for each filter. Without it, sigmoid layers hardly start to learn.
        x = layers.BatchNormalization(momentum=0.9)(x)
        x = layers.Activation(settings.activation)(x)
        if sigmoid and index < len(settings.filters) - 1:
            x = layers.Rescaling(1.0, -0.5)(x)  # so that the padding lies at the middle of the range
    if settings.pooling == "flatten":
        x = layers.Flatten()(x)
    else:
        weighted = settings.pooling == "weighted"
        x = FeatureWeighting(*BOUNDS[settings.activation], settings.levels, settings.root, weighted)(x)
    x = layers.BatchNormalization(momentum=0.9, center=False, scale=False, epsilon=1e-6)(x)
    return keras.Model(grey, layers.Dense(classes, kernel_initializer="zeros")(x))


def integrating(settings: Integrating, pictures: np.ndarray, classes: int) -> keras.Model:
    """The mean spectrum beside line detectors that tolerate drift. Both keep where a line lies."""
    grey, x = _standardised(pictures)
    rows = pictures.shape[1]
    features = layers.Flatten()(layers.AveragePooling2D((rows, 1))(x))
    if settings.filters:
        x = layers.Conv2D(settings.filters, (1, 7), padding="same", activation="relu")(x)
        x = layers.MaxPooling2D((1, settings.tolerance), padding="same")(x)
        x = layers.Flatten()(layers.AveragePooling2D((rows, 1))(x))
        features = layers.Concatenate()([features, layers.Dropout(settings.dropout)(x)])
    sparse = keras.regularizers.L1(settings.sparsity)  # few frequencies hold a line
    return keras.Model(grey, layers.Dense(classes, kernel_initializer="zeros", kernel_regularizer=sparse)(features))


def weight_maps(model: keras.Model, grey: np.ndarray) -> dict[str, np.ndarray]:
    """The spatial and channel weights of one picture; none for a network without them."""
    for layer in model.layers:
        if isinstance(layer, FeatureWeighting) and layer.weighted:
            maps = keras.Model(model.input, layer.input)(grey[None])
            found = {"spatial": layer.spatial(maps), "channel": layer.channel(maps)}
            return {name: keras.ops.convert_to_numpy(values)[0] for name, values in found.items()}
    return {}
