"""Learning from a plain table of labelled readings, from a rig whose pictures we need not know."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from hw.errors import UserError, nearest
from hw.tables import number, read_table
from hw.traces.binary import mat_variables
from rawsense.data.base import Data, Dataset, Split, data_folder, stratify
from rawsense.files import input_files
from rawsense.results import Results, Share
from rawsense.scoring import class_number, classified_files
from rawsense.settings import FilePath, Fraction
from rawsense.system import Measurement, Run, System
from rawsense.tables import Cell, Table
from spc.head import Head, standardise
from spc.system import Units

if TYPE_CHECKING:
    import keras

BLOCK = 200  # images of one class that Thomas et al. recorded in one go
SPIKE = 6.0  # robust deviations beyond which a reading is clipped


@dataclass(frozen=True)
class Rows:
    values: np.ndarray
    columns: list[str]
    labels: list[str]  # empty where the table has none
    groups: list[str]


def read_readings(path: Path) -> Rows:
    """A CSV with a `label` column, perhaps a `group` column, and a column for each reading."""
    rows = read_table(path, [], ["label", "group"], others=True)
    columns = [name for name in rows[0] if name not in ("label", "group")]
    if len(columns) < 2:
        raise UserError(f"{path} needs a header line, and at least two columns of readings.")
    values = np.array([[number(row[name], path) for name in columns] for row in rows])
    labels, groups = ([row[name] for row in rows if name in row] for name in ("label", "group"))
    return Rows(values, columns, labels, groups)


class ReadingSet(Dataset):
    test_group: int | str | None = None

    @abstractmethod
    def rows(self) -> Rows: ...

    def load(self) -> Data:
        rows = self.rows()
        if not rows.labels or not all(rows.labels):
            raise UserError("Every row of readings needs a value in the column `label`.")
        classes, labels = np.unique(rows.labels, return_inverse=True)
        groups, notes = list(dict.fromkeys(rows.groups)), []
        if not groups:
            parts = stratify(labels, [0.1, 0.2])
            notes.append("The table has no `group` column, so its rows were split at random.")
        else:
            held = groups[-1] if self.test_group is None else str(self.test_group)
            if held not in groups:
                raise UserError(f"There is no dataset.test_group={held}. {nearest(held, groups)}")
            parts = np.where(np.array(rows.groups) == held, 2, 0)
            parts[parts == 0] = stratify(labels[parts == 0], [0.1])
            notes.append("One group is held out as the test set.")
        if len(classes) < 2 or len(set(parts)) < 3:
            raise UserError("The readings need two classes, three rows of each, and if they have groups, two of those.")
        everything = Split(rows.values, labels)
        return Data(everything[parts == 0], everything[parts == 1], everything[parts == 2], classes.tolist(), notes)


class ReadingsFile(ReadingSet):
    path: FilePath

    def files(self) -> list[Path]:
        if not self.path.is_file():
            raise UserError(f"dataset.path={self.path} is not a file.")
        return [self.path]

    def rows(self) -> Rows:
        return read_readings(self.path)


class ThomasReadings(ReadingSet):
    """Thomas, Kumar and Huang (2023): a .mat file for each digit, in three blocks with different levels."""

    def files(self) -> list[Path]:
        folder = data_folder("single_pixel_readings")
        if not folder.is_dir():
            raise UserError(f"Put the ten .mat files of github.com/mbthomas1124/single-pixel-imaging in {folder}.")
        return input_files(folder, {".mat"})

    def rows(self) -> Rows:
        values, labels, groups = [], [], []
        for path in self.files():
            found = mat_variables(path)
            if not {"conv_cp", "digit"} <= set(found):
                raise UserError(f"{path} lacks the variable conv_cp or digit.")
            values.append(found["conv_cp"].T)
            labels += [str(int(found["digit"].flat[0]) % 10)] * len(values[-1])
            groups += [str(row // BLOCK) for row in range(len(values[-1]))]
        return Rows(np.concatenate(values), [str(index) for index in range(values[0].shape[1])], labels, groups)


def without_spikes(values: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Each row standardised, then each column in robust deviations of the `training` rows, and clipped."""
    shapes = standardise(training)
    middle = np.median(shapes, axis=0)
    spread = np.maximum(1.48 * np.median(np.abs(shapes - middle), axis=0), 0.1 * shapes.std(axis=0)) + 1e-9
    return np.clip((standardise(values) - middle) / spread, -SPIKE, SPIKE).astype(np.float32)


class FromReadings(System):
    """`spc/readings`: the electronic half alone."""

    units: Units = [256, 256]
    dropout: Annotated[Fraction, Field(lt=1)] = 0.2

    dataset_kind = ReadingSet
    layers_module = "spc.layers"

    def data(self, run: Run) -> Data:
        data = run.dataset.load()
        known = run.trained.arrays["design/examples"] if run.options.run else self._examples(data)
        if known.shape[1] != data.test.x.shape[1]:
            raise UserError(
                f"The run learnt from {known.shape[1]} readings a row, and these have {data.test.x.shape[1]}."
            )
        train, validation, test = (
            Split(without_spikes(p.x, known), p.y) for p in (data.train, data.validation, data.test)
        )
        return Data(train, validation, test, data.classes, data.notes)

    @staticmethod
    def _examples(data: Data) -> np.ndarray:
        """The training rows that set each column's scale."""
        return data.train.x[:: max(1, len(data.train) // 1000)]

    def build(self, run: Run, data: Data) -> keras.Model:
        from spc.networks import dense_head

        return dense_head(data.train.x.shape[1], self.units, len(data.classes), standardise=False, dropout=self.dropout)

    def describe(self, run: Run, data: Data) -> Results:
        from spc.networks import to_head

        arrays = {
            "design/examples": self._examples(run.dataset.load()),
            "design/columns": np.array(run.dataset.rows().columns),
        }
        return Results(arrays=arrays | to_head(run.model).to_arrays("design/window"))

    def classify(self, run: Run, path: Path) -> Results:
        rows, design = read_readings(path), run.trained.group("design")
        columns = design["columns"].tolist()
        if set(columns) == set(rows.columns):
            values = rows.values[:, [rows.columns.index(name) for name in columns]]
        elif len(columns) == len(rows.columns) and not set(columns) & set(rows.columns):
            values = rows.values
        else:
            raise UserError(f"{path} needs the run's {len(columns)} columns of readings: {', '.join(columns)[:200]}")
        probabilities = np.exp(Head.from_arrays(design, "window")(without_spikes(values, design["examples"])))
        labels = [
            class_number(label, run.classes, path) if label else -1 for label in rows.labels or [""] * len(values)
        ]
        names = [path.parent / f"{path.name}:{row + 1}" for row in range(len(values))]
        results = classified_files(path.parent, names, probabilities, run.classes, np.array(labels))
        results.metrics["rows"] = results.metrics.pop("files")
        return results


class Svm(Measurement):
    """scikit-learn's SVM on the same features, with C chosen on the same validation rows."""

    needs_training = False

    def measure(self, run: Run) -> Results:
        from sklearn.svm import SVC

        data = run.system.data(run)
        fitted = (SVC(C=cost).fit(data.train.x, data.train.y) for cost in (1, 10, 100))
        best = max(fitted, key=lambda svm: svm.score(data.validation.x, data.validation.y))
        return Results({"accuracy": Share.of(best.predict(data.test.x) == data.test.y)})


class ReadingsTable(Table):
    test_groups: list[int | str]

    axes = {"dataset.test_group": "test_groups"}

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        for group in self.test_groups:
            train = {"model": "spc/readings", "dataset.test_group": group}
            yield Cell({"test group": group, "method": "spc/readings"}, train)
            yield Cell({"test group": group, "method": "SVM"}, train, Svm())
