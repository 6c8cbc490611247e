"""Where `acquire` gets its sound."""

from typing import Annotated

from pydantic import Field

from hw.audio import MAX_RATE, MIN_RATE
from lofar.analysis import Seconds
from rawsense.system import Hardware


class SimulatedSonar(Hardware):
    """Plays the data set's test sounds in turn."""

    hold: Seconds | None = None
    realtime: bool = False


class Microphone(Hardware):
    """A hydrophone on a sound card."""

    device: Annotated[int, Field(ge=0)] | str | None = None
    rate: Annotated[float, Field(ge=MIN_RATE, le=MAX_RATE)] | None = None
    channels: Annotated[int, Field(ge=1, le=256)] = 1

    simulated = False
