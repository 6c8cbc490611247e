"""A job's figures, from its stored arrays."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rawsense.reports.plots import montage, panels
from rawsense.results import Results
from rawsense.system import Figures


def _light(found: dict[str, np.ndarray]) -> Figure:
    planes, side = found["planes"], float(found["detector"])
    names = ["object", *(f"plate {number}" for number in range(1, len(planes) - 1)), "detector plane"]
    rows = -(-(len(planes) + 1) // 3)
    figure, grid = panels(rows, 3, (6.4, 2.25 * rows))
    axes = grid.ravel()
    for axis, plane, name, share in zip(axes, planes, names, found["share"], strict=False):
        axis.imshow(np.sqrt(plane), cmap="inferno", interpolation="none")
        axis.set_title(f"{name}: {100 * share:.3g} %")
    for top, left in found["corners"]:
        box = Rectangle((left - 0.5, top - 0.5), side, side, fill=False, color="cyan", linewidth=0.5)
        axes[len(planes) - 1].add_artist(box)
    for axis in axes[:-1]:
        axis.set_axis_off()
    axes[-1].stairs(100 * found["powers"], np.arange(len(found["powers"]) + 1) - 0.5, fill=True)
    axes[-1].set(xlabel="detector", title=f"on detectors: {100 * found['powers'].sum():.3g} %")
    figure.suptitle("One object's amplitude on each plane, and the share of its light that is left")
    return figure


def _spectra(found: dict[str, np.ndarray]) -> Figure:
    spectra = found["spectra"].astype(np.float32)
    figure = montage(np.sqrt(spectra), "Spectra: the strokes' cut-off (cyan), what a plate catches (white)", 5, "magma")
    side = spectra.shape[-1]
    step = side + max(1, side // 14)  # as `montage` tiles them
    for row, column in (divmod(index, 5) for index in range(len(spectra))):
        for name, colour, style in (("cutoff", "cyan", "-"), ("passed", "white", "--")):
            half = min(float(found[name]), 0.5) * side
            corner = column * step + side // 2 - half, row * step + side // 2 - half
            box = Rectangle(corner, 2 * half, 2 * half, fill=False, color=colour, linestyle=style, linewidth=0.6)
            figure.axes[0].add_artist(box)
    return figure


def job_figures(results: Results) -> Figures:
    if (phases := results.arrays.get("plates/phase")) is not None:
        yield "plates", montage(phases, "The plates' phases, from 0 to 2π", 3, "twilight", vmin=0, vmax=2 * np.pi)
    if found := results.group("light"):
        yield "light", _light(found)
    if found := results.group("rule"):
        yield "spectra", _spectra(found)
