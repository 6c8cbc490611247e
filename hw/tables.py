"""Small CSV files with named columns, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from hw.errors import UserError

SEPARATORS = ",;\t|"
MAX_BYTES = 200_000_000


def read_rows(path: Path, separator: str) -> list[list[str]]:
    """The rows that hold anything, with their cells stripped."""
    if not path.is_file():
        raise UserError(f"{path} is not a file.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than the {MAX_BYTES // 10**6} MB that a table may have.")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [
                [cell.strip() for cell in row] for row in csv.reader(file, delimiter=separator, skipinitialspace=True)
            ]
    except (UnicodeDecodeError, csv.Error) as error:
        raise UserError(f"{path} is not a CSV file in UTF-8 ({error}). Save it as 'CSV UTF-8'.") from error
    return [row for row in rows if any(row)]


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[dict[str, str]]:
    """The rows below the first line that names every `required` column, in any letter case and order.

    Each row has the required columns, and those of `optional` that the header names. Notes starting with # are skipped.
    """
    found = []
    for separator in SEPARATORS:
        rows = read_rows(path, separator)
        for index, row in enumerate(rows[:100]):
            if set(required) <= set(header := [re.sub(r"[\s-]+", "_", cell.lstrip("# ").lower()) for cell in row]):
                found.append((header, rows[index + 1 :]))
                break
    if not found:
        raise UserError(f"{path} has no header line with the column(s) {', '.join(required)}.")
    header, rows = max(found, key=lambda table: len(table[0]))
    names = [name for name in (*required, *optional) if name in header]
    if twice := [name for name in names if header.count(name) > 1]:
        raise UserError(f"{path} has two columns named {twice[0]}.")
    table = []
    for row in rows:
        cells = dict(zip(header, row, strict=False))
        if row[0].startswith("# ") or all(cells.get(name, "").lower() == name for name in required):
            continue
        if any(row[len(header) :]):
            raise UserError(f"{path} has more cells than columns in the row: {', '.join(row)[:80]}")
        if empty := [name for name in required if not cells.get(name)]:
            raise UserError(f"{path} has no {empty[0]} in the row: {', '.join(row)[:80]}")
        table.append({name: cells.get(name, "") for name in names})
    if not table:
        raise UserError(f"{path} has no rows below its header.")
    return table


def number(text: str, path: Path) -> float:
    """A finite number from a cell, with a decimal point or comma."""
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", plain := text.replace("−", "-")):
        raise UserError(f"{path}: expected a number, and found {text[:40]!r}.")
    return float(plain.replace(",", "."))
