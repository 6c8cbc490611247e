"""Light through the plates in `keras.ops`, by three routes. A complex tensor is a pair (real, imaginary).

The separable routes lay fields out as (rows, fields, columns): both sides' products then need no transpose.
"""

from typing import Any

import numpy as np
from keras import ops

from odnn.design import Design
from odnn.factors import Factors, detector_modes, quadrature
from odnn.propagation import transfer_function

Pair = tuple[Any, Any]


def pair(values: np.ndarray) -> Pair:
    return values.real.astype(np.float32), values.imag.astype(np.float32)


def times(a: Pair, b: Pair, product: Any = ops.multiply) -> Pair:
    """The complex form of a real `product`. The imaginary part of `a` may be None."""
    if a[1] is None:
        return product(a[0], b[0]), product(a[0], b[1])
    return product(a[0], b[0]) - product(a[1], b[1]), product(a[0], b[1]) + product(a[1], b[0])


def _down(fields: Any, matrix: Any) -> Any:
    rows, _, columns = fields.shape
    return ops.reshape(ops.matmul(matrix, ops.reshape(fields, (rows, -1))), (len(matrix), -1, columns))


def _across(fields: Any, matrix: Any) -> Any:
    rows, _, columns = fields.shape
    return ops.reshape(ops.matmul(ops.reshape(fields, (-1, columns)), matrix.T), (rows, -1, len(matrix)))


def _sandwich(fields: Pair, matrix: np.ndarray) -> Pair:
    """M U M^T for a complex M."""
    return times(times(fields, pair(matrix), _down), pair(matrix), _across)


def _expand(light: Pair, basis: np.ndarray) -> Pair:
    real, imaginary = (_across(_down(part, basis), basis) for part in light)
    return real, imaginary


class Separable:
    """The paraxial routes of `odnn.factors`."""

    def __init__(self, design: Design, factors: Factors, tolerance: float) -> None:
        self.factors, self.basis = factors, factors.basis.astype(np.float32)
        self.entry = factors.spread.T @ (factors.chirp[:, None] * design.placement())
        rows, weights = quadrature(factors, tolerance / 10)
        self.coarse, self.gather = self.basis[rows], weights.T * factors.chirp**2
        modes = detector_modes(design, factors, tolerance)
        self.detectors, self.modes = len(modes), modes.shape[0] * modes.shape[1]
        self.start = pair(modes.reshape(-1, *modes.shape[2:]).swapaxes(0, 1))

    def _hop(self, light: Pair) -> Pair:
        core = self.factors.core
        return times(light, pair(np.outer(core, core)[:, None])) if core.ndim == 1 else _sandwich(light, core)

    def _through(self, light: Pair, plates: Pair, order: Any) -> Pair:
        """From the coefficients that reach the first plate of `order` to those that leave its last."""
        plates = _sandwich((ops.swapaxes(plates[0], 0, 1), ops.swapaxes(plates[1], 0, 1)), self.gather)
        for step, index in enumerate(order):
            plate = plates[0][:, index : index + 1], plates[1][:, index : index + 1]
            behind = times(_expand(self._hop(light) if step else light, self.coarse), plate)
            real, imaginary = (_down(_across(part, self.coarse.T), self.coarse.T) for part in behind)
            light = real, imaginary
        return light

    def plane(self, objects: Pair, plates: Pair) -> Any:
        """The intensity on the detector plane, (objects, size, size)."""
        real, imaginary = (None if part is None else ops.swapaxes(part, 0, 1) for part in objects)
        light = self._through(_sandwich((real, imaginary), self.entry), plates, range(plates[0].shape[0]))
        real, imaginary = _expand(self._hop(light), self.basis)
        return ops.swapaxes(real * real + imaginary * imaginary, 0, 1)

    def powers(self, objects: Pair, plates: Pair) -> Any:
        """Detector powers. By reciprocity, a mode sent backwards is a column of the transmission matrix."""
        light = self._through(self.start, plates, reversed(range(plates[0].shape[0])))
        pixels = self.entry.shape[1] ** 2
        columns = [ops.reshape(ops.swapaxes(part, 1, 2), (pixels, -1)) for part in _sandwich(light, self.entry.T)]
        flat = [None if part is None else ops.reshape(part, (-1, pixels)) for part in objects]
        real, imaginary = times((flat[0], flat[1]), (columns[0], columns[1]), ops.matmul)
        each = ops.reshape(real * real + imaginary * imaginary, (-1, self.detectors, self.modes // self.detectors))
        return ops.sum(each, axis=-1)


class General:
    """The exact convolution, for any geometry."""

    def __init__(self, design: Design) -> None:
        self.size, self.placement = design.size, design.placement()
        transfer = transfer_function(design.response())
        self.transfer = pair(transfer / transfer.size)

    def _hop(self, light: Pair) -> Pair:
        """An axis at a time, so that rows of padding are never transformed. Swapping the parts inverts an FFT."""
        padding = (0, 0), (0, 0), (0, len(self.transfer[0]) - self.size)
        half = ops.fft([ops.pad(part, padding) for part in light])
        real, imaginary = times(ops.fft([ops.pad(ops.swapaxes(part, 1, 2), padding) for part in half]), self.transfer)
        half = ops.fft((imaginary, real))
        imaginary, real = ops.fft([ops.swapaxes(part[..., : self.size], 1, 2) for part in half])
        return real[..., : self.size], imaginary[..., : self.size]

    def plane(self, objects: Pair, plates: Pair) -> Any:
        parts = (ops.zeros_like(objects[0]) if part is None else part for part in objects)
        real, imaginary = (ops.einsum("yi,bij,xj->byx", self.placement, part, self.placement) for part in parts)
        light = self._hop((real, imaginary))
        for index in range(plates[0].shape[0]):
            light = self._hop(times(light, (plates[0][index], plates[1][index])))
        return light[0] * light[0] + light[1] * light[1]
