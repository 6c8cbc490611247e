"""The settings of each network."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from lofar.system import Sonar

if TYPE_CHECKING:
    import keras

MAX_CELLS = 4096


class Convolutional(Sonar):
    """The paper's network, and the ones that it is compared with."""

    filters: Annotated[list[Annotated[int, Field(ge=1, le=1024)]], Field(min_length=1, max_length=8)]
    fields: list[Annotated[int, Field(ge=1, le=31)]]
    stride: Annotated[int, Field(ge=1, le=16)]
    activation: Literal["sigmoid", "tanh", "relu"]
    pooling: Literal["weighted", "sum", "flatten"]
    levels: Annotated[int, Field(ge=2, le=64)]
    root: Annotated[float, Field(ge=0.25, le=16)]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if len(self.fields) != len(self.filters):
            raise ValueError("fields and filters each need one value for every convolution")
        sides = (np.array(self.lofar.shape) - self.fields[0]) // self.stride + 1
        for _ in self.filters:
            sides = (sides - 3) // 2 + 1
        if sides.min() < 1 or sides.prod() > MAX_CELLS:
            size = "{} frames x {} frequencies".format(*self.lofar.shape)
            raise ValueError(f"pictures of {size} are too {'small' if sides.min() < 1 else 'large'} for these layers")
        return self

    def network(self, pictures: np.ndarray, classes: int) -> keras.Model:
        from lofar.networks import convolutional

        return convolutional(self, pictures, classes)


class Integrating(Sonar):
    """Ours: power is averaged over time before the logarithm, and no layer forgets a line's frequency."""

    filters: Annotated[int, Field(ge=0, le=256)]
    tolerance: Annotated[int, Field(ge=1, le=256)]
    dropout: Annotated[float, Field(ge=0, lt=1)]
    sparsity: Annotated[float, Field(ge=0, le=1)]

    def network(self, pictures: np.ndarray, classes: int) -> keras.Model:
        from lofar.networks import integrating

        return integrating(self, pictures, classes)
