"""`acquire`: board states from a camera, a video or the simulated board."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from digits.board.annotate import annotated, thumbnail
from digits.board.reading import BoardReader
from digits.board.states import Voter
from digits.labels import State, labels_by_file, score_states
from digits.settings import Camera, Classifier, Reader
from hw.stream import Block, Source
from hw.video import Frame, VideoWriter, open_camera, open_video
from rawsense.console import say
from rawsense.results import Results
from rawsense.system import Acquisition, Columns, Run

SIMULATED_SECONDS, CAMERA_SECONDS = 15.0, 60.0
STALE = 0.2  # seconds after which a live frame is skipped, so that a slow network stays in the present
SHOWN = 6  # boards kept for the report
COLUMNS = ("source", "password", "grid")


class StateDecoder:
    """Gives each new state of the board once, with the cells to hit and where they are in the frame."""

    def __init__(
        self, classify: Classifier, reader: Reader, source: Source, video: Path | None = None, speak: bool = False
    ) -> None:
        self.boards, self.voter = BoardReader(classify, reader), Voter(reader)
        self.source, self.video, self.speak = source, video, speak
        self.writer: VideoWriter | None = None
        self.thumbnails: list[np.ndarray] = []
        self.frames = self.skipped = self.read = 0
        self.started = self.ended = self.seconds = 0.0

    def feed(self, block: Block) -> Columns:
        assert isinstance(block, Frame)
        self.started = self.started or block.arrived
        stale = self.source.live and time.perf_counter() - block.arrived > STALE
        reading = None if stale else self.boards.follow(block.picture)
        if self.video:
            self.writer = self.writer or VideoWriter(self.video, self.source.attrs["rate"])
            self.writer.write(annotated(block.picture, reading))
        self.frames, self.skipped = self.frames + 1, self.skipped + stale
        self.read += bool(reading and reading.whole)
        state = self.voter.add(reading)
        self.ended, self.seconds = time.perf_counter(), block.end
        if state is None:
            return {}
        if len(self.thumbnails) < SHOWN:
            self.thumbnails.append(thumbnail(block.picture, state))
        if self.speak:
            say(f"{block.time:7.2f} s  password {state.password}  grid {state.grid}  hit {_spaced(state.hits + 1)}")
        values = {"time": block.time, "frame": self.frames - 1, "password": state.password, "grid": state.grid}
        values |= {"cells": state.hits + 1, "positions": state.positions, "confidence": state.confidence}
        return {name: np.array([value]) for name, value in values.items()}

    def finish(self) -> Columns:
        if self.writer:
            self.writer.close()
        return {}

    def results(self, name: str, decisions: Columns, truth: Sequence[State] = (), whole: bool = False) -> Results:
        """`whole` says that the source was to be read to its end."""
        self.finish()  # an interrupted stream's video must play too
        rows = [_row(name, {key: values[i] for key, values in decisions.items()}) for i in range(_count(decisions))]
        speed = (self.frames - self.skipped) / max(self.ended - self.started, 1e-9)
        results = Results(
            {"states": len(rows), "frames": self.frames, "frames_read": self.read, "frames_per_second": speed},
            {"boards/pictures": np.stack(self.thumbnails)} if self.thumbnails else {},
            rows=rows or [dict.fromkeys(COLUMNS, "") | {"source": name}],
        )
        if self.skipped:
            results.notes.append(f"{self.skipped} frame(s) were skipped to keep up with the camera.")
        if whole and self.seconds < 0.95 * (claimed := self.source.attrs.get("seconds", 0)) - 0.2:
            results.notes.append(f"{name} may be cut short: only {self.seconds:.1f} of its {claimed:.1f} s were read.")
        if not truth:
            return results
        return score_states(truth, [State(row["password"], row["grid"]) for row in rows], self.seconds) | results


def _count(decisions: Columns) -> int:
    return len(decisions.get("time", ()))


def _spaced(values: np.ndarray) -> str:
    return " ".join(map(str, values))


def _row(name: str, state: dict[str, Any]) -> dict[str, Any]:
    row: dict[str, Any] = {"source": name, "password": str(state["password"]), "grid": str(state["grid"])}
    row |= {"time": round(float(state["time"]), 3), "frame": int(state["frame"]), "cells": _spaced(state["cells"])}
    return row | {"positions": " ".join(f"({x:.1f} {y:.1f})" for x, y in state["positions"])}


def acquisition(run: Run, classify: Classifier, reader: Reader) -> Acquisition:
    options, hardware, board = run.options, run.hardware, None
    name = options.input.name if options.input else hardware.name
    truth = labels_by_file(options.labels, [options.input or Path(name)], [name])[0] if options.labels else []
    if options.input:
        source = open_video(options.input, rate=options.input_rate, record=options.record, duration=options.duration)
        duration = min(filter(None, (options.duration, source.attrs.get("seconds"))), default=None)
    elif isinstance(hardware, Camera):
        duration, wanted = options.duration or CAMERA_SECONDS, (hardware.width, hardware.height, hardware.rate)
        source = open_camera(hardware.index, wanted, record=options.record, duration=duration)
    else:
        from digits.render.board import SimulatedBoard

        duration, board = (
            options.duration or SIMULATED_SECONDS,
            SimulatedBoard(hardware, run.dataset.glyphs()[2], options.seed),
        )
        source = board.source(duration, options.record)
    decoder = StateDecoder(classify, reader, source, run.out / "annotated.mp4" if reader.annotate else None, speak=True)

    def score(decisions: Columns) -> Results:
        shown = board.shown(reader.votes, decoder.frames) if board else truth
        return decoder.results(name, decisions, shown, whole=options.duration is None)

    return Acquisition(source, decoder, score, duration)
