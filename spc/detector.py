"""The simulator's signal chain, sample by sample: mirrors, detector and converter."""

import math

import numba
import numpy as np


@numba.njit(cache=True, nogil=True)
def render(
    out: np.ndarray,
    first: int,
    clock: tuple[float, float, int],
    levels: np.ndarray,
    settling: float,
    follow: float,
    volts: float,
    noise: float,
    counts: tuple[float, int],
    rng: np.random.Generator,
) -> float:
    """Fill `out` (samples, channels) from sample number `first`, and return the detector's last voltage.

    `clock` is the sample at which picture 0 starts, pictures a sample, and the picture that `levels` starts with.
    `levels` (pictures, 2) holds the voltage at each picture's start and end. `settling` is a share of a picture,
    `follow` the share of a step that the detector follows in a sample. `counts` is counts a volt, and the synch level.
    """
    origin, pace, offset = clock
    for row in range(len(out)):
        position = (first + row - origin) * pace
        picture = math.floor(position)
        phase, now = position - picture, picture - offset
        level = levels[now, 0] + (levels[now, 1] - levels[now, 0]) * phase
        if phase < settling:  # the mirrors swing over and ring
            rest = 1 - phase / settling
            swing = rest * rest
            level += (levels[now - 1, 1] - level) * swing * swing * (3 * swing - 2)
        volts += (level - volts) * follow
        out[row, 0] = min(32767.0, max(-32768.0, np.rint((volts + noise * rng.standard_normal()) * counts[0])))
        if out.shape[1] > 1:
            out[row, 1] = counts[1] if phase < 0.5 and picture >= 0 else 0
    return volts
