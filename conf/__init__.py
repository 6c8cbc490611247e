"""Hydra configs: a file per verb, and the groups dataset, model, hardware, trainer and table."""
