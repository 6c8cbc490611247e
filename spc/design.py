"""Everything of a trained run that a bench needs, as the arrays under `/design` in its results."""

import zlib
from dataclasses import dataclass

import numpy as np

from hw.errors import UserError
from rawsense.results import Results
from spc.cycles import Signature
from spc.geometry import resample
from spc.head import Head


@dataclass(frozen=True)
class Design:
    pictures: np.ndarray  # (count, cells, cells) in 0..1, in the order of showing
    peaks: np.ndarray  # of each signed kernel, whose P+ and P- follow each other; empty for independent pictures
    window: Head
    whole_pass: Head | None
    signature: Signature
    brightness: float  # see `brightness`: matching it in a trace stands in for the rig's unknown gain
    size: int  # pixels across the objects that it learnt from
    weights: np.ndarray  # of the windows' and the pass's log-probabilities in an object's decision

    @property
    def signed(self) -> bool:
        return bool(self.peaks.size)

    @property
    def checksum(self) -> int:
        return zlib.crc32(self.pictures.astype("<f4").tobytes())

    def to_arrays(self) -> dict[str, np.ndarray]:
        plain = {"pictures": self.pictures, "peaks": self.peaks, "weights": self.weights, "size": np.array(self.size)}
        plain |= {"brightness": np.array(self.brightness), "mean": self.signature.mean}
        plain |= {"whitening": self.signature.whitening} | self.window.to_arrays("window")
        plain |= self.whole_pass.to_arrays("pass") if self.whole_pass else {}
        return {f"design/{name}": values for name, values in plain.items()}

    @classmethod
    def stored_in(cls, results: Results) -> "Design":
        arrays = results.group("design")
        try:
            whole_pass = Head.from_arrays(arrays, "pass") if "pass/activations" in arrays else None
            signature = Signature(arrays["mean"], arrays["whitening"])
            window, brightness = Head.from_arrays(arrays, "window"), float(arrays["brightness"])
            size, weights = int(arrays["size"]), arrays["weights"]
            return cls(arrays["pictures"], arrays["peaks"], window, whole_pass, signature, brightness, size, weights)
        except KeyError as error:
            raise UserError(f"The run's results.h5 lacks /design/{error.args[0]}. Train it again.") from error


def expected_signal(pictures: np.ndarray, images: np.ndarray) -> tuple[Signature, float]:
    """The signature of a cycle, and the brightness: the mean light of a cycle, weighted by itself, along a pass."""
    count, size, rng = len(pictures), images.shape[1], np.random.default_rng(0)
    cover = resample(pictures.shape[1], size).astype(np.float32)
    shown = np.pad(cover @ pictures @ cover.T, ((0, 0), (0, 0), (size, size))).astype(np.float32)
    objects = images[rng.integers(len(images), size=1000)].reshape(1000, -1) / np.float32(255)
    table = np.stack([objects @ shown[:, :, s : s + size].reshape(count, -1).T for s in range(2 * size + 1)], axis=2)
    light = table.mean(axis=1)
    # Cycles near the middle of the field, most of them slow, and some crossing it in one cycle.
    middle = rng.uniform(0.6, 1.4, (1000, 8, 1)) * size
    travel = middle + 1.3 * size * rng.random((1000, 8, 1)) ** 3 * np.linspace(-0.5, 0.5, count)
    cycles = table[np.arange(1000)[:, None, None], np.arange(count), np.rint(travel).astype(int).clip(0, 2 * size)]
    return Signature.of(cycles.reshape(-1, count)), float((light**2).sum() / max(light.sum(), 1e-30))
