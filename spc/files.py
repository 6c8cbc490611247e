"""`eval input=`: a user's traces, or their pictures."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hw.errors import UserError
from hw.recording import is_recording
from hw.traces import TRACE_SUFFIXES
from rawsense.acquisition import decode
from rawsense.data.images import IMAGE_SUFFIXES, read_image
from rawsense.files import input_files, walk
from rawsense.results import Results, Share
from rawsense.scoring import classified_files, file_labels, folder_labels, source_name
from spc.geometry import resample
from spc.pictures import cut_out
from spc.streams import decision_rows, file_stream

if TYPE_CHECKING:
    from spc.system import SinglePixel, SpcRun


def trace_files(path: Path) -> list[Path]:
    """An acquisition's folder counts as one trace, and label files as none."""
    if path.is_file() or is_recording(path):
        return [path]
    files = [file for file in input_files(path, TRACE_SUFFIXES) if not file.name.lower().endswith("labels.csv")]
    return list(dict.fromkeys(file.parent if is_recording(file.parent) else file for file in files))


def _shows_pictures(path: Path, kind: str | None) -> bool:
    if kind or is_recording(path):
        return kind == "image"
    return any(file.suffix.lower() in IMAGE_SUFFIXES for file in (walk(path) if path.is_dir() else [path]))


def _classify_pictures(system: SinglePixel, run: SpcRun, path: Path) -> Results:
    """Each picture stands still in the middle of an ideal rig."""
    design, files = system.design(run), input_files(path, IMAGE_SUFFIXES)
    size = design.size
    images = cut_out(np.stack([run.dataset.fit(read_image(file), size) for file in files]), run.hardware)
    cover = resample(design.pictures.shape[1], size)
    readings = images.reshape(len(files), -1) / 255 @ (cover @ design.pictures @ cover.T).reshape(-1, size * size).T
    features = (readings[:, ::2] - readings[:, 1::2]) * design.peaks if design.signed else readings
    labels = file_labels(path, files, run.classes, run.options.labels)
    return classified_files(path, files, np.exp(design.window(features)), run.classes, labels)


def _decode(system: SinglePixel, run: SpcRun, root: Path, file: Path) -> Results:
    stream = file_stream(system, run, file)
    decisions = decode(stream.source.blocks(), stream)
    results = stream.score(decisions)
    results.arrays |= {f"decisions/{name}": values for name, values in decisions.items()}
    results.rows = decision_rows(source_name(root, file), decisions, run.classes)
    return results


def classify(system: SinglePixel, run: SpcRun, path: Path) -> Results:
    if _shows_pictures(path, run.options.input_kind):
        return _classify_pictures(system, run, path)
    files = [file for file in trace_files(path) if file != run.options.labels]
    if len(files) != 1 and run.options.labels:
        raise UserError("labels= belongs to one trace, so give input= one file.")
    together, right = Results(), []
    for file, label in zip(files, folder_labels(path, files, run.classes), strict=True):
        results = _decode(system, run, path, file)
        if label >= 0:  # every object in a class folder's trace is of that class, and there is one at least
            right += [row["predicted"] == run.classes[label] for row in results.rows]
        if len(files) == 1:
            together = results
            break
        together.rows += results.rows
        together.notes += [f"{source_name(path, file)}: {note}" for note in results.notes]
        for name, value in results.metrics.items():
            before = together.metrics.get(name)
            if isinstance(value, Share):
                earlier = before if isinstance(before, Share) else Share(0, 0)
                together.metrics[name] = Share(earlier.correct + value.correct, earlier.total + value.total)
            elif name in ("objects", "windows", "missed", "unsure", "extra"):
                together.metrics[name] = float(before or 0) + value
    return together | Results({"accuracy": Share.of(right)} if right else {})
