"""`check`: measure a bench before a long run, say what to change, and write the corrected profile."""

from __future__ import annotations

from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np
import yaml

from hw.errors import UserError
from hw.stream import Source
from rawsense.data.base import Split
from rawsense.files import write_text
from rawsense.results import Results
from spc import align
from spc.clock import NOTHING, Readings, SynchCutter
from spc.design import Design
from spc.passes import Passes
from spc.pictures import to_frames
from spc.rig import DiskSim, Rig
from spc.streams import open_rig, synch_level

if TYPE_CHECKING:
    from spc.system import SpcRun

DURATION, MAX_DURATION = 0.5, 20.0
# All on, then the halves of the field that an object crosses first and last.
PROBES = np.array([np.ones((2, 2)), [[1, 0], [1, 0]], [[0, 1], [0, 1]]], float)
PROFILE = "hardware/bench.yaml"


def _record(source: Source, rig: Rig, pictures: int) -> tuple[Readings, np.ndarray, float]:
    """Whole cycles in volts, the detector's raw samples, and the picture time that the DMD claims."""
    with closing(source.blocks()) as stream:
        blocks = list(stream)
    if blocks[0].samples.shape[1] < 2:
        raise UserError("The bench check needs the DMD's synch line on a second input.")
    claimed = source.attrs.get("picture_time", rig.picture_time)
    cutter = SynchCutter(rig.model_copy(update={"picture_time": claimed}), source.attrs["rate"], synch_level(source))
    parts = [part for block in blocks for part in cutter.feed(block.samples)]
    if any(block.gap for block in blocks) or any(part.restart for part in parts):
        raise UserError("Samples or synch pulses were lost. Check the synch cable, and close other programs.")
    readings = sum(parts, NOTHING)
    if (count := len(readings) // pictures) < 2:
        raise UserError("The synch line gave too few pulses. Check its wiring, or lengthen duration=.")
    scale = source.attrs.get("scale", 1.0)
    columns = (readings.values * scale, readings.times, readings.variances * scale**2)
    cycles = Readings(*(column[: count * pictures].reshape(count, pictures) for column in columns))  # type: ignore[arg-type]
    return cycles, np.concatenate([block.samples[:, 0] for block in blocks]) * scale, claimed


def _levels(cycles: Readings, samples: np.ndarray, claimed: float, rig: Rig) -> Results:
    noise, times = float(np.sqrt(cycles.variances.mean())), cycles.times.ravel()
    dark, signal = float(cycles.values.min(axis=0).mean()), float(np.ptp(cycles.values, axis=0).mean())
    period = float(np.polyfit(np.arange(len(times)), times, 1)[0])
    peak, clipped = float(np.abs(samples).max()), float(np.mean(np.abs(samples) >= 0.999 * rig.voltage_range))
    drift = 1e6 * (period / claimed - 1)
    advice = {
        "The signal clips. Lower the light or the detector's gain, or raise hardware.voltage_range.": clipped > 0,
        "The signal uses under a twentieth of the DAQ's range. Lower hardware.voltage_range.": peak
        < rig.voltage_range / 20,
        "No object shows above the noise. Check the lamp, the detector and the motor.": signal < 20 * noise,
        "The noise is over 1 % of the signal. Add light, or train with a higher hardware.noise.": 20 * noise
        <= signal
        < 100 * noise,
        "Stray light is over half the signal. Shield the detector.": dark > signal / 2 >= 10 * noise,
        "The clocks differ by over 200 ppm. Check hardware.rate and hardware.picture_time.": abs(drift) > 200,
    }
    metrics = {"signal_volts": signal, "dark_volts": dark, "peak_volts": peak, "noise_volts": noise}
    metrics |= {"clipped": clipped, "synch_rate": 1 / period, "drift_ppm": drift}
    return Results(dict(metrics), notes=[text for text, holds in advice.items() if holds] or ["The signal is fine."])


def _moves_backwards(cycles: Readings) -> bool | None:
    """Whether objects light the right half of the field before the left; None if none passed whole."""
    light = cycles.values - cycles.values.min(axis=0)
    finder = Passes(len(cycles), patience=light.size)
    leads = []
    for one in finder.feed(light, np.full(len(cycles), np.sqrt(cycles.variances.mean()))):
        halves = light[one.start // len(PROBES) : one.end // len(PROBES), 1:] + 1e-30
        if one.start > 2 * len(PROBES):
            left, right = np.arange(len(halves)) @ halves / halves.sum(axis=0)
            leads.append(right - left)
    return bool(np.median(leads) < 0) if leads else None


def _check_signal(run: SpcRun, design: Design, duration: float) -> tuple[Results, dict]:
    rig = run.hardware
    source, _ = open_rig(run, to_frames(design.pictures, rig), duration)
    results = _levels(*_record(source, rig, len(design.pictures)), rig)
    source, _ = open_rig(run, to_frames(PROBES, rig.model_copy(update={"reverse": False})), duration)
    backwards = _moves_backwards(_record(source, rig, len(PROBES))[0]) if rig.speed else None
    if backwards is None:
        results.notes.append("No object passed whole, so the direction of motion is unchecked.")
        return results, {}
    results.metrics["backwards"] = float(backwards)
    if backwards != rig.reverse:
        results.notes.append(f"Objects move the other way: the new profile has reverse: {str(backwards).lower()}.")
    return results, {"reverse": backwards}


def _check_alignment(run: SpcRun, duration: float) -> tuple[Results, dict]:
    frames = align.scan_frames(run.hardware)
    duration = max(duration, 4 * len(frames) * run.hardware.picture_time)
    if isinstance(run.hardware, DiskSim):
        still = run.hardware.model_copy(update={"speed": 0.0, "dwell": 2 * duration, "order": [], "masked": None})
        source = still.simulation(frames, Split(align.TARGET[None], np.zeros(1, int)), [], run.options.seed).standing(
            duration
        )
    else:
        source = run.hardware.model_copy(update={"speed": 0.0}).source(frames, duration)
    image = align.scanned_image(_record(source, run.hardware, len(frames))[0].values.mean(axis=0))
    placement, match = align.fit_placement(image, run.hardware)
    column, row = placement.centre or (0, 0)
    found = {"mirrors": placement.mirrors, "centre_column": column, "centre_row": row, "degrees": placement.degrees}
    results = Results({**found, "flip": float(placement.flip), "match": match}, {"scan/image": image})
    corners = placement.matrix(run.hardware.dmd) @ np.array([[-1, 1, -1, 1], [-1, -1, 1, 1], [2, 2, 2, 2]]) / 2
    if (corners < -10).any() or (corners > np.array(run.hardware.dmd[::-1])[:, None] + 10).any():
        results.notes.append("The field's corners fall off the DMD. Centre the image, or make it smaller.")
    # A simulator's optics must stay where they were when the pictures move.
    fixed = (
        {"view": (run.hardware.view or run.hardware.placement).model_dump()}
        if isinstance(run.hardware, DiskSim)
        else {}
    )
    return results, {"placement": placement.model_dump()} | fixed


def inspect(run: SpcRun, design: Design) -> Results:
    duration = run.options.duration or DURATION
    if duration > MAX_DURATION:
        raise UserError(f"A check holds its signal in memory, so duration is at most {MAX_DURATION:g}.")
    results, changes = _check_alignment(run, duration) if run.options.align else _check_signal(run, design, duration)
    kind = type(run.hardware)
    profile = {"_target_": f"{kind.__module__}.{kind.__qualname__}"} | run.hardware.model_dump(
        mode="json", exclude={"name"}
    )
    (run.out / PROFILE).parent.mkdir(exist_ok=True)
    write_text(run.out / PROFILE, yaml.safe_dump(profile | changes, sort_keys=False, allow_unicode=True))
    results.notes.append(f'Use the checked profile with: --config-dir "{run.out}" hardware=bench')
    return results
