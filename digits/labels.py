"""Labels of boards, and scores against them."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from hw.errors import UserError
from hw.tables import read_table
from rawsense.results import Results, Share

HITS = 5  # right boards in a row that activate the rune


class State(NamedTuple):
    """Both are empty for no reading. A label with a password alone leaves the grid unscored."""

    password: str
    grid: str

    def met_by(self, read: "State") -> bool:
        return read == self or (bool(self.password) and not self.grid and read.password == self.password)


def _digits(text: str, count: int, path: Path) -> str:
    digits = "" if text.lower() == "none" else re.sub(r"[\s/']|\.0$", "", text)
    if digits and not re.fullmatch(f"[0-9]{{{count}}}", digits):
        raise UserError(f"{path}: expected {count} digits or none, and found {text[:40]!r}. Save the column as text.")
    return digits


def read_labels(path: Path) -> list[tuple[str, State]]:
    """The rows of a CSV file with the column `password`, and perhaps `grid` and `file`."""
    return [
        (
            row.get("file", "").replace("\\", "/"),
            State(_digits(row["password"], 5, path), _digits(row.get("grid", ""), 9, path)),
        )
        for row in read_table(path, ["password"], ["grid", "file"])
    ]


def labels_by_file(path: Path, files: Sequence[Path], sources: Sequence[str]) -> list[list[State]]:
    """Each file's labels in order. A row names its file from the CSV's folder, or as predictions.csv does."""
    rows = read_labels(path)
    if not any(name for name, _ in rows):
        if len(files) > 1:
            raise UserError(f"{path} needs a column named file, since there are several files to score.")
        return [[state for _, state in rows]]
    names = Counter(file.name for file in files)
    by_place = {file.resolve(): index for index, file in enumerate(files)}
    by_name = {file.name: index for index, file in enumerate(files) if names[file.name] == 1}
    by_name |= {source: index for index, source in enumerate(sources)}
    found: list[list[State]] = [[] for _ in files]
    for name, state in rows:
        if (index := by_place.get((path.parent / name).resolve(), by_name.get(name))) is not None:
            found[index].append(state)
    if not any(found):
        raise UserError(f"{path} labels none of the files in input=. Its first row names {rows[0][0]!r}.")
    return found


def reported_once(truth: Sequence[State], reported: Sequence[State]) -> list[bool]:
    """For each true state, whether it was reported in its turn, and no more often than it was shown."""
    alone = {state.password for state in truth if not state.grid}
    shown = set(truth)
    read = [
        State(state.password, "") if state.password in alone and state not in shown else state for state in reported
    ]
    blocks = SequenceMatcher(None, truth, read, autojunk=False).get_matching_blocks()
    matched = {block.a + step for block in blocks for step in range(block.size)}
    surplus = Counter(read) - Counter(truth)
    return [index in matched and state not in surplus for index, state in enumerate(truth)]


def activations(right: Sequence[bool]) -> int:
    """The paper's count: one for every five boards in a row that were read right."""
    return "".join("1" if each else "0" for each in right).count("1" * HITS)


def score_states(truth: Sequence[State], reported: Sequence[State], seconds: float) -> Results:
    right = reported_once([state for state in truth if state.password], reported)
    return Results(
        {
            "accuracy": Share.of(right),
            "other_states": len(reported) - sum(right),
            "activations_per_minute": 60 * activations(right) / seconds if seconds else 0.0,
        }
    )
