"""What `python -m benchmarks` times. Each module in `cases/` has `cases(work, scale)`, which yields these in order.

`work` is an empty folder, and `scale` is 1 for the usual input or 10 for one ten times its size.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Case:
    name: str
    command: list[str]
    inner: bool = False  # the command prints its own time in seconds, last


def verb(name: str, *words: object) -> Case:
    """`rawsense WORDS...`, as a whole process."""
    return Case(name, [sys.executable, "-m", "rawsense", *map(str, words)])


def call(name: str, setup: str, statement: str) -> Case:
    """A Python statement, at its best of three after `setup`."""
    code = f"import timeit; print(min(timeit.repeat({statement!r}, {setup!r}, number=1, repeat=3)))"
    return Case(name, [sys.executable, "-c", code], inner=True)


def resident(process: psutil.Process) -> int:
    """Bytes of memory in use by a process and its descendants."""
    with suppress(psutil.Error):
        return sum(one.memory_info().rss for one in (process, *process.children(recursive=True)))
    return 0


def measure(case: Case, probe: Callable[[psutil.Process], int] = resident) -> tuple[float, int]:
    """Seconds, and the peak of `probe`."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(case.command, stdout=output, stderr=output)
        while process.poll() is None:
            peak = max(peak, probe(process))
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, case.command, text)
    return float(text.split()[-1]) if case.inner else seconds, peak
