"""`export`: the DMD's pictures, the disk for a laser cutter, and the target for alignment."""

from __future__ import annotations

import json
import math
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from hw.errors import UserError
from rawsense.files import write_csv, write_text
from rawsense.results import Results
from spc.align import TARGET
from spc.design import Design
from spc.labels import disk_order, first_of_each
from spc.pictures import to_frames
from spc.rig import Rig

if TYPE_CHECKING:
    from spc.system import SpcRun

FINE = 8  # outline points to a pixel
BRIDGE = 0.6e-3  # the width of the ties that hold islands, such as the middle of a 0
HUB = 3e-3  # the radius of the hole for the motor's shaft


def outline(image: np.ndarray, side: float) -> str:
    """An SVG path, in millimetres about the picture's middle, round its bright parts."""
    import cv2

    size = len(image) * FINE
    cut = (cv2.resize(image, (size, size), interpolation=cv2.INTER_CUBIC) >= 128).astype(np.uint8)
    cut = np.pad(cut, 1)
    while (found := cv2.connectedComponentsWithStats(1 - cut, connectivity=4))[0] > 2:
        # Label 1 is the plate. Tie the next island to it, straight up from its top.
        row, column = np.argwhere(found[1] == 2)[0]
        half = max(1, round(BRIDGE / side * size / 2))
        plate = np.flatnonzero(found[1][:row, column] == 1)[-1]
        cut[plate : row + 2 * half, max(0, column - half) : column + half] = 0
    contours, _ = cv2.findContours(cut, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    shapes = [((cv2.approxPolyDP(contour, 0.7, True)[:, 0] - 0.5) / size - 0.5) * side * 1e3 for contour in contours]
    return " ".join("M" + " L".join(f"{x:.3f} {y:.3f}" for x, y in shape) + " Z" for shape in shapes if len(shape) > 2)


def _svg(half: float, shapes: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * half:g}mm" height="{2 * half:g}mm" '
        f'viewBox="{-half:g} {-half:g} {2 * half:g} {2 * half:g}" fill="none" stroke="red" stroke-width="0.1">\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def _write_disk(run: SpcRun) -> str:
    """The disk turns clockwise as drawn, so the slots follow each other anticlockwise from the top."""
    rig, test = run.hardware, run.dataset.load().test
    order = disk_order(rig.model_copy(update={"masked": None}), run.classes)
    if not len(order):
        order = np.resize(np.unique(test.y), max(1, round(2 * math.pi * rig.radius / rig.spacing)))
    rim = (rig.radius + rig.object_size) * 1e3
    shapes, rows = [f'<circle r="{rim:g}"/>', f'<circle r="{HUB * 1e3:g}"/>'], []
    for slot, example in enumerate(first_of_each(test, order)):
        degrees = 360 * slot / len(order) * (1 if rig.reverse else -1)
        place = f"rotate({degrees:g}) translate(0 {-rig.radius * 1e3:g})"
        shapes.append(f'<path transform="{place}" d="{outline(test.x[example], rig.object_size)}"/>')
        rows.append({"slot": slot, "label": run.classes[order[slot]], "degrees": degrees, "test_example": example})
    write_text(run.out / "disk.svg", _svg(rim + 1, shapes))
    write_csv(run.out / "disk_order.csv", rows)
    return f"The disk's order of passing is hardware.order=[{','.join(run.classes[label] for label in order)}]."


def _write_pictures(run: SpcRun, design: Design, rig: Rig) -> None:
    frames = to_frames(design.pictures, rig)
    (run.out / "pictures").mkdir(exist_ok=True)
    for number, frame in enumerate(frames):
        Image.frombytes("1", rig.dmd[::-1], frame.tobytes()).save(run.out / "pictures" / f"{number:03d}.png")
    (run.out / "pictures.bin").write_bytes(frames.tobytes())
    facts = {"count": len(frames), "rows": rig.dmd_rows, "columns": rig.dmd_columns, "picture_time": rig.picture_time}
    facts_text = {"packing": "8 mirrors a byte, bit 7 leftmost, top row first", "signed_pairs": design.signed}
    write_text(run.out / "pictures.json", json.dumps(facts | facts_text, indent=1))


def export(run: SpcRun, design: Design) -> Results:
    rig, results = run.hardware, Results({"pictures": len(design.pictures)})
    _write_pictures(run, design, rig)
    cells = np.kron(TARGET, np.ones((4, 4), np.uint8))
    write_text(run.out / "target.svg", _svg(rig.object_size * 1e3, [f'<path d="{outline(cells, rig.object_size)}"/>']))
    if rig.track == "disk":
        try:
            results.notes.append(_write_disk(run))
        except UserError as error:  # the pictures are of use on a bench computer without the data set
            results.notes.append(f"disk.svg was not written: {error}")
    return results | Results(arrays={"design/pictures": design.pictures, "design/peaks": design.peaks})
