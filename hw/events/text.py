"""Events as text, one a line: `t x y p`, or the order that a header line gives."""

import csv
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
    separator: str = ""  # set where there are further columns, such as an index: `order` then counts them too

    def needed(self, lines: Iterator[str]) -> Iterator[str]:
        """The lines without their further columns."""
        if not self.separator:
            return lines
        rows = csv.reader(lines, delimiter=self.separator)
        return ("\t".join(cell for index, cell in enumerate(row) if index in self.order) + "\n" for row in rows)


def _header(line: str) -> Layout | None:
    names = list(NAME.finditer(line.lower()))
    found = [next(field for field in "txyp" if name[field]) for name in names]
    if sorted(found) != sorted("txyp"):
        return None
    names, separator = [names[found.index(field)] for field in "txyp"], max(",;\t|", key=line.count)
    unit, columns = UNITS.get(names[0]["unit"]), tuple(line.count(separator, 0, name.start()) for name in names)
    if line.count(separator) > 3 and len(set(columns)) == 4:
        return Layout(columns, unit, separator)
    return Layout(tuple(map(found.index, "txyp")), unit)


def _plain(text: str) -> str:
    """Numbers between spaces. A comma is a decimal comma where something else parts the columns."""
    text = text.lower().replace('"', " ").replace("−", "-").replace("true", "1").replace("false", "0")
    first = text.partition("\n")[0]
    decimal = len(re.sub(r"[;|]", " ", re.sub(r"\s*,\s+|\s+,", ",", first)).split()) >= 4
    return text.replace(",", "." if decimal else " ").replace(";", " ").replace("|", " ")


def _is_event(line: str) -> bool:
    """Three numbers are enough, so that a first event with one faulty cell does not pass for a title."""
    cells = _plain(line).split()
    return not line.startswith(("# ", "%")) and sum(bool(NUMBER.fullmatch(cell)) for cell in cells) >= 3


def _table(path: Path, lines: list[str]) -> np.ndarray:
    """Four numbers for each line. Only a chunk that fails is gone through line by line."""
    try:
        if (table := np.loadtxt(_plain("".join(lines)).split("\n"), ndmin=2, comments="# ")).shape[1] == 4:
            return table
    except ValueError:
        pass
    rows = []
    for line in lines:
        if (cells := _plain(line).partition("# ")[0].split()) and not _header(line):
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
    unit, lines = layout.unit, filter(str.strip, layout.needed(chain([line], lines)))
    while batch := list(islice(lines, CHUNK)):
        if not unit and ";" in line and {len(digits) for digits in re.findall(r"\.(\d+)", "".join(batch))} == {3}:
            raise UserError(f"{path}: the points may part thousands. Remove them, or name the unit: t[s];x;y;p.")
        t, x, y, p = _table(path, batch).T[np.argsort(np.argsort(layout.order))]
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
    except (UnicodeDecodeError, csv.Error) as error:
        raise UserError(f"{path} is not text in UTF-8 ({error}). Save it as UTF-8.") from error
