"""How a board is read, and where its pictures come from."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field

from rawsense.settings import Fraction, NonNegative, Positive, Settings
from rawsense.system import Hardware

if TYPE_CHECKING:
    import numpy as np

Classifier = Callable[["np.ndarray"], "np.ndarray"]  # from crops to the probabilities of the twenty classes
Pixels = Annotated[int, Field(ge=120, le=4096)]


class Reader(Settings):
    """`model.reader`: these may change after training."""

    unique: bool = True
    min_confidence: Fraction = 0.6
    votes: Annotated[int, Field(ge=1, le=100)] = 3
    annotate: bool = False


class BoardSim(Hardware):
    """A rendered board in front of a hand-held camera."""

    width: Pixels = 1280
    height: Pixels = 720
    rate: Annotated[float, Field(ge=1, le=1000)] = 30.0
    period: Positive = 1.5
    blank: NonNegative = 0.15
    size: Annotated[float, Field(ge=0.05, le=0.7)] = 0.3
    tilt: Annotated[float, Field(ge=0, le=1)] = 0.4
    shake: Annotated[float, Field(ge=0, le=0.1)] = 0.02
    brightness: Annotated[float, Field(gt=0, le=4)] = 0.6
    noise: Annotated[float, Field(ge=0, le=0.2)] = 0.01
    covered: Fraction = 0.0
    realtime: bool = False


class Camera(Hardware):
    """A camera that OpenCV can open. What is left at null stays as the camera has it."""

    simulated: ClassVar[bool] = False
    index: Annotated[int, Field(ge=0, le=99)] = 0
    width: Pixels | None = None
    height: Pixels | None = None
    rate: Positive | None = None
