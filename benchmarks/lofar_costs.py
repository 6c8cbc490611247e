"""What the weighting layer adds to a training step, and how fast an hour of sound becomes a timeline.

python -m benchmarks.lofar_costs RUN, where RUN is a training of lofar/paper.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from benchmarks.case import measure, verb
from rawsense.results import read_results
from rawsense.settings import build
from rawsense.system import System

RATE, STEPS = 32_000, 20


def write_noise(path, seconds):
    second = np.random.default_rng(0).integers(-3000, 3000, RATE, np.int16)
    with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16") as file:
        for _ in range(seconds):
            file.write(second)


def hour(run):
    with TemporaryDirectory() as folder:
        write_noise(sound := Path(folder, "hour.wav"), 3600)
        for turn in "123":
            seconds, peak = measure(verb("hour", "eval", f"run={run}", f"input={sound}", f"out={Path(folder, turn)}"))
            print(f"An hour at 32 kHz: {seconds:.2f} s, {3600 / seconds:.0f} x real time, {peak / 1e9:.2f} GB")


def weighting(run):
    """Steps with and without the layer take turns, so that the machine's moods touch both alike."""
    from rawsense.data.base import Split
    from rawsense.training import Batches

    system = build(System, read_results(run, arrays=False).config["model"], "model")
    size = system.schedule.batch_size
    pictures = np.random.default_rng(0).integers(100, 180, (STEPS * size, *system.lofar.shape), np.uint8)
    batches = Batches(Split(pictures, np.arange(len(pictures)) % 4), size, seed=0).of_epoch(0)
    models = {name: system.model_copy(update={"pooling": name}).network(pictures, 4) for name in ("weighted", "sum")}
    times = {name: [] for name in models}
    for model in models.values():
        model.compile("adam", system.loss(), jit_compile=system.schedule.compile, steps_per_execution=STEPS)
    for _ in range(30):
        for name, model in models.items():
            started = time.perf_counter()
            model.fit(batches, verbose=0, shuffle=False)
            times[name].append((time.perf_counter() - started) / STEPS)
    weighted, plain = (1e3 * np.median(seconds[1:]) for seconds in times.values())
    print(f"A step: {weighted:.2f} ms with the weighting, {plain:.2f} ms without: {1 - plain / weighted:.1%} of it")


if __name__ == "__main__":
    hour(Path(sys.argv[1]))
    weighting(Path(sys.argv[1]))
