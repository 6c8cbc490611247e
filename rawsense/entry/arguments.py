"""Splitting the command line into a verb, flags and overrides, in any order."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from hw.errors import UserError, nearest
from rawsense.entry.catalog import VERBS

SWITCHES = {"-m": "sweep", "--multirun": "sweep", "-h": "help", "--help": "help", "--resolve": "preview"}
VALUED = ("--config-dir", "-cd", "--cfg", "-c")


@dataclass
class Arguments:
    verb: str | None = None
    overrides: dict[str, str] = field(default_factory=dict)  # key, with any + or ~, to its value as typed
    launcher: list[str] = field(default_factory=list)  # the overrides that are Hydra's own
    config_dir: Path | None = None
    sweep: bool = False
    help: bool = False
    preview: bool = False


def is_path_key(key: str) -> bool:
    """Values of these keys bypass Hydra's grammar, which rejects `=`, `~` and Chinese characters."""
    return bool(re.fullmatch(r"\+*(run|out|input|labels|.*[._]path|.*_dir)", key))


def to_path(text: str) -> Path:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":  # quoted for Hydra, out of habit
        text = text[1:-1]
    if not text:
        raise UserError("A path cannot be empty.")
    return Path(text).expanduser().absolute()


def parse(words: list[str]) -> Arguments:
    parsed, rest = Arguments(), iter(words)
    for word in rest:
        key, equals, value = word.partition("=")
        if word in SWITCHES:
            setattr(parsed, SWITCHES[word], True)
        elif key in VALUED:
            if not (value := value if equals else next(rest, "")):
                raise UserError(f"{key} needs a value.")
            if key in VALUED[:2]:
                parsed.config_dir = to_path(value)
            else:
                parsed.preview = True
        elif word.startswith("-"):
            raise UserError(f"There is no flag {key}; settings are typed as KEY=VALUE. See rawsense --help.")
        elif not equals and parsed.verb is None:
            if word not in VERBS:
                raise UserError(f"There is no verb {word}. {nearest(word, VERBS)}")
            parsed.verb = word
        elif not equals:
            raise UserError(f"Expected KEY=VALUE, and got {word}. Put quotes round a value that has spaces.")
        elif re.match(r"\+*hydra[./]", key):
            parsed.launcher.append(word)
        else:
            parsed.overrides[key] = value
    return parsed
