"""`results.h5`: what a job found, and the arrays behind its figures."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import yaml

from hw.errors import UserError
from rawsense.files import atomic
from rawsense.settings import Config

FILE = "results.h5"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Share:
    """An accuracy that remembers its counts."""

    correct: int
    total: int

    def __float__(self) -> float:
        return self.correct / self.total if self.total else math.nan

    @classmethod
    def of(cls, right: Any) -> "Share":
        """From one truth value per case."""
        return cls(int(np.sum(right)), int(np.size(right)))

    def interval(self) -> tuple[float, float]:
        """The 95 % Wilson score interval."""
        if not self.total:
            return 0.0, 1.0
        share, pull = float(self), 1.959964**2 / self.total
        half = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return max(0.0, (share + pull / 2 - half) / (1 + pull)), min(1.0, (share + pull / 2 + half) / (1 + pull))


@dataclass
class Results:
    metrics: dict[str, float | Share] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)  # by their path in the file, as in "history/loss"
    notes: list[str] = field(default_factory=list)  # shown on the console, in the report and under tables
    rows: list[dict[str, Any]] = field(default_factory=list)  # becomes predictions.csv
    attrs: dict[str, Any] = field(default_factory=dict)  # the core's: status, config, provenance

    def __or__(self, other: "Results") -> "Results":
        return Results(
            self.metrics | other.metrics,
            self.arrays | other.arrays,
            list(dict.fromkeys(self.notes + other.notes)),
            self.rows + other.rows,
            self.attrs | other.attrs,
        )

    def group(self, name: str) -> dict[str, np.ndarray]:
        return {key.removeprefix(f"{name}/"): value for key, value in self.arrays.items() if key.startswith(f"{name}/")}

    @property
    def config(self) -> Config:
        return yaml.load(self.attrs["config"], getattr(yaml, "CSafeLoader", yaml.SafeLoader))

    @property
    def status(self) -> str:
        return str(self.attrs["status"])

    @property
    def classes(self) -> list[str]:
        return [str(name) for name in self.arrays.get("classes", ())]


def show(value: float | Share) -> str:
    if isinstance(value, Share):
        return f"{100 * float(value):.2f} % ({value.correct} of {value.total})" if value.total else "no cases"
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def write_results(folder: Path, results: Results, extra: Callable[[h5py.File], None] | None = None) -> None:
    # Each file has one writer and is renamed into place, so HDF5's own locks, which fail on some NFS mounts, stay off.
    with atomic(folder / FILE) as temporary, h5py.File(temporary, "w", locking=False) as file:
        file.attrs.update(results.attrs | {"format_version": FORMAT_VERSION})
        for name, value in results.metrics.items():
            metric = file.create_dataset(f"metrics/{name}", data=float(value))
            if isinstance(value, Share):
                metric.attrs.update(correct=value.correct, total=value.total)
        for name, values in (results.arrays | {"notes": np.array(results.notes, str)}).items():
            array = np.asarray(values)
            if array.dtype.kind == "U":
                file.create_dataset(name, data=array.astype(object), dtype=h5py.string_dtype())
            else:
                file.create_dataset(name, data=array)
        if extra:
            extra(file)


def read_results(folder: Path, *, arrays: bool = True) -> Results:
    """Read a job's folder. The raw recording stays on disk; without `arrays`, all but metrics and notes do."""
    path = folder / FILE
    if not path.is_file():
        raise UserError(f"{folder} is not a job's folder: it has no {FILE}.")
    results = Results()

    def visit(name: str, node: Any) -> None:
        if not isinstance(node, h5py.Dataset) or name.startswith("recording/"):
            return
        if node.external or node.is_virtual:
            raise UserError(f"{path} points at other files in /{name}, which rawsense never does.")
        if name.startswith("metrics/"):
            counts = [int(node.attrs[key]) for key in ("correct", "total") if key in node.attrs]
            results.metrics[name.removeprefix("metrics/")] = Share(*counts) if counts else float(node[()])
        elif name == "notes":
            results.notes = list(node.asstr()[()])
        elif arrays:
            text = h5py.check_string_dtype(node.dtype)
            results.arrays[name] = np.array(node.asstr()[()], str) if text else node[()]

    try:
        with h5py.File(path, "r", locking=False) as file:
            results.attrs = dict(file.attrs)
            if not {"format_version", "status", "config"} <= set(results.attrs):
                raise UserError(f"{path} was not written by rawsense.")
            if (version := results.attrs["format_version"]) != FORMAT_VERSION:
                raise UserError(f"{path} has format version {version}. Upgrade rawsense to open it.")
            file.visititems(visit)
        if not isinstance(results.config, dict):
            raise UserError(f"{path} holds no config.")
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"{path} is damaged: {error}") from error
    return results
