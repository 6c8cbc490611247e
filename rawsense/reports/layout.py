"""A table's rows as text for people: Markdown, LaTeX, and cells for the HTML report."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rawsense.jobs.sweep import Entry
from rawsense.results import Results, Share, show
from rawsense.tables import Row

CONTEXT = ("data", "rig", "schedule")
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
LATEX |= {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}"} | {sign: f"\\{sign}" for sign in "&%$#_{}"}


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    cells: list[list[str]]
    caption: str  # what all the rows share


def _texts(entry: Entry, row: Row, shares: set[str]) -> dict[str, str]:
    def number(name: str, value: float) -> str:
        return f"{100 * value:.2f}" if name in shares or "accuracy" in name else show(value)

    def heading(name: str) -> str:
        return f"{name} (%)" if name in shares or "accuracy" in name else name

    metric = entry.metric
    texts = {key: "" if value is None else str(value) for key, value in entry.labels.items()}
    spread = f" ± {number(metric, row['spread'])}" if "spread" in row else ""
    texts[heading(metric)] = number(metric, row[metric]) + spread if metric in row else ""
    if "total" in row:
        texts["95 % interval"] = f"{100 * row['low']:.1f} to {100 * row['high']:.1f}"
        texts |= {"correct": str(row["correct"]), "total": str(row["total"])}
    if "paper" in row:
        texts["paper"] = number(metric, row["paper"])
    texts |= {heading(name): number(name, row[name]) for name in entry.extra if name in row}
    return texts | {key: str(row[key]) for key in ("seeds", "unfinished", *CONTEXT) if key in row}


def grids(entries: Sequence[Entry], rows: Sequence[Row], jobs: Sequence[Results]) -> list[Grid]:
    shares = {name for job in jobs for name, value in job.metrics.items() if isinstance(value, Share)}
    made = []
    for section in dict.fromkeys(entry.section for entry in entries):
        texts = [
            _texts(entry, row, shares) for entry, row in zip(entries, rows, strict=True) if entry.section == section
        ]
        values = {key: {text[key] for text in texts if key in text} for key in CONTEXT}
        shared = {key: min(found) for key, found in values.items() if len(found) == 1}
        header = [key for key in dict.fromkeys(key for text in texts for key in text) if key not in shared]
        header.sort(key=lambda key: key in CONTEXT)
        caption = " ".join(f"{key.capitalize()}: {value}." for key, value in shared.items())
        caption += " ± is the standard deviation over seeds." if "seeds" in header else ""
        made.append(Grid(section, header, [[text.get(key, "") for key in header] for text in texts], caption.strip()))
    return made


def _plain(text: str) -> str:
    return re.sub(r"[\\|<\[*`]|(?<!\w)_", r"\\\g<0>", " ".join(text.split()))


def markdown(title: str, parts: Sequence[Grid], notes: Sequence[str]) -> str:
    blocks = [f"# {_plain(title)}"]
    for grid in parts:
        table = [[_plain(cell) for cell in line] for line in (grid.header, *grid.cells)]
        widths = [max(3, *map(len, column)) for column in zip(*table, strict=True)]
        table.insert(1, ["-" * width for width in widths])
        lines = [f"| {' | '.join(cell.ljust(w) for cell, w in zip(line, widths, strict=True))} |" for line in table]
        blocks += [f"## {_plain(grid.title)}" if grid.title else "", "\n".join(lines), _plain(grid.caption)]
    return "\n\n".join(filter(None, [*blocks, *map(_plain, notes)])) + "\n"


def latex(parts: Sequence[Grid]) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join("".join(LATEX.get(sign, sign) for sign in " ".join(cell.split())) for cell in cells) + r" \\"

    lines = []
    for grid in parts:
        lines += [
            "% " + " ".join(f"{grid.title} {grid.caption}".split()),
            rf"\begin{{tabular}}{{{'l' * len(grid.header)}}}",
        ]
        lines += [r"\hline", line(grid.header), r"\hline", *map(line, grid.cells), r"\hline", r"\end{tabular}", ""]
    return "\n".join(lines)
