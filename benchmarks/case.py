"""What `python -m benchmarks` times. Each module in `cases/` has `cases(work, scale)`, which yields these in order.

`work` is an empty folder, and `scale` is 1 for the usual input or 10 for one ten times its size.
"""

import sys
from dataclasses import dataclass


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
