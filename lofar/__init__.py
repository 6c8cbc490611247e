"""Underwater targets from LOFAR spectrograms."""
