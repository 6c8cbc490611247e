"""Typed, checked settings: what every `_target_` in `conf/` names."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hw.errors import UserError, nearest

Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
FilePath = Annotated[Path, Field(strict=False)]  # name the key `path`, `*_path` or `*_dir`: see `is_path_key`
Config = dict[str, Any]


class Settings(BaseModel):
    """Immutable values that are checked when made. Importing a subclass must not import Keras."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


S = TypeVar("S", bound=Settings)


def flatten(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, Mapping) and value:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def validate(kind: type[S], values: Mapping[str, Any], section: str = "") -> S:
    """Make `kind` from `values`, or explain the first fault under the key that the user types."""
    try:
        return kind.model_validate(dict(values))
    except ValidationError as error:
        fault = error.errors()[0]
        prefix = f"{section}." if section else ""
        key = ".".join(str(part) for part in fault["loc"])
        if fault["type"] == "extra_forbidden":
            known = {name for name, _ in flatten(values) if not f"{name}.".startswith(f"{key}.")} | {*kind.model_fields}
            hint = nearest(prefix + key, (prefix + name for name in known))
            raise UserError(f"There is no key {prefix}{key}. {hint}") from None
        message = fault["msg"].removeprefix("Value error, ")
        if not key:
            raise UserError(f"{section}: {message}" if section else message) from None
        if fault["type"] == "missing" or fault["input"] is None:
            raise UserError(f"Set {prefix}{key}=... It has no default.") from None
        raise UserError(f"{prefix}{key}={str(fault['input'])[:80]} is not valid: {message}") from None


@cache
def packaged_roots() -> frozenset[str]:
    """The packages that our own configs point into. A stored config may name no others, unless trusted."""
    texts = (path.read_text(encoding="utf-8") for path in Path(str(files("conf"))).rglob("*.yaml"))
    return frozenset(root for text in texts for root in re.findall(r"_target_: (\w+)\.", text))


def check_trusted(config: Mapping[str, Any], origin: Path) -> None:
    for key, target in flatten(config):
        if key.endswith("_target_") and str(target).split(".")[0] not in packaged_roots():
            raise UserError(f"{origin} names code outside rawsense ({target}). If you trust it, add trust=true.")


def build(kind: type[S], config: Mapping[str, Any], section: str) -> S:
    """Make the subclass of `kind` that `config` names. Nothing else is ever called."""
    target = str(config.get("_target_"))
    try:
        found = resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"{section}._target_={target} cannot be imported: {error}") from error
    if not (isinstance(found, type) and issubclass(found, kind)):
        raise UserError(f"{section}._target_={target} is not a {kind.__name__}.")
    return validate(found, {key: value for key, value in config.items() if key != "_target_"}, section)
