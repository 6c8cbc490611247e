"""Text trace formats, which are read whole."""

import csv
import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hw.errors import UserError
from hw.traces.layout import HEAD_LINES, Column, Layout, find_layout
from hw.traces.trace import Gaps, TraceFile, check_size, in_memory, reading, time_axis


def _table(path: Path, layout: Layout, head: list[str]) -> Any:
    import pandas as pd

    separator = r"\s+" if layout.separator == " " else layout.separator
    # A title's stray quote must swallow no rows.
    quoting = csv.QUOTE_MINIMAL if '"' in "".join(head[layout.skip :]) else csv.QUOTE_NONE
    options = {"sep": separator, "decimal": layout.decimal, "skiprows": layout.skip, "quoting": quoting}
    read = partial(pd.read_csv, path, header=None, dtype=float, encoding_errors="replace", **options)
    with suppress(ValueError):  # rows of bare numbers are parsed on all cores; the options below keep pandas to one
        return read()
    return read(usecols=[column.index for column in layout.columns], skipinitialspace=True, comment="#")


def read_columns(path: Path) -> tuple[Layout, list[np.ndarray]]:
    check_size(path)
    with reading(path, "table of numbers"):
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            head = list(itertools.islice(file, HEAD_LINES))
        layout = find_layout(head, path)
        table = _table(path, layout, head)
    columns = [table[column.index].to_numpy() for column in layout.columns]
    if np.isnan(columns[0]).any():  # rows of separators alone
        kept = ~np.isnan(columns).all(axis=0)
        columns = [values[kept] for values in columns]
    return layout, columns


def _counts_up(values: np.ndarray) -> bool:
    return len(values) > 1 and values[-1] - values[0] == len(values) - 1 and values[1] - values[0] == 1


def _is_axis(column: Column, values: np.ndarray) -> bool:
    """Whether the first of several columns is time or a count of rows, and not a channel."""
    if column.is_time or column.is_index:
        return True
    return not column.unit and len(values) > 2 and time_axis(values[:10_000])[0] is not None and np.ptp(values[:50]) > 0


@contextmanager
def open_csv(path: Path) -> Iterator[TraceFile]:
    layout, values = read_columns(path)
    pairs = list(zip(layout.columns, values, strict=True))
    rate, gaps = 1 / layout.interval if layout.interval else None, Gaps()
    axes = [pairs.pop(0)] if len(pairs) > 1 and _is_axis(*pairs[0]) else []
    if len(pairs) > 1:  # a time column after the row count, or one for each channel
        axes += [pair for pair in pairs if pair[0].is_time and pair[0].name.lower() != "x"]
        pairs = [pair for pair in pairs if not any(pair is axis for axis in axes)]
    for column, axis in axes:
        if not np.isfinite(axis).all():
            raise UserError(f"{path}: the time of sample {np.isfinite(axis).argmin()} is missing or not a number.")
        if not column.is_index and (column.unit == "s" or not _counts_up(axis)):
            rate, gaps = time_axis(axis * column.factor if column.factor != 1 else axis, layout.interval)
            break
    if not pairs:
        raise UserError(f"{path} holds times, and no samples.")
    samples = np.stack([volts * column.factor if column.factor != 1 else volts for column, volts in pairs]).T
    yield in_memory(path, samples, [column.name or str(index) for index, (column, _) in enumerate(pairs)], rate, gaps)


@contextmanager
def open_lvm(path: Path) -> Iterator[TraceFile]:
    import lvm_read

    check_size(path)
    with reading(path, "LabVIEW measurement file"), path.open(encoding="utf-8-sig", errors="replace") as file:
        # lvm_read.read would load a pickle that lies beside the file.
        content = lvm_read.read_str(file.read())
        segments = [content[index] for index in range(content["Segments"])]
        names = segments[0]["Channel names"]
        data = np.concatenate([segment["data"][:, : len(names) - (names[-1] == "Comment")] for segment in segments])
        interval = float(segments[0]["Delta_X"][0])
    filled = [index for index in range(data.shape[1]) if np.isfinite(data[:, index]).any()]
    channels = [index for index in filled if names[index] != "X_Value"]
    if not channels:
        raise UserError(f"{path} holds no samples.")
    rate, gaps = 1 / interval if interval > 0 else None, Gaps()
    if names[filled[0]] == "X_Value":
        rate, gaps = time_axis(data[:, filled[0]], interval)
    yield in_memory(path, data[:, channels], [names[index] for index in channels], rate, gaps)
