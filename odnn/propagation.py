"""Scalar diffraction between parallel planes, without the paraxial approximation. Lengths are in metres.

Both methods make a point response and convolve with it linearly, so light that leaves the window is gone.
"""

import logging
import math
from numbers import Real
from typing import Any, Literal

import numpy as np

from hw.errors import UserError

Method = Literal["rayleigh_sommerfeld", "angular_spectrum"]
MAX_SIDE = 4096
NEAR_FIELD = 8  # pitches: closer than this, the point response is too narrow to sample


def choose_method(side: int, wavelength: float, pitch: float, distance: float) -> tuple[Method, str]:
    """The method that is valid on a grid whose longer side has `side` samples, and why."""
    # At an angle t the response has the frequency sin(t) / wavelength, which must stay below 1 / (2 pitch).
    cotangent = math.sqrt(max(0.0, (2 * pitch / wavelength) ** 2 - 1))
    least = max((side - 1) * cotangent, NEAR_FIELD) * pitch
    if abs(distance) >= least:
        return "rayleigh_sommerfeld", f"the grid samples its point response from {1e3 * least:.3g} mm on"
    return "angular_spectrum", f"the grid is too coarse for the point response below {1e3 * least:.3g} mm"


def _rayleigh_sommerfeld(shape: tuple[int, ...], wavelength: float, pitch: float, distance: float) -> np.ndarray:
    """h = z (1/r - ik) exp(ikr) / (2 pi r^2), times a sample's area."""
    y, x = (np.arange(side) * pitch for side in shape)
    r, k = np.sqrt(y[:, None] ** 2 + x**2 + distance**2), 2 * np.pi / wavelength
    return distance * (1 / r - 1j * k) * np.exp(1j * k * r) / (2 * np.pi * r**2) * pitch**2


def _angular_spectrum(shape: tuple[int, ...], wavelength: float, pitch: float, distance: float) -> np.ndarray:
    """The integral of exp(i kz z) over the grid's band, by Gauss quadrature: an FFT with unlimited padding."""
    band = (pitch / wavelength) ** 2  # frequencies are in cycles a sample
    turns = distance / pitch * (math.sqrt(band) - math.sqrt(max(0.0, band - 0.5)))
    panels = math.ceil((max(shape) / 2 + 2 * turns) / 7) + 1
    if band < 0.5:  # evanescent waves begin inside the band, at a kink that needs more points
        panels = max(panels, 48)
    nodes, weights = np.polynomial.legendre.leggauss(32)
    f = (np.arange(panels)[:, None] + (nodes + 1) / 2).ravel() / (2 * panels)
    rows, columns = (np.cos(2 * np.pi * np.outer(f, np.arange(side))) for side in shape)
    weights = np.tile(weights, panels)[:, None] / (2 * panels)
    rows, columns = rows * weights, columns * weights
    summed = []
    for part in np.array_split(f, panels):
        transfer = np.exp(2j * np.pi * distance / pitch * np.sqrt(band - part[:, None] ** 2 - f**2 + 0j))
        summed.append(transfer.real @ columns + 1j * (transfer.imag @ columns))
    return rows.T @ np.concatenate(summed)


def point_response(shape: tuple[int, ...], wavelength: float, pitch: float, distance: float) -> np.ndarray:
    """The field at each offset (rows, columns) >= 0 from one lit sample; it is even in both. complex128."""
    method, reason = choose_method(max(shape), wavelength, pitch, distance)
    logging.getLogger("odnn").info("Propagating by %s: %s.", method, reason)
    make = _rayleigh_sommerfeld if method == "rayleigh_sommerfeld" else _angular_spectrum
    response = make(shape, wavelength, pitch, abs(distance))
    return response if distance >= 0 else response.conj()


def transfer_function(response: np.ndarray) -> np.ndarray:
    """The spectrum of a point response, on a grid large enough that nothing wraps around."""
    from scipy import fft

    offsets = []
    for side in response.shape:
        steps = np.arange(length := fft.next_fast_len(2 * side - 1, real=True))
        offsets.append(np.minimum(steps, length - steps).clip(max=side))
    return fft.fft2(np.pad(response, (0, 1))[np.ix_(*offsets)])


def convolve(field: np.ndarray, transfer: np.ndarray) -> np.ndarray:
    """One hop of `field` (..., rows, columns). An axis at a time, so that rows of padding are never transformed."""
    from scipy import fft

    rows, columns = field.shape[-2:]
    spectrum = fft.fft(fft.fft(field, transfer.shape[0], axis=-2), transfer.shape[1], overwrite_x=True)
    spectrum *= transfer
    return fft.ifft(fft.ifft(spectrum, overwrite_x=True)[..., :columns], axis=-2)[..., :rows, :]


def propagate(field: Any, *, wavelength: float, pitch: float, distance: float) -> np.ndarray:
    """The complex field `distance` further on, on the same grid, in complex128.

    `field` is (..., rows, columns), sampled every `pitch`, and dark outside. A plane wave gains exp(+ikz).
    A negative distance goes backwards; evanescent waves decay either way. The method is logged to "odnn".
    """
    for name, value in {"wavelength": wavelength, "pitch": pitch, "distance": distance}.items():
        if not isinstance(value, Real) or not math.isfinite(value) or (name != "distance" and value <= 0):
            kind = "finite" if name == "distance" else "positive"
            raise UserError(f"{name} must be a {kind} number of metres, not {value!r}.")
    field = np.asarray(field)
    if field.dtype.kind not in "biufc" or field.ndim < 2 or not field.size:
        raise UserError(f"The field must be numbers shaped (..., rows, columns), not {field.dtype} {field.shape}.")
    if max(field.shape[-2:]) > MAX_SIDE:
        raise UserError(f"The field may have at most {MAX_SIDE} samples a side, and is {field.shape[-2:]}.")
    if not np.isfinite(field).all():
        raise UserError("The field holds values that are not finite.")
    field = field.astype(np.complex128)
    if distance == 0:
        return field
    response = point_response(field.shape[-2:], float(wavelength), float(pitch), float(distance))
    return np.ascontiguousarray(convolve(field, transfer_function(response)))
