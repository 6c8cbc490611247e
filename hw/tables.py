"""Small CSV files with named columns, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from hw.errors import UserError

SEPARATORS = ",;\t|"
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?")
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


def _key(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.lstrip("# ").lower())


def _below_header(rows: list[list[str]], required: Sequence[str]) -> list[list[str]]:
    """From the first line that names every required column; with none required, from the first full line."""
    widest = max((sum(map(bool, row)) for row in rows[:100]), default=0)
    for index, row in enumerate(rows[:100]):
        if set(required) <= set(map(_key, row)) and (required or sum(map(bool, row)) >= max(widest - 1, 2)):
            return rows[index:]
    return []


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), *, others: bool = False
) -> list[dict[str, str]]:
    """The rows below the first line that names every `required` column, in any letter case and order.

    Each row has the required columns, those of `optional` that the header names, and with `others` every further
    named column. Notes starting with # are skipped.
    """
    found = [lines for separator in SEPARATORS if (lines := _below_header(read_rows(path, separator), required))]
    if not found:
        raise UserError(f"{path} has no header line that names its columns: {', '.join(required or optional)}.")
    # Decimal commas split rows too, but only the true separator splits the header into words.
    first, *rows = max(found, key=lambda table: sum(not NUMBER.fullmatch(cell) for cell in table[0]))
    header = [_key(cell) for cell in first]
    names = [name for name in header if name and (others or name in (*required, *optional))]
    if twice := [name for name in names if header.count(name) > 1]:
        raise UserError(f"{path} has two columns named {twice[0]}.")
    table = []
    for row in rows:
        cells = dict(zip(header, row, strict=False))
        if row[0].startswith("# ") or row == first:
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
    if not NUMBER.fullmatch(plain := text.replace("−", "-")):
        raise UserError(f"{path}: expected a number, and found {text[:40]!r}.")
    return float(plain.replace(",", "."))
