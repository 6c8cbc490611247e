"""The figures of a single-pixel job."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rawsense.reports.plots import montage, panels
from rawsense.results import Results
from rawsense.system import Figures
from rawsense.tables import Row

NAMED = 16  # objects in the figure of a trace


def _trace(results: Results) -> Figure:
    trace, decisions = results.group("trace"), results.group("decisions")
    milliseconds = 1e3 * trace["time"]
    figure, axis = panels(size=(6.4, 3.0))
    axis.plot(milliseconds, trace["reading"], linewidth=0.4, label="readings")
    axis.plot(milliseconds, trace["threshold"], linewidth=0.8, label="threshold")
    shown = np.flatnonzero(decisions.get("time", np.zeros(0)) < trace["time"][-1])
    if len(shown) > NAMED:
        axis.set_xlim(milliseconds[0], 1e3 * decisions["start"][NAMED])
    for index in shown[:NAMED]:
        name = "?" if decisions["predicted"][index] < 0 else results.classes[decisions["predicted"][index]][:8]
        axis.text(1e3 * decisions["time"][index], 1.02, name, ha="center", transform=axis.get_xaxis_transform())
    axis.set(xlabel="time (ms)", ylabel="detector (V)")
    axis.legend(loc="upper right", fontsize="small")
    return figure


def job_figures(results: Results) -> Figures:
    design = results.group("design")
    if "pictures" in design:
        pictures = design["pictures"]
        if design["peaks"].size:
            kernels = pictures[::2] - pictures[1::2]
            yield "kernels", montage(kernels, "Kernels (red: P+, blue: P-)", 5, "RdBu_r", vmin=-1, vmax=1)
        else:
            yield "pictures", montage(pictures, "Binary pictures, in the order of showing", 6)
    if len(results.arrays.get("trace/time", ())):
        yield "trace", _trace(results)
    if "scan/image" in results.arrays:
        yield "scan", montage(results.arrays["scan/image"][None], "What the DMD sees")


def camera_frame(objects: np.ndarray, rig: dict[str, Any], exposure: float = 1 / 60) -> np.ndarray:
    """The field, averaged while the track moves for one exposure, with the middle object central at half time."""
    size = objects.shape[1]
    pitch, travel = (round(size * length / rig["object_size"]) for length in (rig["spacing"], rig["speed"] * exposure))
    strip = np.hstack([np.pad(picture, ((0, 0), (0, pitch - size))) for picture in objects]).astype(np.float32)
    shifts = len(objects) // 2 * pitch + np.arange(travel + 1) - travel // 2
    return strip.take(shifts[:, None] + np.arange(size), axis=1, mode="wrap").mean(axis=1)


def headline(jobs: Sequence[tuple[Row, Results]]) -> Figure:
    """Accuracy against speed for each method, beside what a camera sees."""
    figure = Figure(figsize=(8.6, 3.9), layout="constrained")
    chart, camera = figure.subfigures(1, 2, width_ratios=[2.3, 1], squeeze=False)[0]
    axis = chart.subplots()
    for method, colour in (("spc/motion", "C0"), ("spc/paper", "C1")):
        rows = [row for row, _ in jobs if row["method"] == method]
        for metric, style, unit in (("object_accuracy", "o-", "object"), ("window_accuracy", ".:", "window")):
            points = np.array([(row["speed"], 100 * row[metric]) for row in rows if metric in row]).reshape(-1, 2)
            axis.plot(*points.T, style, color=colour, markersize=4, label=f"{method}, per {unit} (simulated)")
    if quoted := [(row["speed"], 100 * row["paper"]) for row, _ in jobs if "paper" in row]:
        axis.plot(*np.array(quoted).T, "kx", label="the paper's real rig, per window")
    axis.set(xlabel="speed (m/s)", ylabel="accuracy (%)", ylim=(0, 101))
    axis.grid(alpha=0.3)
    axis.legend(fontsize="small", loc="lower left")
    scenes = list({row["speed"]: job for row, job in jobs if "scene/objects" in job.arrays}.items())
    camera.suptitle("A camera at 60 frames/s (simulated)", fontsize="medium")
    for index, view in enumerate(camera.subplots(3, 2).flat):
        view.set_axis_off()
        if index < len(scenes):
            speed, job = scenes[index if index < 5 else -1]
            view.imshow(camera_frame(job.arrays["scene/objects"], job.config["hardware"]), cmap="gray", vmin=0)
            view.set_title(f"{speed:g} m/s", fontsize="small")
    return figure
