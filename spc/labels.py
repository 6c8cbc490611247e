"""What passed a real rig: from the disk's known order with one object masked, or from a CSV."""

import math
from pathlib import Path

import numpy as np

from hw.errors import UserError
from hw.tables import number, read_table
from rawsense.data.base import Split
from rawsense.scoring import class_number
from spc.geometry import CENTRED
from spc.rig import Rig
from spc.scoring import Truth

LONG_GAP = 1.45  # times the usual gap: a masked slot leaves at least 1.6, and jitter at most 1.2


def disk_order(rig: Rig, classes: list[str]) -> np.ndarray:
    """The class in each slot, in the order of passing; -1 for the masked one."""
    numbers = [
        -1 if str(name) == str(rig.masked) else class_number(name, classes, "hardware.order") for name in rig.order
    ]
    return np.array(numbers, int)


def first_of_each(objects: Split, order: np.ndarray) -> np.ndarray:
    """The examples that a disk with a fixed order carries, which `export` also draws."""
    rows = np.full(len(order), -1)
    for label in set(order[order >= 0]):
        if label not in objects.y:
            raise UserError("hardware.order names a class that the test set lacks.")
        rows[order == label] = np.resize(np.flatnonzero(objects.y == label), np.sum(order == label))
    return rows


def _truth(times: np.ndarray, labels: np.ndarray, rig: Rig, speed: float | None) -> Truth:
    """Where the speed is not measured, the usual gap and the profile's spacing give the time scale."""
    gap = float(np.median(np.diff(times))) if len(times) > 1 else rig.spacing / (rig.speed or 1)
    pace = speed or rig.spacing / gap
    reach = min((rig.field + rig.object_size) / 2 / pace, gap / 2)
    return Truth(times, labels, reach, CENTRED * rig.field / pace, speed)


def from_csv(path: Path, rig: Rig, classes: list[str]) -> Truth:
    """Columns `time` (seconds from the start, when the object is mid-field) and `label`."""
    rows = read_table(path, ["time", "label"])
    pairs = sorted((number(row["time"], path), class_number(row["label"], classes, path)) for row in rows)
    times, labels = map(np.array, zip(*pairs, strict=True))
    if (np.diff(times) == 0).any():
        raise UserError(f"{path} has two objects at {times[1:][np.diff(times) == 0][0]:g} s.")
    return _truth(times, labels, rig, None)


def from_order(passes: np.ndarray, rig: Rig, classes: list[str], end: float) -> Truth:
    """Label by the passes' times alone. Whole turns show where each slot lies, so a missed object still counts."""
    order = disk_order(rig, classes)
    if rig.masked is None or len(order) < 4:
        raise UserError("Labelling by hardware.order needs four or more slots and hardware.masked, the one covered.")
    order = np.roll(order, -int(order.argmin()))[1:]
    gaps = np.diff(passes)
    after = np.flatnonzero(gaps > LONG_GAP * np.median(gaps)) + 1 if len(gaps) else np.zeros(0, int)
    whole = after[:-1][np.diff(after) == len(order)]
    if not len(whole):
        raise UserError(
            f"No whole turn of {len(order)} objects between two masked slots was found. "
            "Record longer, check hardware.order, or give labels=FILE.csv."
        )
    starts, periods = passes[whole], passes[whole + len(order)] - passes[whole]
    period = float(np.median(periods))
    places = np.median((passes[whole[:, None] + np.arange(len(order))] - starts[:, None]) / periods[:, None], axis=0)
    # Turns are counted from one whole turn to the next, which follows a motor whose speed wanders.
    turns = np.concatenate([[0], np.cumsum(np.rint(np.diff(starts) / periods[:-1]))])
    before, beyond = math.ceil(starts[0] / period) + 1, math.ceil((end - starts[-1]) / period) + 1
    knots = [-before, *turns, turns[-1] + beyond]
    moments = [starts[0] - before * periods[0], *starts, starts[-1] + beyond * periods[-1]]
    every = np.arange(knots[0], knots[-1])
    times = np.interp((every[:, None] + places).ravel(), knots, moments)
    return _truth(times, np.tile(order, len(every)), rig, 2 * math.pi * rig.radius / period)
