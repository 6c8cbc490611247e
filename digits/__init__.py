"""Handwritten and seven-segment digits in video."""
