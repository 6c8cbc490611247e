"""Working out an oscilloscope's text export from its first lines: separator, preamble, names and units."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from hw.errors import UserError

HEAD_LINES = 400
NUMBER = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?"
CELL = re.compile(rf"{NUMBER}|[+-]?(?:nan|inf|infinity|∞)", re.I | re.ASCII)
PREFIXES = {"": 1.0, "k": 1e3, "m": 1e-3, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "\ufffd": 1e-6, "n": 1e-9, "p": 1e-12}
PREFIXES |= {"milli": 1e-3, "micro": 1e-6, "nano": 1e-9}
UNIT = re.compile(rf"({'|'.join(PREFIXES)})(s|secs?|seconds?|v|volts?)", re.I)
NOT_NAMES = re.compile(r"-+|sequence|value|ampl(itude)?|[(\[].*[)\]]", re.I)
TIME_NAMES = re.compile(r"t|x|x[-_ ]?(axis|value)|(relative |elapsed )?time.*|zeit|temps|tiempo|tempo|时间", re.I)
INDEX_NAMES = re.compile(r"#|n|no\.?|index|sequence|samples?|points?|sample (no|number)\.?", re.I)
INTERVAL = r"sampl\w* ?(?:interval|period)|x ?inc\w*|t ?inc|delta[ _]?[xt]|dt|increment"
RATE = r"sampl\w*[ _]?(?:rate|frequency)"


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    factor: float  # to seconds or volts
    unit: str  # "s", "v", or "" where none is given

    @property
    def is_time(self) -> bool:
        return self.unit == "s" or bool(TIME_NAMES.fullmatch(self.name))

    @property
    def is_index(self) -> bool:
        return bool(INDEX_NAMES.fullmatch(self.name))


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    skip: int  # lines before the samples
    columns: list[Column]
    interval: float | None  # as the preamble states it


def _split(line: str, separator: str) -> list[str]:
    cells = (
        line.lstrip("#").split()
        if separator == " "
        else next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    )
    return [cell.strip() for cell in cells]


def _numeric(row: list[str]) -> tuple[int, ...]:
    return tuple(index for index, cell in enumerate(row) if CELL.fullmatch(cell))


def _separator(lines: list[str], path: Path) -> str:
    """The one that gives the last lines the most numbers, where a decimal comma does not make one number two."""
    last = [line for line in lines if line.strip()][-20:]
    for separator in "\t;|":
        if (
            2 * sum(separator in line.strip() and bool(_numeric(_split(line, separator))) for line in last)
            > len(last) // 2
        ):
            return separator
    if 2 * sum(len(_numeric(line.split())) > 1 and ", " not in line for line in last) > len(last):
        return " "
    cells = [line.strip() for line in last if CELL.fullmatch(line.strip())]
    if not any("," in cell for cell in cells) or len(cells) < len(last) - 2:
        return ","
    heading = [line for line in lines if line.strip() and not CELL.fullmatch(line.strip())]
    if any(re.search(r",0\d", cell) for cell in cells) or (heading and "," not in heading[-1].strip(", \r\n")):
        return ";"
    if heading:
        return ","
    raise UserError(f"{path}: {cells[-1]} may be two columns or one number. Add a line of column names.")


def _column(index: int, cells: list[str]) -> Column:
    """From the header cells above a column, nearest first."""
    name, factor, unit = "", 1.0, ""
    for cell in cells:
        parts = re.fullmatch(r"(.*?)\s*(?:[(\[]\s*(.*?)\s*[)\]]|(?:/|_| in )\s*(\w+))", cell)
        label, stated = (parts[1], parts[2] or parts[3] or "") if parts else ("", cell)
        if found := UNIT.fullmatch(stated):
            factor, unit = (factor, unit) if unit else (PREFIXES[found[1].lower()], found[2][0].lower())
            name = name or label
        elif cell.lower() == "sequence":
            return Column(index, cell, 1.0, "")
        elif not NOT_NAMES.fullmatch(cell):
            name = name or cell
    return Column(index, name, factor, unit)


def _interval(rows: list[list[str]]) -> float | None:
    for row, below in zip(rows, [*rows[1:], []], strict=True):
        for index, cell in enumerate(row):  # Rigol writes the value under its name
            if cell.lower() == "increment" and index and CELL.fullmatch("".join(below[index : index + 1])):
                return float(below[index].replace(",", "."))
        # Siglent puts "CH1:" before the value.
        pattern = rf"\b(?:({INTERVAL})|{RATE})(?:\s*[(\[](\w*)(?:/s)?[)\]])?[\s:=]+(?:CH\d:)?({NUMBER})\s*(\w*)"
        if (found := re.search(pattern, " ".join(row), re.I)) and (value := float(found[3].replace(",", "."))) > 0:
            unit = found[2] or found[4]
            if found[1]:
                return value * (PREFIXES[scaled[1].lower()] if (scaled := UNIT.fullmatch(unit)) else 1)
            scaled = re.fullmatch(r"([kmg])(hz|sa?|sps)", unit.lower())
            return 1 / value / (1000 ** (1 + "kmg".index(scaled[1])) if scaled else 1)
    return None


def find_layout(lines: list[str], path: Path) -> Layout:
    separator = _separator(lines, path)
    rows = [_split(line, separator) for line in lines]
    filled = [number for number, row in enumerate(rows) if any(row)]
    shapes = Counter(shape for number in filled[-50:] if (shape := _numeric(rows[number])))
    if not shapes:
        raise UserError(f"{path} holds no rows of numbers in UTF-8 text.")
    numeric = max(shapes, key=lambda shape: (shapes[shape], len(shape)))
    whole = [number for number in filled if set(numeric) <= set(_numeric(rows[number]))]
    # The samples start after the last line with words in their columns, or with a name before a lone value.
    worded = [
        number
        for number in filled
        if number < whole[len(whole) // 2]
        and any(cell and not CELL.fullmatch(cell) for cell in rows[number][numeric[0] : numeric[-1] + 1])
    ]
    skip = min(number for number in whole if number > max(worded, default=-1))
    above = [rows[number] for number in filled if number < skip]
    header = [
        row for row in above[-2:] if len(row) > numeric[-1] and all(row[index] for index in numeric[1:] or numeric)
    ]
    header = [row for row in header[::-1] if not CELL.fullmatch(row[numeric[0]]) and not _is_setting(row)]
    if (number := _spoilt_line(rows, numeric, skip, bool(header))) is not None:
        raise UserError(f"{path}, line {number + 1}, is not plain numbers: {lines[number].strip()[:60]}")
    columns = [_column(index, [row[index] for row in header]) for index in numeric]
    decimal = "," if any("," in rows[number][index] for number in whole if number >= skip for index in numeric) else "."
    return Layout(separator, decimal, skip, columns, _interval(rows[: skip + 20]))


def _is_setting(row: list[str]) -> bool:
    """A preamble's line, such as `Record Length,1400`, where Keysight's `x-axis,1,2` is a header."""
    return bool(_numeric(row)) and not (
        TIME_NAMES.fullmatch(row[0]) or UNIT.fullmatch(row[0]) or row[0].lower() == "sequence"
    )


def _spoilt_line(rows: list[list[str]], numeric: tuple[int, ...], skip: int, has_header: bool) -> int | None:
    """A line of samples that would otherwise be passed over as preamble, or whose column would be as a comment."""
    before = [number for number in range(skip) if any(rows[number])]
    if len(before) > 1 and (found := set(_numeric(rows[before[-1]])) & set(numeric)):
        after_samples = set(numeric) <= set(_numeric(rows[before[-2]]))
        lacks_time = has_header and found == set(numeric[1:]) and _is_setting(rows[before[-1]])
        if after_samples or lacks_time:
            return before[-1]
    grouped = re.compile(r"[+-]?\d[\d.,'\s]*\d")  # thousands separators
    return (
        skip if any(grouped.fullmatch(cell) and not CELL.fullmatch(cell) for cell in rows[skip][numeric[0] :]) else None
    )
