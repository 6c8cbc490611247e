"""Joining a source (simulator, device or file) to the decoder and the scorer."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hw.errors import UserError
from hw.stream import Block, Source
from rawsense.acquisition import decode, join
from rawsense.data.base import Split
from rawsense.results import Results
from rawsense.system import Acquisition, Columns
from spc import labels
from spc.clock import RecoveredCutter, SynchCutter
from spc.decoder import Rules, TraceDecoder
from spc.design import Design
from spc.pictures import to_frames
from spc.recorded import file_source
from spc.rig import DiskSim, Rig
from spc.scoring import Truth, score

if TYPE_CHECKING:
    from spc.system import SinglePixel, SpcRun

DURATION = 1.5  # seconds, as in each of the paper's trials
SYNCH_LEVEL = 1.4  # volts: the middle of a TTL input's range
TIMING = ("picture_time", "settling", "reverse")  # the profile's keys that a recording remembers
TruthOf = Callable[[Columns, float], Truth | None]  # from the decisions and the stream's length


def synch_level(source: Source) -> float:
    return source.attrs.get("synch_level", SYNCH_LEVEL / source.attrs.get("scale", 1.0))


def decision_rows(source: str, decisions: Columns, classes: list[str]) -> list[dict]:
    """For predictions.csv: a row for each object, or one empty row for a trace without any."""
    columns = (decisions.get(name, ()) for name in ("predicted", "confidence", "time"))
    rows = [
        {
            "source": source,
            "predicted": [*classes, "unsure"][number],
            "confidence": round(float(sure), 6),
            "time": round(time, 6),
        }
        for number, sure, time in zip(*columns, strict=True)
    ]
    return rows or [{"source": source, "predicted": "", "confidence": "", "time": ""}]


class Stream:
    """A source with its decoder, which is made at the first block, once the device has reported its true timing."""

    def __init__(self, source: Source, design: Design, rules: Rules, rig: Rig, truth_of: TruthOf) -> None:
        self.source, self.design, self.rules, self.rig, self.truth_of = source, design, rules, rig, truth_of
        self.decoder: TraceDecoder | None = None

    def _start(self, channels: int) -> TraceDecoder:
        attrs = self.source.attrs
        if attrs.get("pictures", self.design.checksum) != self.design.checksum:
            raise UserError("The recording was made with another run's pictures. Set run= to that run.")
        self.rig = rig = self.rig.model_copy(update={key: attrs[key] for key in TIMING if key in attrs})
        rate = float(attrs["rate"])
        cutter = SynchCutter(rig, rate, synch_level(self.source)) if channels > 1 else RecoveredCutter(rig, rate)
        first = attrs.get("first_picture") if rig.first_picture is None else rig.first_picture
        return TraceDecoder(cutter, self.design, self.rules, rig, None if first is None else int(first))

    def feed(self, block: Block) -> Columns:
        self.decoder = self.decoder or self._start(block.samples.shape[1])
        return self.decoder.feed(block)

    def finish(self) -> Columns:
        return self.decoder.finish() if self.decoder else {}

    def score(self, decisions: Columns) -> Results:
        if not (decoder := self.decoder):
            return Results({"objects": 0})
        preview = join(decoder.classifier.preview)
        scale = [1, *2 * [self.source.attrs.get("scale", 1.0)]]
        results = Results(
            {"objects": len(decisions.get("time", ())), "windows": len(decisions.get("windows/time", ()))},
            {
                f"trace/{name}": values[:6000] * unit
                for (name, values), unit in zip(preview.items(), scale, strict=False)
            },
        )
        if restarts := decoder.cycles.restarts:
            results.metrics["resynchronised"] = restarts
        if lost := decoder.cycles.lost:
            results.notes.append(f"{lost} lit cycle(s) between gaps were left out: their first picture is not known.")
        if truth := self.truth_of(decisions, decoder.end):
            cycle = len(self.design.pictures) * self.rig.picture_time
            scored = score(decisions, truth, decoder.end, cycle, gated=bool(self.rules.beta))
            results = scored | results | scored  # the scores come first, and their count of objects stands
        return results


def simulate(
    design: Design, rules: Rules, rig: DiskSim, objects: Split, classes: list[str]
) -> tuple[Columns, Truth, Results]:
    """Send each of `objects` through the simulator once."""
    rig = rig.model_copy(update={"order": [], "masked": None, "paced": False})
    simulation = rig.simulation(to_frames(design.pictures, rig), objects, classes, seed=0)
    duration = simulation.time_for(len(objects))
    truth = simulation.truth(duration)
    stream = Stream(simulation.source(duration), design, rules, rig, lambda *_: truth)
    decisions = decode(stream.source.blocks(), stream)
    return decisions, truth, stream.score(decisions) | Results(notes=[f"Simulated rig, at {rig.speed:g} m/s."])


def given_truth(run: SpcRun) -> TruthOf:
    """Labels as a user gives them: labels=, or the disk's order."""
    rig = run.hardware
    if run.options.labels:
        truth = labels.from_csv(run.options.labels, rig, run.classes)
        return lambda *_: truth
    if len(labels.disk_order(rig, run.classes)):
        return lambda decisions, end: labels.from_order(decisions.get("time", np.zeros(0)), rig, run.classes, end)
    return lambda *_: None


def file_stream(system: SinglePixel, run: SpcRun, path: Path, *, evidence: bool = False) -> Stream:
    source = file_source(path, run.options, run.hardware)
    for key in TIMING:
        if getattr(run.hardware, key) != run.trained.config["hardware"].get(key):  # the user's word outranks the file's
            source.attrs.pop(key, None)
    return Stream(source, system.design(run), system.rules(evidence=evidence), run.hardware, given_truth(run))


def open_rig(run: SpcRun, frames: np.ndarray, duration: float) -> tuple[Source, TruthOf]:
    rig = run.hardware
    if not isinstance(rig, DiskSim):
        return rig.source(frames, duration), given_truth(run)
    data = run.dataset.load()
    run.require_classes(data.classes)
    simulation = rig.simulation(frames, data.test, run.classes, run.options.seed)
    return simulation.source(duration), lambda _, end: simulation.truth(end)


def acquisition(system: SinglePixel, run: SpcRun) -> Acquisition:
    if run.options.input:
        stream = file_stream(system, run, run.options.input)
        return Acquisition(stream.source, stream, stream.score)
    design, rig, duration = system.design(run), run.hardware, run.options.duration or DURATION
    source, truth_of = open_rig(run, to_frames(design.pictures, rig), duration)
    source.attrs |= {key: getattr(rig, key) for key in TIMING} | {"pictures": design.checksum}
    stream = Stream(source, design, system.rules(), rig, truth_of)
    scene = Results(arrays={"scene/objects": run.dataset.load().test.x[:9]} if rig.simulated else {})
    return Acquisition(source, stream, lambda decisions: stream.score(decisions) | scene, duration)
