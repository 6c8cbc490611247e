"""Sweeps: python -m benchmarks.sweeps {parallel,memory}."""

import sys
import tempfile
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.case import measure, verb


def parallel(work: str) -> None:
    """In the order one, two, two, one, so that a drift in the machine's speed cancels."""
    words = ["train", "-m", "model.kernels=5,10,15", "seed=0,1", "trainer.epochs=10"]
    launchers = {1: [], 2: ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]}
    seconds = {1: 0.0, 2: 0.0}
    for turn, together in enumerate((1, 2, 2, 1)):
        seconds[together] += measure(verb("", *words, *launchers[together], f"out={work}/{turn}"))[0] / 2
    one, two = seconds.values()
    print(f"Six small spc jobs: {one:.0f} s in turn, {two:.0f} s two at a time: {one / two:.2f} times faster")


def memory(work: str) -> None:
    """Each job's memory ends with its process, so only the launcher's can grow."""
    sizes = []

    def probe(process: psutil.Process) -> int:
        with suppress(psutil.Error):
            if process.children():
                sizes.append(process.memory_info().rss)
        return 0

    measure(verb("", "train", "trainer.epochs=1", "model.kernels=4", f"out={work}/run"))
    measure(verb("", "acquire", "-m", f"run={work}/run", "seed=range(50)", "duration=0.05", f"out={work}/sweep"), probe)
    print("The launcher's MB in each fifth of 50 jobs:", [round(max(part) / 1e6) for part in np.array_split(sizes, 5)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"parallel": parallel, "memory": memory}[sys.argv[1]](folder)
