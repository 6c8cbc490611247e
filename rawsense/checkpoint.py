"""The state of an unfinished training, as one file of plain arrays."""

import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hw.errors import UserError
from rawsense.files import atomic
from rawsense.results import Results
from rawsense.schedule import Schedule

FILE = "checkpoint.npz"


@dataclass
class Checkpoint:
    schedule: Schedule
    history: list[dict[str, float]] = field(default_factory=list)
    state: list[np.ndarray] = field(default_factory=list)  # weights, random state and the optimiser's variables
    best: list[np.ndarray] = field(default_factory=list)  # the weights at the best validation accuracy

    @property
    def epoch(self) -> int:
        return len(self.history)

    @property
    def best_accuracy(self) -> float:
        return max((entry["val_accuracy"] for entry in self.history), default=-1.0)

    def advance(self, entry: dict[str, float], variables: Sequence[Any], weights: Callable[[], list]) -> None:
        if entry["val_accuracy"] >= self.best_accuracy:
            self.best = weights()
        self.state = [variable.numpy() for variable in variables]
        self.history.append(entry)

    def restore(self, variables: Sequence[Any]) -> None:
        for variable, value in zip(variables, self.state, strict=True):
            variable.assign(value)

    def results(self) -> Results:
        history = {f"history/{name}": np.array([entry[name] for entry in self.history]) for name in self.history[0]}
        seconds = float(history["history/seconds"].sum())
        return Results(
            {"val_accuracy": self.best_accuracy, "train_seconds": seconds, "epochs": self.epoch},
            history,
            attrs={"schedule": str(self.schedule)},
        )

    def save(self, folder: Path) -> None:
        header = {"schedule": self.schedule.model_dump(), "history": self.history, "state": len(self.state)}
        with atomic(folder / FILE) as temporary:
            np.savez(temporary, *self.state, *self.best, header=json.dumps(header))

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint | None":
        if not (folder / FILE).exists():
            return None
        try:
            with np.load(folder / FILE) as file:
                header = json.loads(str(file["header"]))
                arrays = [file[f"arr_{index}"] for index in range(len(file) - 1)]
            cut = header["state"]
            return cls(Schedule(**header["schedule"]), header["history"], arrays[:cut], arrays[cut:])
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise UserError(f"{folder / FILE} is damaged ({error}). Delete it to train from the start.") from error
