"""Simulated pictures: display digits, handwriting through a camera, and whole boards."""
