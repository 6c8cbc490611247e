"""Shell completion for bash and zsh."""

import os
from contextlib import suppress

from hw.errors import UserError
from rawsense.entry.arguments import Arguments, parse
from rawsense.entry.catalog import GROUPS, VERBS, key_lines, options

HOOK = "complete -o nospace -o default -C 'rawsense -sc query=bash' rawsense"


def _keys(verb: str, typed: Arguments, word: str) -> list[str]:
    keys = [line.split(":")[0] for line in key_lines(verb)] + list(GROUPS)
    if "." in word:
        from rawsense.entry.compose import Composer
        from rawsense.settings import flatten

        with suppress(UserError), Composer(typed.config_dir) as composer:
            config = (
                composer.table(typed.overrides) if word.startswith("table") else composer.job(verb, typed.overrides)
            )
            keys += [key for key, _ in flatten(config) if not key.endswith(("_target_", ".name"))]
    return [f"{key}=" for key in keys]


def suggestions(line: str) -> list[str]:
    *before, word = line.split(" ")[1:] or [""]
    try:
        typed = parse([part for part in before if part])
    except UserError:
        return []
    key, equals, value = word.partition("=")
    if typed.verb is None:
        return [f"{verb} " for verb in VERBS if verb.startswith(word)]
    if equals:  # the shell breaks words at "=", and completes file names where nothing is offered
        return [f"{name} " for name in options(key, typed.config_dir) if key in GROUPS and name.startswith(value)]
    return sorted({name for name in _keys(typed.verb, typed, word) if name.startswith(word)})


def respond(request: str) -> str:
    if request == "query=bash":
        line = os.environ.get("COMP_LINE", "")
        return "\n".join(suggestions(line[: int(os.environ.get("COMP_POINT", len(line)))]))
    hooks = {"install=bash": HOOK, "install=zsh": f"autoload -U +X bashcompinit && bashcompinit\n{HOOK}"}
    if request not in hooks:
        raise UserError("-sc takes install=bash or install=zsh.")
    return hooks[request]
