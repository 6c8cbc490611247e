"""Diffractive optical networks."""

from odnn.propagation import propagate

__all__ = ["propagate"]
