"""Files for a workshop: height maps, and GDSII etch masks with their table of depths. Each can be read back."""

from pathlib import Path
from typing import Any

import gdstk
import numpy as np
from PIL import Image

from hw.tables import read_table
from odnn.bench import Bench, etch_masks, etched_phases
from rawsense.files import atomic, write_csv

MASKS, DEPTHS = "masks.gds", "etch_depths.csv"
PATTERN, MARK = 0, 1  # GDSII data types
SURROUND = 100  # the layer of the opaque frame


def write_heights(folder: Path, phases: np.ndarray, bench: Bench) -> None:
    """A float32 TIFF for each plate, in metres, a pixel a neuron."""
    for number, plate in enumerate(phases, 1):
        with atomic(folder / f"height_{number}.tiff") as temporary:
            Image.fromarray((plate / (2 * np.pi) % 1 * bench.wave_depth).astype(np.float32)).save(temporary)


def read_heights(folder: Path, bench: Bench) -> np.ndarray:
    heights = []
    for number in range(1, bench.plates + 1):
        with Image.open(folder / f"height_{number}.tiff") as file:
            heights.append(np.asarray(file))
    return 2 * np.pi * np.stack(heights) / bench.wave_depth


def _openings(mask: np.ndarray, pitch: float, layer: int) -> list[Any]:
    """A rectangle for each run of open neurons. The origin is the plate's centre, and y points up."""
    edges, half = np.diff(np.pad(mask.astype(int), ((0, 0), (1, 1)))), len(mask) / 2
    return [
        gdstk.rectangle(
            ((first - half) * pitch, (half - row - 1) * pitch), ((last - half) * pitch, (half - row) * pitch), layer
        )
        for (row, first), (_, last) in zip(np.argwhere(edges > 0), np.argwhere(edges < 0), strict=True)
    ]


def _marks(plate: int, etches: int, half: float, pitch: float) -> list[Any]:
    """The first etch leaves crosses on both sides of the plate; each later mask frames a pair with four squares."""
    shapes = gdstk.text(f"P{plate}", 12 * pitch, (-half, half + 24 * pitch), layer=1, datatype=MARK)  # shows mirroring
    for etch in range(1, etches + 1):
        for side in (-1, 1):
            centre = side * (half + 32 * pitch), (etch - (etches + 1) / 2) * 16 * pitch
            shapes.append(gdstk.cross(centre, 10 * pitch, pitch, layer=1, datatype=MARK))
            for x, y in ((-1, -1), (-1, 1), (1, -1), (1, 1)) if etch > 1 else ():
                near, far = ((centre[0] + x * step * pitch, centre[1] + y * step * pitch) for step in (1, 5))
                shapes.append(gdstk.rectangle(near, far, etch, MARK))
    window, outer = (gdstk.rectangle((-edge, -edge), (edge, edge)) for edge in (half, half + 20 * pitch))
    return shapes + gdstk.boolean(outer, window, "not", layer=SURROUND)


def write_masks(folder: Path, phases: np.ndarray, levels: int, bench: Bench) -> None:
    """A cell for each plate and a layer for each etch, in micrometres. What is drawn is etched."""
    masks, depths = etch_masks(phases, levels)
    pitch, half = 1e6 * bench.pitch, 1e6 * bench.pitch * bench.size / 2
    library = gdstk.Library("odnn", precision=1e-9 if half < 5e5 else 1e-6)  # coordinates are 32-bit integers
    top = library.new_cell("ALL_PLATES")
    for number, plate in enumerate(masks, 1):
        cell = library.new_cell(f"PLATE_{number}").add(*_marks(number, len(depths), half, pitch))
        for layer, mask in enumerate(plate, 1):
            cell.add(*_openings(mask, pitch, layer))
        top.add(gdstk.Reference(cell, ((number - 1) * (2 * half + 96 * pitch), 0)))
    with atomic(folder / MASKS) as temporary:
        library.write_gds(temporary)
    rows = [
        {"layer": layer, "depth_m": f"{depth * bench.wave_depth:.6e}", "waves": depth}
        for layer, depth in enumerate(depths.tolist(), 1)
    ]
    write_csv(folder / DEPTHS, rows)


def read_masks(folder: Path, bench: Bench) -> np.ndarray:
    """The phases of plates etched as the files say."""
    depths = [float(row["depth_m"]) / bench.wave_depth for row in read_table(folder / DEPTHS, ["depth_m"])]
    cells: dict[str, Any] = {cell.name: cell for cell in gdstk.read_gds(folder / MASKS).cells}
    masks = np.zeros((bench.plates, len(depths), bench.size, bench.size), bool)
    for number, plate in enumerate(masks, 1):
        for shape in cells[f"PLATE_{number}"].polygons:
            if shape.datatype == PATTERN and shape.layer != SURROUND:
                box = np.array(shape.bounding_box()) * (1, -1) / (1e6 * bench.pitch) + bench.size / 2
                (left, bottom), (right, top) = np.rint(box).astype(int)
                plate[shape.layer - 1, top:bottom, left:right] = True
    return etched_phases(masks, np.tile(depths, (bench.plates, 1)))
