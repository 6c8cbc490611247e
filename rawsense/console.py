"""What a job shows its user. Everything else that it prints goes to `job.log`."""

import logging
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from tqdm import tqdm

_terminal: TextIO | None = None


def attach(terminal: TextIO) -> None:
    global _terminal
    _terminal = terminal


def say(message: str) -> None:
    logging.getLogger("rawsense").info(message)
    tqdm.write(message, file=_terminal or sys.stderr)


def progress(items: Iterable[Any] | None = None, **options: Any) -> Any:
    """A tqdm bar, shown only on a terminal."""
    return tqdm(items, file=_terminal or sys.stderr, disable=None, leave=False, dynamic_ncols=True, **options)
