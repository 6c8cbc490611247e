"""What all event networks do alike: encode recordings, classify files and streams, and draw."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import psutil
from pydantic import Field

from hw.errors import UserError
from hw.events import EVENT
from nvs.datasets import EventFolder, EventSet, Recordings, Symmetry
from nvs.simulator import EventCamera
from nvs.windows import Frame, Inputs, cut, extent, thin
from rawsense.console import progress
from rawsense.data.base import Data, Split
from rawsense.data.images import ImageSet
from rawsense.results import Results
from rawsense.scoring import softmax
from rawsense.system import Acquisition, Figures, Options, Run, System

if TYPE_CHECKING:
    import keras

Seconds = Annotated[float, Field(ge=1e-4, le=3600)]
BATCH = 32
DRAWN_EVENTS = 5000


@dataclass(frozen=True, kw_only=True)
class EventData(Data):
    frame: Frame
    symmetries: list[Symmetry] = field(default_factory=list)
    first: np.ndarray  # the events of the first test recording, for the report


def trained_frame(run: Run) -> Frame:
    return Frame.from_array(run.trained.arrays["frame"])


def measure_frame(found: Recordings) -> Frame:
    """The sensor, and the median length of the training recordings, rounded up to two digits."""
    rows = found.rows(0)
    spans, sizes = [], []
    for row in rows[:: 1 + len(rows) // 200] if found.sensor else rows:
        if len(events := found.load(row)):
            spans.append(int(events["t"][-1] - events["t"][0]) + 1)
            sizes.append(extent(events))
    if not spans:
        raise UserError("The training recordings hold no events.")
    width, height = found.sensor or np.maximum(np.max(sizes, axis=0), 4).tolist()
    span = max(float(np.median(spans)), 100)
    step = 10 ** (math.floor(math.log10(span)) - 1)
    duration = found.duration or math.ceil(span / step) * step / 1e6
    return Frame((width, height), found.cropped, duration, max(duration, max(spans) / 1e6))


class EventSystem(System):
    """A network on windows of events."""

    window: Seconds | None  # None takes each recording whole
    views: Annotated[int, Field(ge=1, le=256)] = 1
    hop: Seconds | None = None

    dataset_kind = (EventSet, ImageSet)
    hardware_kind = EventCamera
    layers_module = "nvs.networks"
    adjustable = ("hop",)

    @abstractmethod
    def view(self, events: np.ndarray, frame: Frame, rng: np.random.Generator) -> np.ndarray:
        """One window, in the form that the network takes."""

    @abstractmethod
    def network(self, frame: Frame, symmetries: list[Symmetry], classes: int) -> keras.Model: ...

    def unused_keys(self, verb: str, options: Options) -> list[str]:
        return super().unused_keys(verb, options) + ["labels"] * (verb != "eval" or not options.input)

    def encode(
        self,
        events: np.ndarray,
        frame: Frame,
        size: tuple[int, int] | None = None,
        rng: np.random.Generator | None = None,
    ) -> Inputs:
        """One example from events in order of time: with `rng` the training views, else the one that is classified."""
        events, size = frame.fit(events, size or extent(events))
        count = self.views if rng else 1
        windows = cut(events, self.window, count, rng) if self.window else [events]
        rng = rng or np.random.default_rng(0)  # the same events always give the same graph
        views = np.stack([self.view(window, frame, rng) for window in windows])
        return {"events": views, "size": np.array(size, np.float32)}

    def recordings(self, run: Run) -> Recordings:
        return run.hardware.film(run.dataset) if isinstance(run.dataset, ImageSet) else run.dataset.recordings()

    def data(self, run: Run) -> EventData:
        found = self.recordings(run)
        if run.options.run:  # only the test split is of use to a trained run
            return self._encoded(found, trained_frame(run), run.options.seed, parts=(2,))
        return self._encoded(found, measure_frame(found), run.options.seed)

    def _encoded(self, found: Recordings, frame: Frame, seed: int, parts: tuple[int, ...] = (0, 1, 2)) -> EventData:
        splits, empty, large = [], 0, 0
        for part in range(3):
            rows = found.rows(part) if part in parts else np.zeros(0, int)
            rng = np.random.default_rng(seed) if part == 0 else None
            x = self._room(len(rows), self.encode(np.zeros(0, EVENT), frame, rng=rng))
            for index, row in enumerate(progress(rows, unit="recording")):
                size = extent(events := found.load(row))
                empty, large = empty + (not len(events)), large + (frame.shrink(size) < 1)
                for name, value in self.encode(events, frame, size, rng).items():
                    x[name][index] = value
            splits.append(Split(x, found.labels[rows]))
        notes = found.notes + [f"{empty} recording(s) hold no events."] * bool(empty) + shrunk_note(large, frame)
        train, validation, test = splits
        first = found.load(found.rows(2)[0])
        return EventData(
            train, validation, test, found.classes, notes, frame=frame, symmetries=found.symmetries, first=first
        )

    def _room(self, count: int, example: Inputs) -> Inputs:
        # Twice, because training keeps a copy as a tensor.
        needed, free = 2 * count * example["events"].nbytes, psutil.virtual_memory().available
        if needed > free:
            raise UserError(
                f"{count:,} recordings need {needed / 1e9:.3g} GB of memory, and {free / 1e9:.3g} GB are free. "
                f"Set dataset.limit=, or lower model.{'views' if self.window else 'events'}."
            )
        return {name: np.empty((count, *value.shape), value.dtype) for name, value in example.items()}

    def build(self, run: Run, data: Data) -> keras.Model:
        assert isinstance(data, EventData)
        return self.network(data.frame, data.symmetries, len(data.classes))

    def probabilities(self, model: keras.Model, x: Any) -> np.ndarray:
        from rawsense.backend import predict

        return softmax(predict(model, x, BATCH))

    def describe(self, run: Run, data: Data) -> Results:
        from nvs.probes import cost

        assert isinstance(data, EventData)
        shown = self.example(run.model, data.frame, data.first)
        return Results(cost(run.model, data.test.x), {"frame": data.frame.to_array()} | shown)

    def example(self, model: keras.Model, frame: Frame, events: np.ndarray) -> dict[str, np.ndarray]:
        """The arrays behind the figure of one recording: the window that is classified, and its graph."""
        from nvs.probes import first_graph

        encoded, events = self.encode(events, frame), frame.fit(events, extent(events))[0]
        drawn = thin(cut(events, self.window, 1, None)[0] if self.window else events, DRAWN_EVENTS)
        table = np.column_stack([drawn["x"], drawn["y"], (drawn["t"] - drawn["t"][:1]) / 1e3, drawn["p"]])
        arrays = {"events": table.astype(np.float32), "size": encoded["size"]} | first_graph(model, encoded)
        return {f"example/{name}": values for name, values in arrays.items()}

    def fine_tuning(self, run: Run) -> tuple[Data, keras.Model]:
        from rawsense.backend import with_classes

        assert run.options.input
        data = self._encoded(EventFolder(path=run.options.input).recordings(), trained_frame(run), run.options.seed)
        data.notes.append(f"Fine-tuned on the class folders in {run.options.input.name}; the figures are for those.")
        return data, run.model if data.classes == run.classes else with_classes(run.model, len(data.classes))

    def classify(self, run: Run, path: Path) -> Results:
        from nvs.classify import classify_files

        return classify_files(run, path)

    def acquisition(self, run: Run) -> Acquisition:
        from nvs.acquire import acquisition

        return acquisition(self, run)

    def export(self, run: Run) -> Results:
        from nvs.export import export

        return export(self, run)

    def figures(self, results: Results) -> Figures:
        from nvs.figures import figures

        return figures(results)


def shrunk_note(count: int, frame: Frame) -> list[str]:
    sensor = "{} x {}".format(*frame.sensor)
    return [f"{count} recording(s) are larger than the network's {sensor} pixels, and were scaled down."] * bool(count)
