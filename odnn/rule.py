"""The paper's design rule: the spacing at which a plate just catches the strokes' first-order spectrum."""

import numpy as np

from odnn.design import Design
from rawsense.results import Results


def stroke_width(pictures: np.ndarray) -> float:
    """The median width, in pixels, of bright strokes: that of the bar with each picture's area and perimeter."""
    ink = pictures.astype(np.float32)
    ink = np.pad(ink / np.maximum(ink.max(axis=(1, 2), keepdims=True), 1e-9), ((0, 0), (1, 1), (1, 1)))
    down, across = np.diff(ink, axis=1), np.diff(ink, axis=2)
    slope = np.hypot(down[:, :, 1:] + down[:, :, :-1], across[:, 1:] + across[:, :-1]) / 2
    area, perimeter = ink.sum(axis=(1, 2)), slope.sum(axis=(1, 2))
    return float(np.median((perimeter - np.sqrt((perimeter**2 - 16 * area).clip(0))) / 4))


def suggest_distance(*, aperture: float, stroke: float, wavelength: float) -> float:
    """The period 2 x stroke leaves at the angle wavelength / (2 x stroke), and must just reach the aperture's edge."""
    return aperture * stroke / wavelength


def design_rule(design: Design, pictures: np.ndarray, examples: np.ndarray) -> Results:
    """The rule for `pictures`, with the spectra of `examples`. Frequencies are in cycles a pixel."""
    stroke = stroke_width(pictures)
    if not stroke:
        return Results(notes=["The pictures have no strokes, so the design rule suggests no distance."])
    aperture, pixel = design.size * design.pitch, design.enlarge * design.pitch
    distance = suggest_distance(aperture=aperture, stroke=stroke * pixel, wavelength=design.wavelength)
    side = max(96, design.picture)
    spectra = abs(np.fft.fftshift(np.fft.fft2(examples, (side, side)), axes=(1, 2)))
    arrays = {
        "rule/spectra": (spectra / np.maximum(spectra.max(axis=(1, 2), keepdims=True), 1e-9)).astype(np.float16),
        "rule/cutoff": np.array(1 / (2 * stroke)),
        "rule/passed": np.array(distance / design.distance / (2 * stroke)),
    }
    return Results({"stroke_pixels": stroke, "suggested_distance": distance}, arrays)
