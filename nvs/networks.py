"""The networks, assembled from layers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import keras
from keras import layers

from nvs.layers.base import Graph, NodeNorm, Tensor
from nvs.layers.conv import CONVOLUTIONS
from nvs.layers.graph import ClusterPool, RadiusGraph, Stretch
from nvs.layers.inputs import Move, PickView, Retime
from nvs.layers.lattice import LatticeConv, LatticeNodes, LatticePool
from nvs.windows import Frame

if TYPE_CHECKING:
    from nvs.models import Compact, CountImages, GraphNet, Layout

# Each network from keras.applications, with the shortest side that it takes.
APPLICATIONS = {"vgg19": ("VGG19", 32), "inception": ("InceptionV3", 75), "resnet50": ("ResNet50", 32)}


def _inputs(shape: tuple[int, ...], dtype: str = "int16") -> dict[str, Tensor]:
    return {"events": keras.Input((None, *shape), dtype=dtype, name="events"), "size": keras.Input((2,), name="size")}


def _mirror(symmetries: Sequence[str]) -> list[bool]:
    return [axis in symmetries for axis in "xy"]


def reaches(cells: Sequence[Sequence[float]], longest: float) -> list[int]:
    """How many cells an edge can span after each pooling, if none is longer than `longest` pixels at first."""
    found: list[int] = []
    for level, cell in enumerate(cells):
        if not level:
            spans = [longest / side for side in cell]
        else:  # where cells do not nest, a node can lie anywhere in its own
            ratios = [side / before for side, before in zip(cell, cells[level - 1], strict=True)]
            spans = [(found[-1] + (abs(ratio - round(ratio)) > 1e-6)) / ratio for ratio in ratios]
        found.append(max(1, math.ceil(max(spans) - 1e-6)))
    return found


def _stage(system: GraphNet, x: Tensor, graph: Graph, width: int, residual: bool) -> Tensor:
    def convolved(x: Tensor, size: int) -> Tensor:
        return NodeNorm()(CONVOLUTIONS[system.conv](width, size)(x, graph), graph["alive"])

    main = layers.Activation(system.activation)(convolved(x, system.kernel))
    if not residual:
        return main
    return layers.Activation(system.activation)(layers.Add()([convolved(main, system.kernel), convolved(x, 1)]))


def graph_network(
    system: GraphNet, frame: Frame, layout: Layout, symmetries: Sequence[str], classes: int
) -> keras.Model:
    inputs = _inputs((layout.nodes, 4))
    events = PickView()(inputs["events"])
    at = Move(_mirror(symmetries), [system.scale, 1.0], system.degrees)(events, inputs["size"])
    longest = system.radius / math.sqrt(system.alpha)
    if frame.cropped:  # no further than leaves every edge between cells that touch
        most = max(1.0, min(layout.cells[0]) / longest)
        at, longest = Stretch(frame.sensor, most)(at, inputs["size"]), longest * most
    span = system.window / system.time_unit
    x, graph = RadiusGraph(system.radius, system.alpha, system.beta, span, system.neighbours, name="graph")(events, at)
    stages = zip(layout.widths, layout.cells, reaches(layout.cells, longest), strict=True)
    for level, (width, cell, reach) in enumerate(stages):
        x = _stage(system, x, graph, width, system.residual and level > 0)
        x, graph = ClusterPool(frame.sensor, cell, reach)(x, graph)
    x = layers.Dense(layout.dense, system.activation)(layers.Flatten()(x))
    return keras.Model(inputs, layers.Dense(classes)(layers.Dropout(system.dropout)(x)))


def compact_network(system: Compact, symmetries: Sequence[str], classes: int) -> keras.Model:
    inputs = _inputs((system.events, 4))
    events = PickView()(inputs["events"])
    move = Move(_mirror(symmetries), [1 - system.zoom, 1 + system.zoom], system.degrees, system.shift)
    t, p = Retime(system.keep, "time" in symmetries, "contrast" in symmetries)(events)
    x, alive = LatticeNodes(system.side, name="graph")(move(events, inputs["size"]), t, p, inputs["size"])
    for widths in system.widths:
        for width in widths:
            x = layers.ReLU()(NodeNorm()(LatticeConv(width)(x), alive))
        x, alive = LatticePool()(x, alive)
    return keras.Model(inputs, layers.Dense(classes)(layers.Dropout(system.dropout)(layers.Flatten()(x))))


def image_network(system: CountImages, frame: Frame, symmetries: Sequence[str], classes: int) -> keras.Model:
    name, shortest = APPLICATIONS[system.application]
    inputs = _inputs((frame.sensor[1], frame.sensor[0], 2), "uint8")
    x = PickView()(inputs["events"])
    if (factor := shortest / min(frame.sensor)) > 1:
        x = layers.Resizing(*(math.ceil(side * factor) for side in frame.sensor[::-1]))(x)
    x = layers.RandomZoom((-system.zoom, 0.0), fill_mode="constant")(x)
    x = layers.RandomTranslation(system.shift, system.shift, fill_mode="constant")(x)
    for mode, mirrored in zip(("horizontal", "vertical"), _mirror(symmetries), strict=True):
        x = layers.RandomFlip(mode)(x) if mirrored else x
    x = layers.BatchNormalization()(x)
    options = {"weights": None, "classes": classes, "classifier_activation": None}
    # Only a network without its top may take any size, so the tops are added here as published.
    body = getattr(keras.applications, name)(include_top=False, input_shape=x.shape[1:], **options)
    x = body(x)
    if system.application == "vgg19":
        x = layers.Dense(4096, "relu")(layers.Dense(4096, "relu")(layers.Flatten()(x)))
    else:
        x = layers.GlobalAveragePooling2D()(x)
    model = keras.Model(inputs, layers.Dense(classes)(x))
    for layer in (*model.layers, *body.layers):
        if isinstance(layer, layers.BatchNormalization):  # Keras's 0.99 lags far behind in a short training
            layer.momentum = 0.9
    return model
