"""Writing files so that a kill never leaves half of one, and finding a user's input files."""

import csv
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from hw.errors import UserError

PARTIAL = ".partial-"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` once it has been written without error."""
    temporary = path.with_name(PARTIAL + path.name)
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def _inert(value: object) -> object:
    """Spreadsheets run text that starts like a formula; a leading apostrophe keeps it text."""
    return "'" + value if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def write_csv(path: Path, rows: Sequence[Mapping[str, object]], columns: Sequence[str] = ()) -> None:
    columns = columns or list(dict.fromkeys(key for row in rows for key in row))
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, columns))
        writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)


def visible(path: Path) -> bool:
    return not path.name.startswith(".") and path.name.lower() not in ("__macosx", "thumbs.db", "desktop.ini")


def walk(folder: Path) -> list[Path]:
    """Every visible file below `folder`, sorted. Linked folders are followed, each once along a path."""
    found: list[Path] = []

    def descend(parent: Path, above: frozenset[Path]) -> None:
        if (real := parent.resolve()) in above:
            return
        for entry in sorted(filter(visible, parent.iterdir())):
            if entry.is_dir():
                descend(entry, above | {real})
            else:
                found.append(entry)

    descend(folder, frozenset())
    return found


def input_files(path: Path, suffixes: Collection[str]) -> list[Path]:
    """`path` itself, or the files below it that end in one of the lower-case `suffixes`."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise UserError(f"{path} does not exist.")
    if files := [file for file in walk(path) if file.suffix.lower() in suffixes]:
        return files
    raise UserError(f"{path} holds no file ending in {', '.join(sorted(suffixes))}.")
