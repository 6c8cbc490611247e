"""A recorded trace as a source: which channel is the detector, and which the synch line."""

from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from hw.errors import UserError, nearest
from hw.stream import Block, Source
from hw.traces import open_trace
from rawsense.system import Options
from spc.rig import Rig


def _channel(choice: int | str, names: list[str], key: str) -> int:
    folded = [name.casefold() for name in names]
    if isinstance(choice, str) and choice.casefold() in folded:
        return folded.index(choice.casefold())
    if isinstance(choice, int) and 0 <= choice < len(names):
        return choice
    raise UserError(f"{key}={choice} is no channel of this trace (numbers count from 0). {nearest(str(choice), names)}")


def _is_pulses(samples: np.ndarray, period: float) -> bool:
    """Two levels, with a rise about once a picture."""
    low, high = np.percentile(samples, [0.5, 99.5])
    scaled = (samples - low) / ((high - low) or 1)
    rises = np.flatnonzero(np.diff((scaled > 0.5).astype(np.int8)) > 0)
    steady = len(rises) > 2 and np.mean(np.abs(np.diff(rises) / np.median(np.diff(rises)) - 1) < 0.2) > 0.8
    return bool(steady and np.mean(np.abs(scaled - 0.5) > 0.3) > 0.75 and np.median(np.diff(rises)) < 4 * period)


def choose_channels(head: np.ndarray, names: list[str], options: Options, period: float) -> list[int]:
    """The detector's channel, then the synch line's if there is one. `head` (samples, channels) starts the trace."""
    free = list(range(len(names)))
    signal = [] if options.input_channel is None else [_channel(options.input_channel, names, "input_channel")]
    if options.input_synch is not None:
        wanted = str(options.input_synch).lower() != "none"
        synch = [_channel(options.input_synch, names, "input_synch")] if wanted else []
    elif names == ["detector", "synch"]:
        synch = [1]
    else:
        synch = [index for index in free if len(free) > 1 and [index] != signal and _is_pulses(head[:, index], period)]
    if len(synch) > 1 or (synch and synch == signal):
        raise UserError(f"Set input_synch= to the synch line's channel, or to none. The trace has: {', '.join(names)}.")
    signal = signal or ([0] if names[0] == "detector" else [index for index in free if [index] != synch])
    if len(signal) != 1:
        raise UserError(f"Set input_channel= to the detector's channel. The trace has: {', '.join(names)}.")
    return signal + synch


def file_source(path: Path, options: Options, rig: Rig) -> Source:
    with ExitStack() as opening:
        trace = opening.enter_context(open_trace(path, options.input_rate))
        rate = trace.require_rate()
        period = rig.picture_time * rate
        head = trace.read(0, int(min(500 * period, 2e6)) + 100)
        channels = choose_channels(head, trace.channels, options, period)
        attrs = trace.attrs | {"rate": rate, "scale": trace.scale, "channels": ["detector", "synch"][: len(channels)]}
        still_open = opening.pop_all()
    if len(channels) == 1:
        attrs.pop("first_picture", None)  # counted from the first pulse, which is not there
    elif not trace.attrs:
        attrs["synch_level"] = float(np.percentile(head[:, channels[1]], [0.5, 99.5]).mean())

    def blocks() -> Generator[Block, None, None]:
        with still_open:
            for block in trace.blocks():
                whole = channels == list(range(block.samples.shape[1]))
                yield block if whole else Block(block.samples[:, channels], block.end, block.gap)

    return Source(blocks, attrs)
