"""The one interface that simulators, real devices and recorded files share."""

import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Block:
    """A stretch of signal. The first axis of `samples` is time: samples, frames or events."""

    samples: np.ndarray
    end: float  # seconds of signal from the start of the stream to the end of this block
    gap: bool = False  # signal was lost just before this block


@dataclass
class Source:
    """A stream of blocks.

    `blocks` is a generator function. It opens the device, and releases it in a `finally`, so closing the
    generator always frees the hardware. It may update `attrs` with what the device reports until its first block.
    """

    blocks: Callable[[], Generator[Block, None, None]]
    attrs: dict[str, Any] = field(default_factory=dict)  # stored with the recording: rate, scale, channels
    live: bool = False  # the signal does not wait, so it is read on a thread of its own
    bytes_per_second: float = 0.0  # for the check of free disk space


def paced(blocks: Iterable[Block]) -> Generator[Block, None, None]:
    """Hold each simulated block back until a real device would have finished sampling it."""
    started = time.perf_counter()
    for block in blocks:
        time.sleep(max(0.0, started + block.end - time.perf_counter()))
        yield block
