"""The paper's tables: accuracy, and cost."""

import time
from collections.abc import Iterable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from nvs.datasets import EventSet
from nvs.system import EventSystem, measure_frame
from nvs.windows import stack
from rawsense.results import Results
from rawsense.settings import Count
from rawsense.system import Measurement, Run
from rawsense.tables import Cell, Row, Table

Names = Annotated[list[str], Field(min_length=1)]
Quoted = dict[str, dict[str, float]]  # by data set, then by model
COSTS = ("executed_gflops", "parameters", "megabytes", "milliseconds")
OURS, THEIRS = "nvs/compact", "nvs/rgcnn"


def _figure(rows: Sequence[Row], model: str, metric: str) -> float | None:
    return next((row[metric] for row in rows if row["model"] == model and metric in row), None)


class Accuracy(Table):
    models: Names
    datasets: Names
    paper: Quoted
    axes = {"model": "models", "dataset": "datasets"}

    def cells(self, given: dict[str, str]) -> Iterable[Cell]:
        for dataset in self.datasets:
            paper = self.paper.get(dataset, {})
            for model in self.models:
                job = {"model": model, "dataset": dataset}
                yield Cell(job, job, extra=("gflops", "train_seconds"), paper=paper.get(model))
            for model in (name for name in paper if name not in self.models):
                yield Cell({"model": model, "dataset": dataset}, paper=paper[model], section="Quoted, not run")

    def findings(self, rows: Sequence[Row]) -> list[str]:
        found = []
        for dataset in self.datasets:
            own = {row["model"]: row for row in rows if row["dataset"] == dataset and "accuracy" in row}
            for name in (name for name in own if name != THEIRS and THEIRS in own):
                row, base = own[name], own[THEIRS]
                verdict = "beats" if row["low"] > base["high"] else "trails" if row["high"] < base["low"] else ""
                found.append(f"On {dataset}, {name} {verdict or 'cannot be told from'} {THEIRS} by their intervals.")
        return found


class Timing(Measurement):
    """A network's cost. None of it depends on the weights, so the network is left untrained."""

    recordings: Count
    needs_training = False

    def measure(self, run: Run) -> Results:
        from nvs.probes import cost

        system = run.system
        assert isinstance(system, EventSystem)
        found = system.recordings(run)
        frame, rows = measure_frame(found), found.rows(2)
        model = system.network(frame, found.symmetries, len(found.classes))
        examples, seconds = [], []
        for row in rows[np.linspace(0, len(rows) - 1, self.recordings + 1).astype(int)]:
            simulated = None if isinstance(run.dataset, EventSet) else found.load(row)
            started = time.perf_counter()
            examples.append(system.encode(found.load(row) if simulated is None else simulated, frame))
            system.probabilities(model, stack(examples[-1:]))
            seconds.append(time.perf_counter() - started)
        size = {"parameters": model.count_params(), "megabytes": 4e-6 * model.count_params()}
        warm = {"milliseconds": 1e3 * float(np.median(seconds[1:]))}
        return Results(cost(model, stack(examples)) | size | warm, notes=found.notes)


class Cost(Table):
    models: Names
    recordings: Annotated[int, Field(ge=1, le=100_000)]
    paper: dict[str, float]  # GFLOPs on N-Caltech101
    axes = {"model": "models"}

    def cells(self, given: dict[str, str]) -> Iterable[Cell]:
        same_data = given.get("dataset") == "n_caltech101"
        for model in self.models:
            job, paper = {"model": model}, self.paper.get(model) if same_data else None
            yield Cell(job, job, Timing(recordings=self.recordings), metric="gflops", extra=COSTS, paper=paper)
        for model, paper in () if same_data else self.paper.items():
            yield Cell({"model": model}, metric="gflops", paper=paper, section="Quoted, on N-Caltech101")

    def findings(self, rows: Sequence[Row]) -> list[str]:
        found = []
        for model, base in ((THEIRS, "nvs/resnet50"), (OURS, THEIRS)):
            if (top := _figure(rows, model, "gflops")) and (bottom := _figure(rows, base, "gflops")):
                found.append(f"{model} needs {top / bottom:.1%} of the FLOPs of {base}.")
        return found
