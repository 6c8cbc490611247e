"""The error that users see as one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class UserError(ValueError):
    """A fault that the user can put right: bad input, a bad setting, a missing file or device."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """The end of an error message about a mistyped `word`."""
    choices = sorted(set(choices))
    if match := get_close_matches(word.lower(), choices, n=1, cutoff=0.6):
        return f"Did you mean {match[0]}?"
    return f"Choose from: {', '.join(choices)}."


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional package, or name the extra that brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise UserError(f'{module} is not installed. In the rawsense folder, run: pip install ".[{extra}]"') from error
