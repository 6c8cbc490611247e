"""Reading the detectors from camera frames, whether simulated, recorded or in picture files."""

import math
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hw.errors import UserError
from hw.recording import open_recording
from hw.stream import Block, Source
from odnn.bench import Camera
from odnn.design import Design
from odnn.network import Network
from rawsense.data.images import read_image
from rawsense.system import Columns


def read_frame(path: Path) -> np.ndarray:
    """A picture's own counts. Detectors may be dim beside stray light, so 16 bits stay 16 bits."""
    picture = read_image(path)  # refuses what is damaged, oversized or not finite
    with Image.open(path) as file:
        return np.asarray(file) if file.mode.startswith(("I", "F")) else np.asarray(picture.convert("L"))


def detector_pixels(design: Design, shape: tuple[int, ...], corners: Any) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of a frame that sample each detector evenly, (detectors, side, side)."""
    height, width = shape
    if corners is None:
        if abs(height - width) > 1:
            raise UserError(
                f"A camera picture of {width} x {height} pixels is not square. Crop it to the plates' window, or give "
                "the window's corners, clockwise from its top left: hardware.camera.corners=[[x,y],[x,y],[x,y],[x,y]]"
            )
        corners = [[0, 0], [width, 0], [width, height], [0, height]]
    corners = np.array(corners, float)
    if (corners > (width, height)).any():
        raise UserError(f"hardware.camera.corners reach outside a picture of {width} x {height} pixels.")
    edges = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    if edges.min() * design.detector < 2 * design.size:
        raise UserError(f"A window of {edges.min():.0f} pixels a side is too coarse to show the detectors.")
    samples = math.ceil(edges.max() / design.size)
    down, across = ((part[..., None] + 0.5) / (samples * design.size) for part in design.detector_samples(samples))
    top, bottom = (corners[left] + across * (corners[right] - corners[left]) for left, right in ((0, 1), (3, 2)))
    at = (top + down * (bottom - top)).astype(int)
    return at[..., 1], at[..., 0]


class CameraDecoder:
    """A decision for each frame. `attrs` are the source's: rate, black and, where the window is a part, corners."""

    def __init__(self, network: Network, attrs: dict[str, Any]) -> None:
        self.network, self.attrs = network, attrs
        self.pixels: dict[tuple[int, ...], tuple[np.ndarray, np.ndarray]] = {}

    def feed(self, block: Block) -> Columns:
        frames, shape = block.samples, block.samples.shape[1:]
        if shape not in self.pixels:
            self.pixels[shape] = detector_pixels(self.network.design, shape, self.attrs.get("corners"))
        rows, columns = self.pixels[shape]
        counts = frames[:, rows, columns]
        if not np.isfinite(counts).all():
            raise UserError("The frames hold values that are not finite.")
        powers = (counts.mean(axis=(2, 3), dtype=float) - self.attrs["black"]).clip(0)
        probabilities = self.network.probabilities(powers)
        lit = np.ptp(powers, axis=1) > 0  # a dark, blank or wholly saturated frame says nothing
        top = np.iinfo(frames.dtype).max if frames.dtype.kind in "iu" else np.inf
        return {
            "time": block.end - np.arange(len(frames))[::-1] / self.attrs["rate"],
            "predicted": np.where(lit, probabilities.argmax(axis=1), -1),
            "probabilities": probabilities.astype(np.float32),
            "powers": powers.astype(np.float32),
            "saturated": (counts == top).mean(axis=(2, 3)).max(axis=1) > 0.1,
        }

    def finish(self) -> Columns:
        return {}


def picture_source(files: Sequence[Path], camera: Camera, *, alike: bool) -> Source:
    """A frame for each file. With `alike`, all must have one size and depth, as a recording needs."""

    def blocks() -> Generator[Block, None, None]:
        kinds = set()
        for index, path in enumerate(files):
            frame = read_frame(path)
            kinds.add((frame.shape, frame.dtype))
            if alike and len(kinds) > 1:
                raise UserError(f"{path} differs from {files[0].name} in size or depth. Use `eval` for mixed pictures.")
            yield Block(frame[None], (index + 1) / camera.rate)

    attrs: dict[str, Any] = {"kind": "odnn_camera", "rate": camera.rate, "black": camera.black}
    return Source(blocks, attrs | ({"corners": camera.corners} if camera.corners else {}))


def recorded_source(path: Path) -> Source:
    with open_recording(path) as recording:
        attrs, shape = recording.attrs, recording.samples.shape
    if attrs.get("kind") != "odnn_camera" or len(shape) != 3 or not shape[0] or not {"rate", "black"} <= set(attrs):
        raise UserError(f"{path} holds no camera frames of a diffractive bench.")

    def blocks() -> Generator[Block, None, None]:
        step = max(1, (1 << 22) // (shape[1] * shape[2]))
        with open_recording(path) as recording:
            for start in range(0, shape[0], step):
                frames = recording.samples[start : start + step]
                yield Block(frames, (start + len(frames)) / attrs["rate"])

    return Source(blocks, attrs)
