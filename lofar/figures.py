"""The LOFAR picture, its weight maps, and the timeline."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lofar.analysis import decibels
from rawsense.results import Results
from rawsense.system import Figures

MOST_POINTS = 2000


def _panels(columns: int, height: float, right: float, **grid: Any) -> tuple[Figure, Any]:
    """With fixed margins, which halves the time to draw: a good part of classifying a file."""
    margins = {"left": 0.12, "right": right, "bottom": 0.5 / height, "top": 1 - 0.35 / height, "wspace": 0.3}
    figure = Figure(figsize=(6.4, height))
    axes = figure.subplots(1, columns, gridspec_kw=margins | grid)
    for axis in figure.axes:
        axis.locator_params(nbins=5)
    return figure, axes


def _extent(example: dict[str, np.ndarray]) -> tuple[float, ...]:
    hertz = example["hertz"]
    half = (hertz[1] - hertz[0]) / 2
    return *example["seconds"], hertz[0] - half, hertz[-1] + half


def lofargram(example: dict[str, np.ndarray]) -> Figure:
    levels = decibels(example["picture"]).T
    figure, (mean, axis) = _panels(2, 4.0, 0.95, width_ratios=[1, 4], wspace=0.05)
    darkest = np.percentile(levels, 10)
    image = axis.imshow(
        levels, origin="lower", aspect="auto", extent=_extent(example), cmap="magma", vmin=darkest, interpolation="none"
    )
    axis.set(xlabel="time (s)", yticks=[])
    # Faint lines drown in each frame's noise, and show only in the mean.
    mean.plot(10 * np.log10(np.mean(10 ** (levels / 10), axis=1)), example["hertz"], linewidth=0.6)
    mean.set(xlabel="mean (dB)", ylabel="frequency (Hz)", ylim=axis.get_ylim())
    mean.locator_params("x", nbins=2)
    axis.set_title(str(example["title"][0])[:70])
    figure.colorbar(image, label="relative power (dB)", ticks=MaxNLocator(4))
    return figure


def weights(example: dict[str, np.ndarray]) -> Figure:
    figure, (left, right) = _panels(2, 3.0, 0.98)
    image = left.imshow(
        example["spatial"].T, origin="lower", aspect="auto", extent=_extent(example), interpolation="none"
    )
    figure.colorbar(image, ticks=MaxNLocator(3))
    left.set(xlabel="time (s)", ylabel="frequency (Hz)", title="Spatial weights")
    right.stairs(example["channel"], fill=True)
    right.set(xlabel="channel", title="Channel weights")
    return figure


def timeline(decisions: dict[str, np.ndarray], classes: list[str]) -> Figure:
    """Each class's probability at the middle of each picture. A long timeline is averaged."""
    table = np.column_stack([(decisions["start"] + decisions["time"]) / 2, decisions["probabilities"]])
    table = np.stack([part.mean(axis=0) for part in np.array_split(table, min(len(table), MOST_POINTS))])
    figure, axis = _panels(1, 3.0, 0.78)
    drawn = axis.plot(table[:, 0], table[:, 1:], ".-", markersize=4, linewidth=0.8)
    axis.set(xlabel="time (s)", ylabel="probability", ylim=(-0.05, 1.05), title="Timeline")
    if len(classes) <= 10:
        figure.legend(drawn, [name[:14] for name in classes], loc="center right")
    return figure


def figures(results: Results) -> Figures:
    if example := results.group("example"):
        yield "lofar", lofargram(example)
    if "spatial" in example:
        yield "weights", weights(example)
    if decisions := results.group("decisions"):
        yield "timeline", timeline(decisions, results.classes)
