"""An experiment runner for recognising things straight from a sensor's signal."""
