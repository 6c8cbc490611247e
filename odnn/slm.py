"""Plates as 8-bit bitmaps for a spatial light modulator, through its calibration table."""

from pathlib import Path

import numpy as np
from PIL import Image

from hw.errors import UserError
from hw.tables import number, read_table
from odnn.bench import Bench, Slm
from rawsense.files import atomic


def read_calibration(path: Path) -> np.ndarray:
    """The phase of each of the 256 greys, interpolated; NaN for greys outside the table's range."""
    rows = read_table(path, ["phase"], ["grey", "gray"])
    name = next((name for name in ("grey", "gray") if name in rows[0]), None)
    if name is None:
        raise UserError(f"{path} needs a column named grey beside phase.")
    greys, phases = np.array(sorted((number(row[name], path), number(row["phase"], path)) for row in rows)).T
    if greys[0] < 0 or greys[-1] > 255 or (greys % 1).any() or not np.diff(greys).all():
        raise UserError(f"{path}: greys must be whole numbers from 0 to 255, each listed once.")
    if not 2.5 <= (span := np.ptp(phases)) <= 30:
        raise UserError(f"{path}: the phases span {span:.4g}. Give them in radians, spanning 2.5 to 30.")
    if _turns_back(phases):
        raise UserError(f"{path}: the phase turns back by more than a radian. Unwrap it, and check for stray values.")
    return np.interp(np.arange(256), greys, phases, left=np.nan, right=np.nan)


def _turns_back(phases: np.ndarray) -> bool:
    return all((np.maximum.accumulate(rising) - rising).max() > 1 for rising in (phases, -phases))


def delays(slm: Slm) -> np.ndarray:
    table = read_calibration(slm.calibration_path) if slm.calibration_path else np.arange(256) * 2 * np.pi / 256
    return -table if slm.inverted else table


def window(bench: Bench, slm: Slm) -> tuple[int, slice, slice]:
    """The panel's pixels a neuron, and the rows and columns that a plate fills."""
    scale = round(bench.pitch / slm.pitch)
    if not scale or abs(scale * slm.pitch / bench.pitch - 1) > 1e-3:
        raise UserError(
            f"hardware.pitch={bench.pitch:g} is no whole multiple of hardware.slm.pitch={slm.pitch:g}. "
            "Train at one, or leave the bitmaps out with hardware.slm=null."
        )
    side = scale * bench.size
    left, top = (slm.width - side) // 2 + slm.offset[0], (slm.height - side) // 2 + slm.offset[1]
    if min(left, top) < 0 or left + side > slm.width or top + side > slm.height:
        raise UserError(
            f"A plate of {side} pixels a side, at hardware.slm.offset={slm.offset}, "
            f"does not fit the SLM's {slm.width} x {slm.height}."
        )
    return scale, slice(top, top + side), slice(left, left + side)


def write_bitmaps(folder: Path, phases: np.ndarray, bench: Bench, slm: Slm) -> None:
    """Each neuron gets the grey whose phase is nearest on the circle, so a panel short of a wave still serves."""
    table, (scale, rows, columns) = delays(slm), window(bench, slm)
    for index, plate in enumerate(phases, 1):
        greys = np.array([np.nanargmax(np.cos(line[:, None] - table), axis=1) for line in plate], np.uint8)
        panel = np.zeros((slm.height, slm.width), np.uint8)
        panel[rows, columns] = greys.repeat(scale, 0).repeat(scale, 1)
        with atomic(folder / f"slm_{index}.bmp") as temporary:
            Image.fromarray(panel).save(temporary)


def read_bitmaps(folder: Path, bench: Bench, slm: Slm) -> np.ndarray:
    scale, rows, columns = window(bench, slm)
    greys = []
    for index in range(1, bench.plates + 1):
        with Image.open(folder / f"slm_{index}.bmp") as file:
            greys.append(np.asarray(file)[rows, columns][::scale, ::scale])
    return delays(slm)[np.stack(greys)]
