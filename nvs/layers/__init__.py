"""Keras layers for events and their graphs. `nvs.networks` imports, and so registers, them all."""
