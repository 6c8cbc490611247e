"""Devices: small interfaces, drivers and file readers."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that importing `hw.errors` costs the command line nothing.
_READERS = {"read_trace": "hw.traces", "read_events": "hw.events"}


def __getattr__(name: str) -> Any:
    if name not in _READERS:
        raise AttributeError(f"module 'hw' has no attribute {name!r}")
    return getattr(import_module(_READERS[name]), name)
