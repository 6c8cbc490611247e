"""Video files, cameras and recordings as streams of RGB frames.

Raw 720p is 83 MB a second, so a recording holds each frame as a JPEG picture behind a small header.
"""

import math
import struct
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

from hw.errors import UserError
from hw.recording import is_recording, open_recording
from hw.stream import Block, Source, read_ahead

VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".flv", ".mts"})
MAX_PIXELS = 8192 * 8192
ENCODING = "jpeg_frames"
HEADER = struct.Struct("<Id")  # the picture's length in bytes, and its time in seconds
QUALITY = 95
BYTES_PER_PIXEL = 0.4  # an ample guess, for the check of free disk space
DEFAULT_RATE = 30.0
Shots = Generator[tuple[float, np.ndarray], None, None]  # seconds from the start, and a picture (height, width, 3)


@dataclass(frozen=True, kw_only=True)
class Frame(Block):
    """One frame. `samples` is what a recording keeps of it: bytes, or none if nothing is recorded."""

    picture: np.ndarray
    time: float
    arrived: float = field(default_factory=perf_counter)


def _packed(seconds: float, picture: np.ndarray) -> np.ndarray:
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1]
    return np.concatenate([np.frombuffer(HEADER.pack(len(jpeg), seconds), np.uint8), jpeg.ravel()])


def frame_source(
    shots: Callable[[], Shots], attrs: dict, *, record: bool, duration: float | None = None, live: bool = False
) -> Source:
    """`attrs` has the `rate`, `width` and `height`, which `shots` may correct before its first picture."""

    def blocks() -> Generator[Block, None, None]:
        with closing(shots()) as stream:
            for seconds, picture in stream:
                if duration is not None and seconds >= duration - 1e-9:
                    return
                samples = _packed(seconds, picture) if record else np.zeros(0, np.uint8)
                yield Frame(samples, seconds + 1 / attrs["rate"], picture=picture, time=seconds)

    attrs["encoding"] = ENCODING
    return Source(
        blocks if live else lambda: read_ahead(blocks()),
        attrs,
        live,
        BYTES_PER_PIXEL * attrs["width"] * attrs["height"] * attrs["rate"],
    )


def _described(capture: cv2.VideoCapture) -> dict:
    rate = capture.get(cv2.CAP_PROP_FPS)
    width, height = (int(capture.get(key)) for key in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
    return {"rate": rate if 0 < rate < math.inf else DEFAULT_RATE, "width": width, "height": height}


def _pictures(capture: cv2.VideoCapture) -> Iterator[np.ndarray]:
    while (shot := capture.read())[0]:
        yield cv2.cvtColor(shot[1], cv2.COLOR_GRAY2RGB if shot[1].ndim == 2 else cv2.COLOR_BGR2RGB)


def _open_file(path: Path) -> cv2.VideoCapture:
    if not path.is_file():
        raise UserError(f"{path} is not a video file.")
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    if not capture.isOpened():
        raise UserError(f"{path} is not a readable video: it is empty, cut short or of another type.")
    return capture


def _from_file(path: Path, rate: float | None) -> tuple[Callable[[], Shots], dict]:
    capture = _open_file(path)
    attrs = _described(capture) | ({"rate": rate} if rate else {})
    attrs["seconds"] = max(0.0, capture.get(cv2.CAP_PROP_FRAME_COUNT)) / attrs["rate"]  # as the file claims
    capture.release()
    if attrs["width"] * attrs["height"] > MAX_PIXELS:
        raise UserError(f"{path} has frames of {attrs['width']} x {attrs['height']}; the limit is 8192 x 8192.")

    def shots() -> Shots:
        capture, last = _open_file(path), -1 / attrs["rate"]
        try:
            for picture in _pictures(capture):
                stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000  # phones vary their frame rate
                last = stamp if not rate and stamp > last else last + 1 / attrs["rate"]
                yield last, picture
        finally:
            capture.release()
        if last < 0:
            raise UserError(f"{path} holds no frame that can be decoded.")

    return shots, attrs


def _from_recording(path: Path) -> tuple[Callable[[], Shots], dict]:
    with open_recording(path) as recording:
        if recording.attrs.get("encoding") != ENCODING or not {"rate", "width", "height"} <= set(recording.attrs):
            raise UserError(f"{path} is not a recording of video.")
        attrs = {key: recording.attrs[key] for key in ("rate", "width", "height")}

    def shots() -> Shots:
        with open_recording(path) as recording:
            start, stored = 0, recording.samples
            while start + HEADER.size <= len(stored):
                length, seconds = HEADER.unpack(stored[start : start + HEADER.size].tobytes())
                if (start := start + HEADER.size + length) > len(stored):  # a kill left half of the last frame
                    return
                picture = cv2.imdecode(stored[start - length : start], cv2.IMREAD_COLOR) if length else None
                if picture is None or not math.isfinite(seconds):
                    raise UserError(f"{path} is damaged near byte {start - length} of its recording.")
                yield seconds, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)

    return shots, attrs


def open_video(path: Path, *, rate: float | None = None, record: bool = False, duration: float | None = None) -> Source:
    """A video file, or what `acquire` recorded. `rate` replaces a file's own frame rate."""
    shots, attrs = _from_recording(path) if is_recording(path) else _from_file(path, rate)
    return frame_source(shots, attrs, record=record, duration=duration)


def open_camera(
    index: int, wanted: Iterable[float | None] = (None, None, None), *, record: bool, duration: float | None
) -> Source:
    """Camera number `index`, asked for the width, height and rate in `wanted`. Times are by this computer's clock."""
    width, height, rate = wanted
    attrs = {"rate": rate or DEFAULT_RATE, "width": width or 1280, "height": height or 720}

    def shots() -> Shots:
        capture = cv2.VideoCapture(index)
        try:
            if not capture.isOpened():
                raise UserError(f"Camera {index} cannot be opened. Is it plugged in, and free? See hardware.index.")
            keys = (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS)
            for key, value in zip(keys, (width, height, rate), strict=True):
                if value:
                    capture.set(key, value)
            attrs.update(_described(capture))
            for number, picture in enumerate(_pictures(capture)):
                if not number:  # a camera can take seconds to wake
                    started = perf_counter()
                yield perf_counter() - started, picture
            raise UserError(f"Camera {index} stopped giving frames.")
        finally:
            capture.release()

    return frame_source(shots, attrs, record=record, duration=duration, live=True)


class VideoWriter:
    """Writes RGB pictures as MPEG-4, which every build of OpenCV can encode. The first one sets the size."""

    def __init__(self, path: Path, rate: float) -> None:
        self.path, self.rate = path, rate
        self.writer: cv2.VideoWriter | None = None

    def write(self, picture: np.ndarray) -> None:
        if self.writer is None:
            self.size = (picture.shape[1] // 2 * 2, picture.shape[0] // 2 * 2)  # the codec takes even sides only
            self.writer = cv2.VideoWriter(str(self.path), cv2.VideoWriter.fourcc(*"mp4v"), self.rate, self.size)
            if not self.writer.isOpened():
                raise UserError(f"{self.path} cannot be written as a video.")
        self.writer.write(cv2.cvtColor(cv2.resize(picture, self.size), cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        if self.writer is not None:
            self.writer.release()
