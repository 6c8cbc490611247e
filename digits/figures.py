"""The figures of digit jobs, from their stored arrays."""

import numpy as np
from matplotlib.figure import Figure

from digits.classes import SEGMENT
from rawsense.reports.plots import montage, panels
from rawsense.results import Results
from rawsense.system import Figures


def per_digit(labels: np.ndarray, predicted: np.ndarray) -> Figure:
    figure, axis = panels(size=(6.4, 3.0))
    for kind, name in enumerate(("handwritten", "seven-segment")):
        if len(classes := np.unique(labels[labels // SEGMENT == kind])):
            shares = [100 * np.mean(predicted[labels == label] % SEGMENT == label % SEGMENT) for label in classes]
            axis.plot(classes % SEGMENT, shares, "os"[kind], color=f"C{kind}", label=name)
    axis.set(xticks=range(10), xlabel="digit", ylabel="digit right (%)", title="Accuracy for each digit")
    axis.grid(alpha=0.3)
    axis.legend(fontsize="small")
    return figure


def gallery(pictures: np.ndarray, title: str, columns: int, captions: list[str] | None = None) -> Figure:
    """Colour or grey pictures in one image, each above its caption."""
    count, height, width = pictures.shape[:3]
    columns, across, down = min(columns, count), width + max(2, width // 40), height + (height // 2 if captions else 6)
    sheet = np.full((-(-count // columns) * down, max(columns, 6 * bool(captions)) * across, 3), 255, np.uint8)
    figure, axis = panels(size=(6.4, 6.2 * sheet.shape[0] / sheet.shape[1] + 0.5))
    for index, picture in enumerate(pictures):
        x, y = index % columns * across, index // columns * down
        sheet[y : y + height, x : x + width] = picture.reshape(height, width, -1)
        if captions:
            axis.text(x + width / 2, y + 1.05 * height, captions[index], ha="center", va="top", size=7, in_layout=False)
    axis.imshow(sheet, interpolation="none")
    axis.set_title(title)
    axis.set_axis_off()
    return figure


def by_layer(layers: dict[str, np.ndarray], title: str, side: int) -> Figure:
    """A row for each convolution. Each map has its own grey scale."""
    columns, tiles = min(map(len, layers.values())), []
    for maps in layers.values():
        nearest = np.arange(side) * maps.shape[1] // side
        large = maps[:columns, nearest][:, :, nearest]
        low, span = large.min(axis=(1, 2), keepdims=True), np.ptp(large, axis=(1, 2), keepdims=True)
        tiles.append((large - low) / np.maximum(span, 1e-9))
    return montage(np.concatenate(tiles), title, columns)


def figures(results: Results) -> Figures:
    if len((found := results.group("predictions")).get("label", ())):
        yield "per_digit", per_digit(found["label"], found["predicted"])
    if len((wrong := results.group("misread")).get("label", ())):
        short = [f"{name[0]}{name[-1]}" for name in results.classes]
        captions = [
            f"{short[a]}\N{RIGHTWARDS ARROW}{short[b]}" for a, b in zip(wrong["label"], wrong["predicted"], strict=True)
        ]
        yield "misread", gallery(wrong["crops"], "Misread crops, true and read (h: hand, s: segment)", 12, captions)
    if features := results.group("features"):
        yield "feature_maps", by_layer(features, "Feature maps of a handwritten 2, a row for each convolution", 48)
    if kernels := results.group("kernels"):
        yield "kernels", by_layer(kernels, "Kernels on the first input plane, a row for each convolution", 60)
    if "boards/pictures" in results.arrays:
        yield "boards", gallery(results.arrays["boards/pictures"], "Boards as read, with the path of the hits", 2)
