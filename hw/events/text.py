"""Events as text, one a line: `t x y p`, or the order that a header line gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from hw.errors import UserError
from hw.events.common import CHUNK, Chunks, checked

MAX_LINE = 10_000
UNITS = {"s": 1e6, "sec": 1e6, "seconds": 1e6, "ms": 1e3, "us": 1.0, "µs": 1.0, "μs": 1.0, "ns": 1e-3}
NAME = re.compile(
    rf"\b(?:(?P<t>t|ts|time|time[ _]?stamps?)(?:[ _]*[(\[/@]?(?P<unit>{'|'.join(UNITS)}))?"
    r"|(?P<x>x)|(?P<y>y)|(?P<p>p|pol|polarity|on))(?![^\W_])"
)
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|[+-]?(nan|inf)")


@dataclass(frozen=True)
class Layout:
    order: tuple[int, ...] = (0, 1, 2, 3)  # the columns of t, x, y and p
    unit: float | None = None  # microseconds


def _header(line: str) -> Layout | None:
    names = list(NAME.finditer(line.lower()))
    found = [next(field for field in "txyp" if name[field]) for name in names]
    if sorted(found) != sorted("txyp"):
        return None
    return Layout(tuple(map(found.index, "txyp")), UNITS.get(names[found.index("t")]["unit"]))


def _plain(text: str) -> str:
    """Numbers between spaces. A comma is a decimal comma where something else parts the columns."""
    text = text.lower().replace('"', " ").replace("−", "-").replace("true", "1").replace("false", "0")
    first = text.partition("\n")[0]
    decimal = len(re.sub(r"[;|]", " ", re.sub(r"\s*,\s+|\s+,", ",", first)).split()) >= 4
    return text.replace(",", "." if decimal else " ").replace(";", " ").replace("|", " ")


def _is_event(line: str) -> bool:
    cells = _plain(line).split()
    return len(cells) >= 3 and all(map(NUMBER.fullmatch, cells))


def _table(path: Path, lines: list[str]) -> np.ndarray:
    """Four numbers for each line. Only a chunk that fails is gone through line by line."""
    try:
        if (table := np.loadtxt(_plain("".join(lines)).split("\n"), ndmin=2)).shape[1] == 4:
            return table
    except ValueError:
        pass
    rows = []
    for line in lines:
        if (cells := _plain(line).partition("#")[0].split()) and not _header(line):
            if len(cells) != 4 or not all(map(NUMBER.fullmatch, cells)):
                raise UserError(f"{path}: expected the four numbers t x y p, and found {line.strip()[:60]!r}.")
            rows.append(cells)
    return np.array(rows, float).reshape(-1, 4)


def _chunks(path: Path, lines: Iterator[str]) -> Chunks:
    layout = Layout()
    for line in islice(lines, 1000):  # past titles, comments and the sensor's size
        if _is_event(line):
            break
        layout = _header(line) or layout
    else:
        raise UserError(f"{path} does not start with events, which are lines of the four numbers t x y p.")
    unit, lines = layout.unit, filter(str.strip, chain([line], lines))
    while batch := list(islice(lines, CHUNK)):
        t, x, y, p = _table(path, batch).T[list(layout.order)]
        fractions = bool((np.abs(t - np.trunc(t)) > 0).any()) if np.isfinite(t).all() else False
        if layout.unit is None and unit == 1 and fractions:
            raise UserError(f"{path} mixes whole and fractional times. Name the unit in a header: t[s] x y p.")
        unit = unit or (1e6 if fractions else 1.0)
        yield checked(path, t * unit, x, y, p)


def read_text(path: Path) -> Chunks:
    """Unless the header names a unit, as in `t[ms]`, whole times are microseconds and others are seconds."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from _chunks(path, iter(lambda: file.readline(MAX_LINE), ""))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not text in UTF-8 ({error.reason}). Save it as UTF-8.") from error
