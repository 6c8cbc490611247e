"""From overrides to a job's whole config, through Hydra."""

import copy
import itertools
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_module
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from hw.errors import UserError, nearest
from rawsense.entry.arguments import is_path_key, to_path
from rawsense.entry.catalog import GROUPS, check_option, key_lines
from rawsense.results import read_results
from rawsense.settings import Config, check_trusted, flatten

Overrides = dict[str, str]
INHERITED = ("model", "dataset", "hardware")
MAX_JOBS = 10_000


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeDecodeError) as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip() and "hydra.cc" not in line]
        raise UserError(f"Cannot read {what}: {' '.join(lines[:4])}") from error


def values_of(key: str, text: str) -> list[str]:
    """The values that one override sweeps over, each as it would be typed alone."""
    if is_path_key(key):
        return [text] if key == "out" or "," not in text or to_path(text).exists() else text.split(",")
    with _explained(f"{key}={text}"):
        override = OverridesParser.create().parse_override(f"key={text}")
        if not override.is_sweep_override():
            return [text]
        return list(itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1))


def expand(overrides: Overrides, *, sweep: bool) -> list[Overrides]:
    """One set of overrides for each job."""
    axes = {key: [text] if is_path_key(key) and not sweep else values_of(key, text) for key, text in overrides.items()}
    if not sweep and (swept := [key for key, values in axes.items() if len(values) > 1]):
        raise UserError(f"{swept[0]} has several values. Add -m to sweep them, or write a list as [a,b].")
    jobs = list(itertools.islice(itertools.product(*axes.values()), MAX_JOBS + 1))
    if not 0 < len(jobs) <= MAX_JOBS:
        raise UserError(f"A sweep has from 1 to {MAX_JOBS:,} jobs.")
    return [dict(zip(axes, values, strict=True)) for values in jobs]


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Config:
    result = copy.deepcopy(dict(base))
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if nested else copy.deepcopy(value)
    return result


def _nested(key: str, value: Any) -> Config:
    for part in reversed(key.split(".")):
        value = {part: value}
    return value


def trained_config(folder: Path, trust: bool) -> Config:
    results = read_results(folder, arrays=False)
    if results.config.get("verb") != "train":
        raise UserError(f"run={folder} holds a job of `{results.config.get('verb')}`. Name the folder of a training.")
    if results.status != "finished":
        raise UserError(f"run={folder} is {results.status}. Repeat its train command to finish it.")
    if not trust:
        check_trusted(results.config, folder)
    return results.config


class Composer(ExitStack):
    """Composes configs while it is open."""

    def __init__(self, config_dir: Path | None) -> None:
        super().__init__()
        self.config_dir = config_dir
        self.seen: dict[tuple[str, ...], Config] = {}
        self.enter_context(initialize_config_module("conf", version_base="1.3"))

    def _hydra(self, name: str, words: list[str]) -> Config:
        if (name, *words) not in self.seen:
            folder = self.config_dir.as_posix().replace("'", "\\'") if self.config_dir else None
            search = [f"hydra.searchpath=['file://{folder}']"] if folder else []
            with _explained(" ".join(words) or "the configs"):
                composed = compose(name, words + search, return_hydra_config=True)
                chosen = {str(group): option for group, option in composed.hydra.runtime.choices.items()}
                own = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
                config: Any = OmegaConf.to_container(own, resolve=True, throw_on_missing=True)
            for group in GROUPS:
                if chosen.get(group):
                    if "_target_" not in config.get(group, {}):
                        raise UserError(f"{group}={chosen[group]} has no _target_. Start from a packaged config.")
                    config[group]["name"] = chosen[group]
            self.seen[name, *words] = config
        return copy.deepcopy(self.seen[name, *words])

    def _composed(self, verb: str, overrides: Overrides, groups: tuple[str, ...]) -> Config:
        known = [line.split(":")[0] for line in key_lines(verb)] + list(groups)
        words, paths = [], {}
        for key, text in overrides.items():
            bare = key.lstrip("+")
            head = bare.split(".")[0]
            if head not in known and not (key != bare and self.config_dir and (self.config_dir / head).is_dir()):
                raise UserError(f"`rawsense {verb}` has no key {head}. {nearest(head, known)}")
            if bare in groups:
                check_option(bare, text, self.config_dir)
            if is_path_key(bare):
                paths[bare] = None if text == "null" else text
            else:  # `++` lets a key through to the settings class, which knows the nearest right one
                words.append(f"++{bare}={text}" if "." in bare else f"{bare if head in known else key}={text}")
        config = self._hydra(verb, words)
        for key, value in (dict(flatten(config)) | paths).items():
            if is_path_key(key) and (key in paths or value is not None):
                config = merged(config, _nested(key, None if value is None else str(to_path(str(value)))))
        return config

    def _filled(self, config: Config, group: str, base: Config | str) -> Config:
        """The group as the user named it, or else `base` (a config, or an option's name) with their changes."""
        given = config.get(group) or {}
        if "_target_" in given:
            return given
        return merged(self._hydra("job", [f"{group}={base}"])[group] if isinstance(base, str) else base, given)

    def job(self, verb: str, overrides: Overrides, trained: Config | None = None) -> Config:
        """A job's config. `trained` stands for that of `run=` when the run is planned but not yet there."""
        config = self._composed(verb, overrides, INHERITED + (("trainer",) if verb == "train" else ()))
        default_model = config.pop("default_model", None)
        if config["run"]:
            if "_target_" in config.get("model", {}):
                raise UserError("run= brings its own model, so leave model= out.")
            trained = trained or trained_config(Path(config["run"]), config["trust"] is True)
            bases: Mapping[str, Any] = trained
        elif verb != "train":
            raise UserError(f"`rawsense {verb}` needs run=FOLDER, a folder that `rawsense train` wrote.")
        else:
            config["model"] = self._filled(config, "model", default_model)
            bases = {"model": {}} | config["model"].pop("brings", {})
        if missing := [group for group in INHERITED if group not in bases and group not in config]:
            raise UserError(f"The model brings no {missing[0]}, so set {missing[0]}=.")
        sections = {group: self._filled(config, group, bases.get(group, {})) for group in INHERITED}
        return {"verb": verb} | sections | {key: value for key, value in config.items() if key not in sections}

    def table(self, overrides: Overrides) -> Config:
        own = {key: text for key, text in overrides.items() if key.lstrip("+").split(".")[0] in ("table", "out")}
        return self._composed("reproduce", own, ("table",))

    def report(self, overrides: Overrides) -> Config:
        return self._composed("report", overrides, ())
