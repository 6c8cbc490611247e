"""A recording's events and their graph, and a stream's decisions."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from rawsense.reports.plots import panels
from rawsense.results import Results
from rawsense.system import Figures

MAX_DECISIONS = 5000


def _dots(axis: Any, x: np.ndarray, y: np.ndarray, polarity: np.ndarray, size: float) -> None:
    colours = np.array([[0.0, 0.47, 0.55], [0.82, 0.29, 0.36]])[(polarity > 0).astype(int)]
    axis.scatter(x, y, size, colours, linewidths=0, rasterized=True, zorder=2)


def events_and_graph(example: dict[str, np.ndarray]) -> Figure:
    x, y, milliseconds, polarity = example["events"].T
    figure, axes = panels(1, 2 + ("nodes" in example), (9.0, 3.4))
    _dots(axes[0], milliseconds, y, polarity, 2)
    axes[0].set(xlabel="time (ms)", ylabel="y", title="Events: ON red, OFF blue")
    _dots(axes[1], x, y, polarity, 3)
    axes[1].set(xlabel="x", title="Seen from the front", aspect="equal")
    if "nodes" in example:
        nodes, pairs = example["nodes"], np.unique(np.sort(example["edges"], axis=1), axis=0)
        axes[2].add_collection(LineCollection(list(nodes[pairs, :2]), colors="0.6", linewidths=0.4, rasterized=True))
        _dots(axes[2], nodes[:, 0], nodes[:, 1], nodes[:, 2], 6)
        axes[2].set(xlabel="x", title=f"{len(nodes)} nodes, {len(pairs)} joined pairs", aspect="equal")
    width, height = example["size"]
    for index, axis in enumerate(axes):
        axis.set(ylim=(height, -1), **({"xlim": (-1, width)} if index else {}))
    return figure


def timeline(decisions: dict[str, np.ndarray], truth: np.ndarray | None, classes: list[str]) -> Figure:
    rows = slice(None, None, 1 + len(decisions["time"]) // MAX_DECISIONS)
    time = decisions["time"][rows]
    figure, (top, bottom) = panels(2, 1, sharex=True, height_ratios=[3, 1])
    if truth is not None:
        top.plot(time, truth[rows], "o", color="0.8", label="shown", rasterized=True)
    top.plot(time, decisions["predicted"][rows], ".", markersize=4, label="decided", rasterized=True)
    if len(classes) <= 30:
        top.set_yticks(range(len(classes)), [name[:24] for name in classes])
    figure.legend(loc="outside upper right", ncols=2)
    bottom.plot(time, decisions["events"][rows], linewidth=0.8)
    bottom.set(xlabel="end of the window (s)", ylabel="events")
    return figure


def figures(results: Results) -> Figures:
    if example := results.group("example"):
        yield "events", events_and_graph(example)
    if decisions := results.group("decisions"):
        yield "decisions", timeline(decisions, results.arrays.get("truth/label"), results.classes)
