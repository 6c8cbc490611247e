"""The three families: the paper's graph networks, our compact one, and image networks on event counts."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from nvs.datasets import Sensor, Symmetry
from nvs.system import EventSystem, Seconds
from nvs.windows import Frame, as_rows, count_image, thin
from rawsense.settings import NonNegative, Positive, Settings

if TYPE_CHECKING:
    import keras

Width = Annotated[int, Field(ge=1, le=4096)]
Widths = Annotated[list[Width], Field(min_length=1, max_length=8)]
Cell = Annotated[list[Annotated[float, Field(ge=1)]], Field(min_length=2, max_length=2)]
Dropout = Annotated[float, Field(ge=0, lt=1)]
Jitter = Annotated[float, Field(ge=0, le=0.5)]
Degrees = Annotated[float, Field(ge=0, le=180)]


class Layout(Settings):
    """The sizes of a graph network for one sensor."""

    sensor: Sensor
    nodes: Annotated[int, Field(ge=2, le=8192)]
    box: Width = 8
    cells: list[Cell]
    widths: Widths
    dense: Width

    @model_validator(mode="after")
    def _a_cell_for_each_stage(self) -> Self:
        if len(self.cells) != len(self.widths):
            raise ValueError("cells and widths need one entry for each stage")
        return self


class GraphNet(EventSystem):
    """G-CNN and RG-CNN (Bi et al. 2019), and the same networks with other convolutions."""

    window: Seconds
    box: Width | None
    time_unit: Positive
    radius: Annotated[float, Field(gt=0, le=16)]
    alpha: Annotated[float, Field(ge=0.1)]
    beta: NonNegative
    neighbours: Annotated[int, Field(ge=1, le=256)]
    conv: Literal["spline", "gcn", "cheb", "monet", "gin"]
    kernel: Annotated[int, Field(ge=1, le=9)]
    residual: bool
    activation: Literal["relu", "elu"]
    dropout: Dropout
    scale: Annotated[float, Field(ge=0.5, le=1)]
    degrees: Degrees
    layout: str | None
    layouts: Annotated[dict[str, Layout], Field(min_length=1)]

    @model_validator(mode="after")
    def _known_layout(self) -> Self:
        if self.layout not in (None, *self.layouts):
            raise ValueError(f"layout is one of {', '.join(self.layouts)}")
        return self

    def layout_for(self, frame: Frame) -> Layout:
        """The named layout, or the one whose sensor is nearest in area, with its cells scaled to this sensor."""
        area = math.prod(frame.sensor)
        nearest = min(self.layouts.values(), key=lambda one: abs(math.log(math.prod(one.sensor) / area)))
        layout = self.layouts[self.layout] if self.layout else nearest
        cells = np.maximum(np.array(layout.cells) * frame.sensor / layout.sensor, 1)
        return layout.model_copy(update={"cells": cells.tolist()})

    def view(self, events: np.ndarray, frame: Frame, rng: np.random.Generator) -> np.ndarray:
        from nvs.sampling import sample

        layout = self.layouts[self.layout] if self.layout else self.layout_for(frame)
        nodes = sample(events, self.box or layout.box, layout.nodes, self.time_unit, rng)
        return as_rows(nodes, layout.nodes, self.window)

    def network(self, frame: Frame, symmetries: list[Symmetry], classes: int) -> keras.Model:
        from nvs.networks import graph_network

        return graph_network(self, frame, self.layout_for(frame), symmetries, classes)


class Compact(EventSystem):
    """A small graph network on the occupied cells of a lattice."""

    events: Annotated[int, Field(ge=16, le=1 << 20)]
    side: Annotated[int, Field(ge=2, le=512)]
    widths: Annotated[list[Widths], Field(min_length=1)]
    dropout: Dropout
    zoom: Jitter
    shift: Jitter
    degrees: Degrees
    keep: Annotated[float, Field(gt=0, le=1)]

    @model_validator(mode="after")
    def _halves(self) -> Self:
        if self.side % (step := 2 ** len(self.widths)):
            raise ValueError(f"each of the {len(self.widths)} stages halves side, so it must be a multiple of {step}")
        return self

    def view(self, events: np.ndarray, frame: Frame, rng: np.random.Generator) -> np.ndarray:
        return as_rows(thin(events, self.events), self.events)

    def network(self, frame: Frame, symmetries: list[Symmetry], classes: int) -> keras.Model:
        from nvs.networks import compact_network

        return compact_network(self, symmetries, classes)


class CountImages(EventSystem):
    """An image network from `keras.applications`, on each pixel's counts of ON and OFF events."""

    application: Literal["vgg19", "inception", "resnet50"]
    zoom: Jitter
    shift: Jitter

    def view(self, events: np.ndarray, frame: Frame, rng: np.random.Generator) -> np.ndarray:
        return count_image(events, frame.sensor)

    def network(self, frame: Frame, symmetries: list[Symmetry], classes: int) -> keras.Model:
        from nvs.networks import image_network

        return image_network(self, frame, symmetries, classes)
