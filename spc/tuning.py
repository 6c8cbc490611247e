"""Examples for fine-tuning, from a labelled recording."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from hw.errors import UserError
from rawsense.acquisition import decode
from rawsense.data.base import Data, Split
from spc.streams import file_stream

if TYPE_CHECKING:
    from spc.system import SinglePixel, SpcRun

MIN_OBJECTS = 20
NOTE = (
    "Fine-tuned on the first 70 % of the recording's objects; the next 10 % validate, and the windows of the last 20 % "
    "are the test set. On a disk they are the same cut-outs, so that figure says nothing of new objects."
)


def recorded_examples(system: SinglePixel, run: SpcRun) -> Data:
    assert run.options.input
    stream = file_stream(system, run, run.options.input, evidence=True)
    decisions = decode(stream.source.blocks(), stream)
    if "windows/time" not in decisions or "time" not in decisions or not stream.decoder:
        raise UserError(f"No object passes in {run.options.input}.")
    if not (truth := stream.truth_of(decisions, stream.decoder.end)):
        raise UserError("Fine-tuning needs labels: give labels=FILE.csv, or hardware.order= and hardware.masked=.")
    objects, distance = truth.nearest(decisions["windows/time"])
    decided = truth.match(decisions["time"])[objects]
    kept = (distance <= truth.centred) & (decided >= 0)
    seen = np.unique(objects[kept])
    if len(seen) < MIN_OBJECTS:
        raise UserError(f"Fine-tuning needs {MIN_OBJECTS} labelled objects, and the recording has {len(seen)}.")
    x = decisions["windows/features"][kept]
    if "three" in decisions:  # the head for a whole pass learns beside the one for a window
        x = np.concatenate([x[:, None], decisions["three"][decided[kept]].reshape(len(x), 3, -1)], axis=1)
    examples = Split(x.astype(np.float32), truth.labels[objects[kept]])
    parts = np.searchsorted(seen[[int(0.7 * len(seen)), int(0.8 * len(seen))]], objects[kept], "right")
    return Data(examples[parts == 0], examples[parts == 1], examples[parts == 2], run.classes, [NOTE])
