"""The verbs and config options on offer, read straight from the YAML files so that help is instant."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import conf
from hw.errors import UserError, nearest

PACKAGED = Path(conf.__file__).parent
VERBS = ("train", "eval", "acquire", "reproduce", "report", "export", "check")
GROUPS = ("model", "dataset", "hardware", "trainer", "table")
FLAGS = """\
flags:
  -m, --multirun      sweep over values with commas: model.kernels=5,10 seed=0,1
  --config-dir DIR    add your own configs, laid out as DIR/model/NAME.yaml
  --cfg job           print each job's config, and run nothing
  -sc install=bash    print shell completion, for eval "$(rawsense -sc install=bash)"
  hydra/launcher=joblib hydra.launcher.n_jobs=2    run a sweep's jobs side by side"""


def _names(folder: Path) -> set[str]:
    """A file whose name starts with an underscore is a part of other options."""
    return {path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("[!_]*.yaml")}


def options(group: str, config_dir: Path | None) -> list[str]:
    return sorted(_names(PACKAGED / group) | (_names(config_dir / group) if config_dir else set()))


def check_option(group: str, name: str, config_dir: Path | None) -> None:
    if name not in (known := options(group, config_dir)):
        raise UserError(f"There is no {group}={name}. {nearest(name, known)}")


def check_config_dir(folder: Path) -> None:
    if not folder.is_dir():
        raise UserError(f"--config-dir {folder} is not a folder.")
    if folder.resolve() != PACKAGED.resolve() and (clashes := sorted(_names(folder) & _names(PACKAGED))):
        raise UserError(
            f"{folder / clashes[0]}.yaml has the name of a packaged config, which would hide it. Rename it."
        )


def _summary(verb: str) -> str:
    return (PACKAGED / f"{verb}.yaml").read_text(encoding="utf-8").splitlines()[0].removeprefix("# ")


def key_lines(verb: str) -> list[str]:
    """The verb's own keys, as its YAML files give them."""
    lines = (PACKAGED / f"{verb}.yaml").read_text(encoding="utf-8").splitlines()
    parts = [name for line in lines if (PACKAGED / f"{(name := line.removeprefix('  - '))}.yaml").is_file()]
    own = [line for line in lines if line[:1].isalpha() and not line.startswith("default")]
    return [line for part in parts for line in key_lines(part)] + own


def _listed(title: str, names: Sequence[str]) -> str:
    indent = f"  {title + '=':<11}"
    return textwrap.fill("  ".join(names), 110, initial_indent=indent, subsequent_indent=" " * len(indent))


def help_text(verb: str | None, config_dir: Path | None) -> str:
    parts = [f"usage: rawsense {verb or 'VERB'} [KEY=VALUE ...] [flags]"]
    if verb:
        parts += [_summary(verb), "keys:\n" + "\n".join(f"  {line}" for line in key_lines(verb))]
    else:
        parts.append("verbs:\n" + "\n".join(f"  {name:<11}{_summary(name)}" for name in VERBS))
    parts.append("groups:\n" + "\n".join(_listed(group, options(group, config_dir)) for group in GROUPS))
    example = "Change a group's values with dots, as in trainer.epochs=5. --cfg job shows them all."
    return "\n\n".join([*parts, FLAGS, example])
