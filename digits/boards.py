"""`eval input=`: boards in pictures, videos and recordings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from digits.board.annotate import thumbnail
from digits.board.reading import BoardReader
from digits.crops import read_rgb, shrink
from digits.labels import State, labels_by_file
from digits.live import COLUMNS, SHOWN, StateDecoder
from digits.settings import Classifier, Reader
from hw.errors import UserError
from hw.recording import is_recording
from hw.video import VIDEO_SUFFIXES, open_video
from rawsense.acquisition import decode
from rawsense.console import progress
from rawsense.data.images import IMAGE_SUFFIXES
from rawsense.files import input_files
from rawsense.results import Results, Share
from rawsense.scoring import source_name
from rawsense.system import Options

LONGEST = 4096  # a larger picture is shrunk to this first


def read_pictures(
    files: Sequence[Path], names: Sequence[str], truth: Sequence[State | None], classify: Classifier, reader: Reader
) -> Results:
    boards, rows, right = BoardReader(classify, reader), [], []
    kept: dict[bool, list[np.ndarray]] = {False: [], True: []}  # by whether all went well
    for file, name, label in zip(progress(files, unit="picture"), names, truth, strict=True):
        reading = boards.picture(frame := shrink(read_rgb(file), LONGEST))
        state = State(reading.password, reading.grid) if reading else State("", "")
        rows.append(dict(zip(COLUMNS, (name, *state), strict=True)))
        if label:
            right.append(label.met_by(state))
        if len(group := kept[right[-1] if label else all(state)]) < SHOWN:
            group.append(thumbnail(frame, reading))
    read = sum(bool(row["password"] and row["grid"]) for row in rows)
    results = Results({"accuracy": Share.of(right)} if right else {}, rows=rows)
    if right and len(right) < len(rows):
        results.notes.append(f"{len(rows) - len(right)} picture(s) have no label, and are not scored.")
    if not any(row["password"] or row["grid"] for row in rows):
        results.notes.append("No board was read. For pictures of one digit each, add input_kind=digit.")
    pictures = np.stack((kept[False] + kept[True])[:SHOWN])
    return results | Results({"pictures": len(rows), "boards_read": read}, {"boards/pictures": pictures})


def read_video(
    file: Path,
    name: str,
    truth: Sequence[State],
    classify: Classifier,
    reader: Reader,
    rate: float | None = None,
    annotate: Path | None = None,
) -> Results:
    source = open_video(file, rate=rate)
    decoder = StateDecoder(classify, reader, source, annotate)
    decisions = decode(progress(source.blocks(), unit="frame"), decoder)
    stored = Results(arrays={f"decisions/{key}": values for key, values in decisions.items()})
    return decoder.results(name, decisions, truth, whole=True) | stored


def _together(parts: Sequence[Results]) -> Results:
    """Several files' results, in which counts add up. Rates and decisions speak of one video, and are left out."""
    if len(parts) == 1:
        return parts[0]
    total = Results()
    for part in reversed(parts):
        total = Results(arrays=part.arrays, notes=part.notes, rows=part.rows) | total
    total.arrays = {name: values for name, values in total.arrays.items() if not name.startswith("decisions/")}
    if shares := [share for part in parts if isinstance(share := part.metrics.get("accuracy"), Share)]:
        total.metrics["accuracy"] = Share(sum(share.correct for share in shares), sum(share.total for share in shares))
    for name in ("pictures", "boards_read", "states", "frames"):
        if counts := [float(part.metrics[name]) for part in parts if name in part.metrics]:
            total.metrics[name] = sum(counts)
    return total


def read_boards(path: Path, classify: Classifier, reader: Reader, options: Options, out: Path) -> Results:
    files = [path] if is_recording(path) else input_files(path, IMAGE_SUFFIXES | VIDEO_SUFFIXES)
    names = [source_name(path, file) for file in files]
    labels = labels_by_file(options.labels, files, names) if options.labels else [[] for _ in files]
    stills = [index for index, file in enumerate(files) if file.suffix.lower() in IMAGE_SUFFIXES]
    if twice := [names[index] for index in stills if len(set(labels[index])) > 1]:
        raise UserError(f"{options.labels} gives the picture {twice[0]} several labels.")
    parts = []
    if stills:
        truth = [next(iter(labels[index]), None) for index in stills]
        parts.append(read_pictures([files[i] for i in stills], [names[i] for i in stills], truth, classify, reader))
    videos = sorted(set(range(len(files))) - set(stills))
    for number, index in enumerate(videos, 1):
        video = out / ("annotated.mp4" if len(videos) == 1 else f"annotated_{number}.mp4") if reader.annotate else None
        parts.append(read_video(files[index], names[index], labels[index], classify, reader, options.input_rate, video))
    return _together(parts)
