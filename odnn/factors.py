"""The training short cut for paraxial benches, and the measure of its error.

A hop is then A U A^T. With a chirp D taken out, A = D P G P^T D for a real basis P of few columns, so light
travels as a small matrix of coefficients, chirps merge into the plates, and the large products are real.
"""

from dataclasses import dataclass

import numpy as np

from odnn.design import Design
from odnn.propagation import convolve, transfer_function

WEAKEST = 0.02  # of the strongest singular value of A; what dropping the rest costs is part of `Factors.error`


@dataclass(frozen=True)
class Factors:
    chirp: np.ndarray  # D's diagonal, (size,)
    basis: np.ndarray  # P, (size, rank)
    core: np.ndarray  # G, (rank, rank), or its diagonal

    @property
    def spread(self) -> np.ndarray:
        """P G: from coefficients to the next plane, before its chirp."""
        return self.basis * self.core if self.core.ndim == 1 else self.basis @ self.core

    def matrix(self) -> np.ndarray:
        return self.chirp[:, None] * (self.spread @ self.basis.T) * self.chirp

    def error(self, response: np.ndarray) -> float:
        """The relative error of one hop of white light, which fills the aperture at all angles."""
        field = np.exp(2j * np.pi * np.random.default_rng(0).random((4, *response.shape)))
        exact, hop = convolve(field, transfer_function(response)), self.matrix()
        ours = hop @ field @ hop.T
        ours *= np.exp(1j * np.angle(np.vdot(ours, exact)))  # no detector sees a constant phase
        return float(np.linalg.norm(ours - exact) / np.linalg.norm(exact))


def _strongest(values: np.ndarray) -> np.ndarray:
    """Which to keep: a multiple of eight, which suits vector units."""
    count = np.sum(values >= WEAKEST * values.max())
    return np.argsort(-values)[: -(-count // 8) * 8]


def factorise(design: Design, tolerance: float) -> tuple[Factors, float] | None:
    """The cheapest factors whose error is within `tolerance`, with that error."""
    response = design.response()
    x = (np.arange(design.size) - (design.size - 1) / 2) * design.pitch
    bend = np.pi / (design.wavelength * design.distance)
    chirp = np.exp(1j * bend * x**2)

    # Fresnel's kernel leaves a Fourier matrix, whose eigenvectors are real: G is diagonal.
    fourier = np.exp(-2j * bend * np.outer(x, x)) * np.sqrt(bend / np.pi) * design.pitch
    _, vectors = np.linalg.eigh(fourier.real + fourier.imag / np.e)  # unequal weights part eigenvalues 1 and i
    values = np.sum(vectors * (fourier @ vectors), axis=0)
    kept = _strongest(abs(values))
    fresnel = Factors(chirp, vectors[:, kept], values[kept])
    if (error := fresnel.error(response)) <= tolerance:
        return fresnel, error

    # Otherwise the exact response along an axis, which also holds where Fresnel's would alias.
    steps = np.arange(design.size)
    plain = response[0, abs(steps[:, None] - steps)] / np.sqrt(response[0, 0]) / np.outer(chirp, chirp)
    vectors, values, _ = np.linalg.svd(np.hstack([plain.real, plain.imag]), full_matrices=False)
    basis = vectors[:, _strongest(values)]
    axial = Factors(chirp, basis, basis.T @ plain @ basis)
    return (axial, error) if (error := axial.error(response)) <= tolerance else None


def quadrature(factors: Factors, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Rows R and weights W, (size, rows), with P^T diag(t) P = P[R]^T diag(W^T t) P[R] for any line t of a plate.

    Products of two basis columns are band-limited, so fewer points than neurons integrate them. The relative
    error, between the hops on both sides, is at most `tolerance`.
    """
    from scipy.linalg import qr, solve_triangular

    size = len(factors.basis)
    weighted = factors.basis * np.linalg.norm(factors.spread, axis=0)
    values, vectors = np.linalg.eigh((weighted @ weighted.T) ** 2)  # the Gram matrix of all products
    triangle, order = qr((vectors * np.sqrt(values.clip(0))).T, mode="r", pivoting=True)
    left = np.cumsum(np.sum(triangle**2, axis=1)[::-1])[::-1]
    count = -(-np.sum(left > tolerance**2 * left[0]) // 8) * 8
    if count >= size:
        return np.arange(size), np.eye(size)
    return order[:count], solve_triangular(triangle[:count, :count], triangle[:count]).T[np.argsort(order)]


def detector_modes(design: Design, factors: Factors, tolerance: float) -> np.ndarray:
    """(detectors, modes, rank, rank): a detector's power is the sum of |<mode, coefficients>|^2.

    The weakest modes are left out, up to the share `tolerance` of the power that white light would bring.
    """
    spans = design.corners()[..., None] + np.arange(design.detector)
    _, values, vectors = np.linalg.svd(factors.spread[spans], full_matrices=False)
    powers = (values[:, 0, :, None] * values[:, 1, None, :]).reshape(len(spans), -1) ** 2
    order = np.argsort(-powers, axis=1)
    held = np.cumsum(np.take_along_axis(powers, order, 1), axis=1) / powers.sum(axis=1, keepdims=True)
    count = 1 + np.sum(held[:, :-1] < 1 - tolerance, axis=1).max()
    down, across = np.divmod(order[:, :count], values.shape[-1])
    lines, each = values[..., None] * vectors, np.arange(len(spans))[:, None]
    return lines[each, 0, down][..., :, None] * lines[each, 1, across][..., None, :]
