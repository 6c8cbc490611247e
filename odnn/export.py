"""`export`: write the fabrication files, then read each back and score what it would make."""

from dataclasses import replace

import numpy as np

from odnn import masks, slm
from odnn.bench import Bench
from odnn.network import Network
from odnn.scoring import Conditions, score
from rawsense.data.base import Split
from rawsense.data.images import ImageSet
from rawsense.files import atomic, write_csv, write_text
from rawsense.results import Results
from rawsense.system import Run

GUIDE = """\
{plates} phase plates of {size} x {size} neurons at a pitch of {pitch:g} m, for a wavelength of {wavelength:g} m.
The object, the plates in their order and the detectors follow each other at {distance:g} m.
The object is {side:g} m wide, centred, and modulates the light's {encoding}.
Every file shows its plane the same way round, as the object's picture is shown. None is mirrored.
Light outside a plate's window must be blocked.

height_N.tiff    Relief in metres (float32). Higher delays more; a wave is {wave:.5g} m at an index of {index:g}.
masks.gds        Cells PLATE_N, in micrometres, for {levels} levels. What is drawn is etched; etching removes delay.
                 Layer K is etch K. Data type 0 is the pattern, and 1 the alignment marks and the plate's name.
                 Layer 1 leaves the crosses that later masks frame. Layer {surround} is the opaque surround.
etch_depths.csv  The depth of each layer's etch.
slm_N.bmp        Where the profile has an SLM: a frame of the whole panel.
detectors.csv    Each detector's centre from the axis (x right, y up) and side, in metres.
                 {decision}
"""
SINGLE = "The brightest wins."
PAIRS = "The class with the largest (I+ - I-) / (I+ + I-) wins."
ELECTRONIC = """
                 electronics.npz adds to that: with s, the detectors' shares of their sum, and n, their number,
                 score = optical score * exp(log_gain) + max((n s - 1) @ first + bias, 0) @ second."""


def _write_guide(run: Run[ImageSet, Bench], network: Network, levels: int) -> None:
    bench, design = run.hardware, network.design
    centres = (design.corners() + (design.detector - design.size) / 2) * design.pitch
    rows = [
        {"class": run.classes[index % design.classes], "sign": 1 if index < design.classes else -1}
        | {"x_m": round(x, 12), "y_m": round(-y, 12), "side_m": round(design.detector * design.pitch, 12)}
        for index, (y, x) in enumerate(centres.tolist())
    ]
    write_csv(run.out / "detectors.csv", rows)
    decision = PAIRS if design.differential else SINGLE
    if len(network.readout) > 1:
        decision += ELECTRONIC
        log_gain, first, bias, second = network.readout
        with atomic(run.out / "electronics.npz") as temporary:
            np.savez(temporary, log_gain=log_gain, first=first, bias=bias, second=second)
    facts = vars(design) | {"side": design.picture * design.enlarge * design.pitch, "wave": bench.wave_depth}
    facts |= {"index": bench.index, "levels": levels, "surround": masks.SURROUND, "decision": decision}
    write_text(run.out / "README.txt", GUIDE.format(**facts))


def export(run: Run[ImageSet, Bench], network: Network, levels: int, test: Split) -> Results:
    bench, out = run.hardware, run.out
    _write_guide(run, network, levels)
    masks.write_heights(out, network.phases, bench)
    masks.write_masks(out, network.phases, levels, bench)
    read = {"heights": masks.read_heights(out, bench), "masks": masks.read_masks(out, bench)}
    notes = ["Each accuracy is that of the files as read back, in simulated optics. README.txt describes them."]
    if bench.slm:
        slm.write_bitmaps(out, network.phases, bench, bench.slm)
        read["slm"] = slm.read_bitmaps(out, bench, bench.slm)
        if not bench.slm.calibration_path:
            notes.append("The bitmaps assume that 256 greys span one wave evenly. See hardware.slm.calibration_path.")
    metrics = {
        f"{name}_accuracy": score(replace(network, phases=phases), test, Conditions()).metrics["accuracy"]
        for name, phases in read.items()
    }
    return Results(metrics, {"plates/phase": (read["masks"] % (2 * np.pi)).astype(np.float32)}, notes)
