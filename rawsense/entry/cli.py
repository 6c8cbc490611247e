"""The `rawsense` command."""

import gc
import io
import signal
import sys

from hw.errors import UserError
from rawsense.entry.arguments import parse
from rawsense.entry.catalog import check_config_dir, help_text


def dispatch(words: list[str]) -> int:
    if words[:1] in (["-sc"], ["--shell-completion"]):
        from rawsense.entry.completion import respond

        print(respond("".join(words[1:2])))
        return 0
    if words == ["--version"]:
        from importlib.metadata import version

        print(version("rawsense"))
        return 0
    arguments = parse(words)
    if arguments.config_dir:
        check_config_dir(arguments.config_dir)
        sys.path.append(str(arguments.config_dir))  # a user's classes may lie beside their configs
    if arguments.help or not words:
        print(help_text(arguments.verb, arguments.config_dir))
        return 0
    if arguments.verb is None:
        raise UserError("Start with a verb, such as train. See rawsense --help.")
    from rawsense.entry import commands

    if arguments.verb == "reproduce":
        return commands.reproduce(arguments)
    return commands.report(arguments) if arguments.verb == "report" else commands.run_jobs(arguments.verb, arguments)


def main() -> None:
    gc.set_threshold(100_000)  # imports make little garbage, and collecting at the usual rate slows them
    for number in (signal.SIGINT, signal.SIGTERM):  # a shell starts its background jobs with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a narrow console must not fail a finished job
    try:
        sys.exit(dispatch(sys.argv[1:]))
    except (UserError, OSError) as error:
        sys.exit(f"rawsense: {' '.join(str(error).splitlines())}")
    except KeyboardInterrupt:
        print("rawsense: Interrupted. What was done so far is kept.", file=sys.stderr)
        sys.exit(130)
