"""Figure helpers, and the figures that every system gets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rawsense.results import Results
from rawsense.system import Figures
from rawsense.tables import Row


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (6.4, 4.0), **options: Any
) -> tuple[Figure, Any]:
    """A figure of `size` inches and its axes, without pyplot's global state."""
    figure = Figure(figsize=size, layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def montage(pictures: np.ndarray, title: str, columns: int = 10, cmap: str = "gray", **options: Any) -> Figure:
    """Pictures (count, height, width) tiled in one image, which draws far faster than an axis for each."""
    count, height, width = pictures.shape
    columns, gap = min(columns, count), max(1, width // 14)
    rows = -(-count // columns)
    tiles = np.full((rows * columns, height + gap, width + gap), np.nan, np.float32)
    tiles[:count, :height, :width] = pictures
    sheet = tiles.reshape(rows, columns, height + gap, width + gap).swapaxes(1, 2).reshape(rows * (height + gap), -1)
    figure, axis = panels(size=(6.4, min(8.0, 6.2 * sheet.shape[0] / sheet.shape[1]) + 0.5))
    axis.imshow(sheet[:-gap, :-gap], cmap=cmap, interpolation="none", **options)
    axis.set_title(title)
    axis.set_axis_off()
    return figure


def _interval(row: Row, metric: str) -> tuple[float, float]:
    """A row's interval belongs to the figure that it counts in `correct` and `total`, and to no further column."""
    counted = "total" in row and round(row[metric] * row["total"]) == row["correct"]
    return (row["low"], row["high"]) if counted else (row[metric], row[metric])


def lines(
    rows: Sequence[Row], x: str, metric: str = "accuracy", by: str | None = None, percent: bool = True, unit: str = ""
) -> Figure:
    """A table's `metric` against its column `x`, with a line for each value of `by` and the paper's points dashed."""
    figure, axis = panels()
    scale = 100 if percent else 1
    for index, name in enumerate(dict.fromkeys(row.get(by or "") for row in rows)):
        own = sorted((row for row in rows if row.get(by or "") == name), key=lambda row: row[x])
        label = "ours" if by is None else name if isinstance(name, str) else f"{by} = {name}"
        if ours := [row for row in own if row.get(metric) is not None]:
            at = [row[x] for row in ours]
            axis.plot(at, [scale * row[metric] for row in ours], "o-", color=f"C{index}", markersize=4, label=label)
            low, high = scale * np.transpose([_interval(row, metric) for row in ours])
            axis.fill_between(at, low, high, color=f"C{index}", alpha=0.15, linewidth=0)
        if quoted := [row for row in own if row.get("paper") is not None]:
            axis.plot([row[x] for row in quoted], [scale * row["paper"] for row in quoted], "x--", color=f"C{index}")
    if any(row.get("paper") is not None for row in rows):
        axis.plot([], [], "x--", color="grey", label="the paper's")
    axis.set(
        xlabel=f"{x.replace('_', ' ')} ({unit})" if unit else x,
        ylabel=metric.replace("_", " ") + (" (%)" if percent else ""),
    )
    axis.grid(alpha=0.3)
    axis.legend(fontsize="small")
    return figure


def curves(history: dict[str, np.ndarray]) -> Figure:
    figure, (left, right) = panels(1, 2, (6.4, 2.8))
    epochs = np.arange(1, len(history["loss"]) + 1)
    left.plot(epochs, history["loss"], ".-")
    left.set(xlabel="epoch", ylabel="training loss")
    right.plot(epochs, 100 * history["val_accuracy"], ".-", color="C1")
    right.set(xlabel="epoch", ylabel="validation accuracy (%)")
    return figure


def confusion(labels: np.ndarray, predicted: np.ndarray, classes: Sequence[str]) -> Figure:
    size = len(classes)
    counts = np.bincount(labels * size + predicted, minlength=size * size).reshape(size, size)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure, axis = panels(size=(5.6, 5.2))
    axis.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axis.set(xlabel="predicted", ylabel="true", title="Confusion matrix")
    if size <= 30:
        names = [name[:24] for name in classes]
        axis.set_xticks(range(size), names, rotation=90 if max(map(len, names)) > 3 else 0)
        axis.set_yticks(range(size), names)
        for row, column in np.argwhere(counts):
            style = {"color": "white" if shares[row, column] > 0.5 else "black", "fontsize": min(9, 100 / size)}
            axis.text(column, row, counts[row, column], ha="center", va="center", in_layout=False, **style)
    return figure


def common_figures(results: Results) -> Figures:
    if history := results.group("history"):
        yield "curves", curves(history)
    found = results.group("predictions")
    if results.classes and len(found.get("label", ())):
        known = (found["label"] >= 0) & (found["predicted"] >= 0)
        yield "confusion", confusion(found["label"][known], found["predicted"][known], results.classes)
