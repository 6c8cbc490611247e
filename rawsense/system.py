"""The protocol that every system fills, and the run that its methods are given."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Literal, Protocol, TypeVar

import numpy as np
from pydantic import Field

from hw.errors import UserError
from hw.stream import Block, Source
from rawsense.data.base import Data, Dataset, Split
from rawsense.results import Results, read_results
from rawsense.schedule import Schedule
from rawsense.scoring import scored, softmax
from rawsense.settings import Count, FilePath, Positive, Settings

if TYPE_CHECKING:
    import keras
    from matplotlib.figure import Figure

MODEL_FILE = "model.keras"
SIGNAL_KEYS = ("input_rate", "input_channel", "input_synch")
Columns = dict[str, np.ndarray]  # decisions: arrays whose first axis counts them. Names with a "/" form subgroups.
Figures = Iterator[tuple[str, "Figure"]]  # each with the name of its file


class Hardware(Settings):
    """The `hardware` group: a profile of a simulated or real device."""

    name: str = ""
    simulated: ClassVar[bool] = True


class Options(Settings):
    """The keys of a job that belong to no group."""

    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    run: FilePath | None = None
    input: FilePath | None = None
    input_kind: str | None = None
    input_rate: Positive | None = None
    input_channel: int | str | None = None
    input_synch: int | str | None = None
    labels: FilePath | None = None
    duration: Annotated[float, Field(gt=0, le=30 * 86400)] | None = None
    record: bool = True
    align: bool = False
    device: Literal["auto", "cpu", "gpu"] = "auto"
    jobs_per_gpu: Count = 1
    trust: bool = False


class Decoder(Protocol):
    """Turns a signal into timed decisions. It never sees a simulator's truth."""

    def feed(self, block: Block) -> Columns:
        """The decisions that this block completes, with their `time` in seconds; `{}` for none."""

    def finish(self) -> Columns:
        """The decisions that the end of the stream completes."""


@dataclass(frozen=True)
class Acquisition:
    source: Source
    decoder: Decoder
    score: Callable[[Columns], Results]  # given all decisions, `{}` if there were none; it alone may see the truth
    duration: float | None = None  # seconds that the source will last, where that is known


D = TypeVar("D", bound=Dataset)
H = TypeVar("H", bound=Hardware)


@dataclass
class Run(Generic[D, H]):
    """One job's settings, and the trained run that it works on."""

    system: System
    dataset: D
    hardware: H
    options: Options
    out: Path  # the job's own folder

    @property
    def folder(self) -> Path:
        return self.options.run or self.out

    @cached_property
    def trained(self) -> Results:
        """What training stored, `System.describe`'s arrays included."""
        return read_results(self.folder)

    @cached_property
    def classes(self) -> list[str]:
        return self.trained.classes

    def require_classes(self, classes: list[str]) -> None:
        if classes != self.classes:
            raise UserError(f"dataset={self.dataset.name} has the classes {classes}; the run learnt {self.classes}.")

    @cached_property
    def model(self) -> keras.Model:
        """The trained network. Only a job that asks for it pays for TensorFlow."""
        from rawsense.backend import load_model

        import_module(self.system.layers_module)
        return load_model(self.folder / MODEL_FILE)


class System(Settings, ABC):
    """The `model` group: one way of recognising things. Methods import Keras inside, never at the top of the file."""

    name: str = ""
    schedule: Schedule

    dataset_kind: ClassVar[type[Dataset] | tuple[type[Dataset], ...]] = Dataset
    hardware_kind: ClassVar[type[Hardware] | tuple[type[Hardware], ...]] = Hardware
    input_kinds: ClassVar[tuple[str, ...]] = ()  # what `input_kind=` may be
    input_keys: ClassVar[tuple[str, ...]] = ()  # which of `SIGNAL_KEYS` it reads
    layers_module: ClassVar[str] = "keras"  # importing it registers the system's own layers
    adjustable: ClassVar[tuple[str, ...]] = ()  # settings that may change after training, such as a decoder's

    def check(self, verb: str, run: Run) -> None:
        """Refuse, before any work starts, what cannot work."""
        if not isinstance(run.dataset, self.dataset_kind):
            raise UserError(f"model={self.name} cannot learn from dataset={run.dataset.name}.")
        if not isinstance(run.hardware, self.hardware_kind):
            raise UserError(f"model={self.name} cannot run on hardware={run.hardware.name}.")
        for key in self.unused_keys(verb, run.options):
            if getattr(run.options, key) is not None:
                raise UserError(f"model={self.name} has no use for {key}= here.")
        if (kind := run.options.input_kind) not in (None, *self.input_kinds):
            raise UserError(f"input_kind={kind} is not valid: choose {' or '.join(self.input_kinds)}.")

    def unused_keys(self, verb: str, options: Options) -> list[str]:
        """Options that would be ignored in this job, and so are refused."""
        return [key for key in SIGNAL_KEYS if key not in self.input_keys] + ["input_kind"] * (not self.input_kinds)

    @abstractmethod
    def data(self, run: Run) -> Data:
        """The data set in the form that the network takes."""

    @abstractmethod
    def build(self, run: Run, data: Data) -> keras.Model:
        """A built, untrained network, with its augmentation as layers."""

    def loss(self) -> Any:
        """A Keras loss of (class numbers, network output). By default the output is logits."""
        import keras

        return keras.losses.SparseCategoricalCrossentropy(from_logits=True)

    def probabilities(self, model: keras.Model, x: Any) -> np.ndarray:
        """Class probabilities, (examples, classes)."""
        from rawsense.backend import predict

        return softmax(predict(model, x))

    def describe(self, run: Run, data: Data) -> Results:
        """What else to store after training: the arrays behind figures, and what a decoder needs."""
        return Results()

    def evaluate(self, run: Run, test: Split) -> Results:
        return scored(test.y, self.probabilities(run.model, test.x))

    def fine_tuning(self, run: Run) -> tuple[Data, keras.Model]:
        """`train run= input=`: the examples in `run.options.input`, and the network to go on from."""
        raise self._cannot("be fine-tuned from a recording")

    def classify(self, run: Run, path: Path) -> Results:
        """`eval input=`: a user's file or folder, with `Results.rows` for predictions.csv."""
        raise self._cannot("classify files")

    def acquisition(self, run: Run) -> Acquisition:
        raise self._cannot("acquire")

    def inspect(self, run: Run) -> Results:
        """`check`: measure the bench before a long run, and say what to change."""
        raise self._cannot("check a bench")

    def export(self, run: Run) -> Results:
        """Write deployable files into `run.out`."""
        raise self._cannot("be exported")

    def figures(self, results: Results) -> Figures:
        """Figures for any of this system's jobs, from the arrays that are present."""
        return iter(())

    def _cannot(self, what: str) -> UserError:
        return UserError(f"model={self.name} cannot {what}.")


class Measurement(Settings, ABC):
    """A table's job that no verb covers, such as a classical baseline or a timing."""

    needs_training: ClassVar[bool] = True  # without it, `run` has settings and data but no model

    @abstractmethod
    def measure(self, run: Run) -> Results: ...
