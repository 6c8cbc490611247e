"""Single-pixel classification of fast-moving objects."""
