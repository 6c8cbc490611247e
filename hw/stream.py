"""The one interface that simulators, real devices and recorded files share."""

import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits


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


def beside_a_reader() -> threadpool_limits:
    """Keep BLAS to one thread: on a block's few rows the others only spin, on the core that reads the next block."""
    return threadpool_limits(1, "blas")


def read_ahead(blocks: Generator[Block, None, None]) -> Generator[Block, None, None]:
    """Make the next block on another core while this one is being used."""
    with closing(blocks), beside_a_reader(), ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = pool.submit(next, blocks, None)
            yield block
