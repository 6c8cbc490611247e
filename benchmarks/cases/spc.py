"""Scale 1 is the paper's trial of 1.5 s, 350 training digits, and a CSV of 100,000 rows."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.case import Case, call, verb


def cases(work: Path, scale: int) -> Iterator[Case]:
    run, recorded = work / "run", work / "acquire"
    yield Case("importing TensorFlow, for comparison", [sys.executable, "-c", "import tensorflow"])
    yield verb("--help", "--help")
    yield verb("train, 5 epochs", "train", f"dataset.limit={350 * scale}", "trainer.epochs=5", f"out={run}")
    yield verb("eval", "eval", f"run={run}", f"out={work / 'eval'}")
    yield verb("acquire", "acquire", f"run={run}", f"duration={1.5 * scale}", f"out={recorded}")
    yield verb("eval input=", "eval", f"run={run}", f"input={recorded}", f"out={work / 'decode'}")
    yield verb("check", "check", f"run={run}", f"duration={0.5 * scale}", f"out={work / 'check'}")
    yield verb("export", "export", f"run={run}", f"out={work / 'export'}")
    yield verb("report", "report", f"run={recorded}")
    yield call("hw.read_trace, HDF5", "import hw", f"hw.read_trace({str(recorded)!r})")
    times = np.arange(100_000 * scale) / 2e6
    np.savetxt(work / "t.csv", np.c_[times, np.sin(1e4 * times)], "%.7f", ",", header="time,ch1", comments="")
    yield call("hw.read_trace, CSV", "import hw", f"hw.read_trace({str(work / 't.csv')!r})")
