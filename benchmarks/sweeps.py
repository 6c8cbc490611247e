"""Sweeps: python -m benchmarks.sweeps {parallel,memory}."""

import sys
import tempfile
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.case import measure, verb


def parallel(work: str) -> None:
    words = ["train", "-m", "model.kernels=5,10", "seed=0,1", "trainer.epochs=10"]
    one = measure(verb("", *words, f"out={work}/one"))[0]
    two = measure(verb("", *words, f"out={work}/two", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"))[0]
    print(f"Four small spc jobs: {one:.0f} s in turn, {two:.0f} s two at a time: {one / two:.2f} times faster")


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
