"""Training beside TorchOptics, on MNIST, in one run. Needs `pip install torchoptics`.

python -m benchmarks.odnn_torchoptics [agreement] [throughput] [target] [terahertz]

Both train the same network (ten detectors, cross-entropy on the same scores) with Adam. TorchOptics gets float32,
direct integration, which is its fastest right method at both benches, and the best of several batch sizes.
"""

import sys
import time
from dataclasses import asdict
from importlib.resources import files

import keras
import numpy as np
import torch
import torchoptics
import yaml

from odnn import propagate
from odnn.design import LOG_GAIN, Design
from odnn.layers import Optics, Readout
from odnn.network import Network
from rawsense.data.base import Dataset
from rawsense.settings import build

VISIBLE = Design(632.8e-9, 8e-6, 0.041, 128, 3, 28, 1, "amplitude", 10, 6, False)
TERAHERTZ = Design(0.7495e-3, 0.4e-3, 0.03, 200, 5, 28, 3, "amplitude", 10, 12, False)
TARGET = 0.953


class Ours:
    def __init__(self, design, rate):
        self.design, optics = design, Optics(asdict(design), tolerance=0.03)
        self.model = keras.Sequential([keras.Input((28, 28)), optics, Readout(False)])
        loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        self.model.compile(keras.optimizers.Adam(rate), loss, jit_compile=True)

    def step(self, batch, rate=None):
        if rate:
            self.model.optimizer.learning_rate.assign(rate)
        self.model.train_on_batch(batch.x, batch.y)

    def phases(self):
        return self.model.layers[0].phases.numpy()


class Theirs:
    def __init__(self, design, rate):
        torchoptics.set_default_dtype(torch.float32)
        torchoptics.set_default_spacing(design.pitch)
        torchoptics.set_default_wavelength(design.wavelength)
        elements = torchoptics.elements
        self.plates = [
            elements.PhaseModulator(torch.nn.Parameter(2 * np.pi * torch.rand(design.size, design.size)), z=z)
            for z in (design.distance * np.arange(1, design.plates + 1)).tolist()
        ]
        detector = elements.LinearDetector(torch.tensor(design.regions()), z=design.distance * (design.plates + 1))
        self.design, self.system = design, torchoptics.System(*self.plates, detector)
        self.placement, self.gain = torch.tensor(design.placement()), torch.nn.Parameter(torch.tensor(LOG_GAIN))
        self.optimizer = torch.optim.Adam([*self.system.parameters(), self.gain], rate)

    def powers(self, pictures):
        field = torchoptics.Field(self.placement @ torch.tensor(pictures / np.float32(255)) @ self.placement.T)
        return self.system(field, propagation_method="DIM")

    def step(self, batch, rate=None):
        if rate:
            self.optimizer.param_groups[0]["lr"] = rate
        powers = self.powers(batch.x)
        self.optimizer.zero_grad()
        scores = powers / powers.sum(dim=1, keepdim=True) * self.gain.exp()
        torch.nn.functional.cross_entropy(scores, torch.tensor(batch.y)).backward()
        self.optimizer.step()

    def phases(self):
        return np.stack([plate.phase.detach().numpy() for plate in self.plates])


def network(trainer):
    return Network(trainer.design, trainer.phases(), [np.array(LOG_GAIN)])


def agreement(data):
    theirs = Theirs(VISIBLE, 0.1)
    shares = [theirs.powers(data.test.x[:8]).detach().numpy(), network(theirs).stack().powers(data.test.x[:8])]
    first, second = (part / part.sum(axis=1, keepdims=True) for part in shares)
    print(f"detector shares of a whole network, theirs in float32: differ by {abs(first - second).max():.1e}")
    torchoptics.set_default_dtype(torch.float64)
    field = np.exp(2j * np.pi * np.random.default_rng(0).random((96, 128)))
    right = torchoptics.Field(torch.tensor(field), wavelength=632.8e-9, spacing=8e-6).propagate_to_z(0.041).data.numpy()
    ours = propagate(field, wavelength=632.8e-9, pitch=8e-6, distance=0.041)
    print(f"one hop in float64: relative difference {np.linalg.norm(ours - right) / np.linalg.norm(right):.1e}")


def _rate(trainer, data, size):
    batch = data.train[:size]
    trainer.step(batch), trainer.step(batch)
    started, steps = time.perf_counter(), 0
    while (spent := time.perf_counter() - started) < 1.5:
        trainer.step(batch)
        steps += 1
    return steps * size / spent


def _rates(design, data, our_sizes, their_sizes):
    ours = {size: round(_rate(Ours(design, 0.1), data, size)) for size in our_sizes}
    theirs = {size: round(_rate(Theirs(design, 0.1), data, size)) for size in their_sizes}
    ratio = max(ours.values()) / max(theirs.values())
    print(f"images/s by batch size: ours {ours}, TorchOptics {theirs}: {ratio:.1f} times")


def throughput(data):
    _rates(VISIBLE, data, [512], [8, 16, 32, 128])


def terahertz(data):
    _rates(TERAHERTZ, data, [4, 16], [4, 8, 16, 32])


def _time_to_target(kind, data, size, rate, lengths):
    """The seconds of the shortest cosine schedule that reaches the target, with set-up and compiling."""
    for length in lengths:
        order, started = np.random.default_rng(0).permutation(len(data.train)), time.perf_counter()
        trainer, steps = kind(VISIBLE, rate), length // size
        for step in range(steps):
            trainer.step(data.train[order[step * size :][:size]], rate * (1 + np.cos(np.pi * step / steps)) / 2)
        spent = time.perf_counter() - started
        accuracy = np.mean(network(trainer).stack().powers(data.validation.x).argmax(axis=1) == data.validation.y)
        print(
            f"{kind.__name__}: {length} images, batch {size}, {spent:.1f} s, {accuracy:.2%} of validation", flush=True
        )
        if accuracy >= TARGET:
            return spent
    return float("nan")


def target(data):
    ours = _time_to_target(Ours, data, 256, 0.4, [28_000, 40_000, 54_000])
    theirs = _time_to_target(Theirs, data, 16, 0.15, [10_000, 14_000, 20_000])
    print(f"time to {TARGET:.1%}: {theirs / ours:.1f} times sooner")


if __name__ == "__main__":
    keras.utils.set_random_seed(0)
    torch.manual_seed(0)
    config = yaml.safe_load((files("conf") / "dataset" / "mnist.yaml").read_text(encoding="utf-8"))
    mnist, parts = build(Dataset, config, "dataset").load(), [agreement, throughput, target, terahertz]
    for part in parts:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print(f"== {part.__name__}", flush=True)
            part(mnist)
