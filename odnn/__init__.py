"""Diffractive optical networks."""
