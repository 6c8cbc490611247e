"""The paper's sweeps, and its comparison with Lin's network."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import Field

from rawsense.results import Results
from rawsense.settings import Count, Positive
from rawsense.system import Figures
from rawsense.tables import Cell, Row, Table

PAPER = 0.953  # at 128 neurons a side and 41 mm; its other points are only plotted
LIN = 0.9175


class Sweep(Table):
    """A table over one model. The user's own overrides replace `model` and `epochs`."""

    model: str = "odnn/paper"
    epochs: Count | None = None

    def training(self, given: dict[str, str]) -> dict[str, Any]:
        defaults: dict[str, Any] = {"model": self.model}
        if self.epochs and given.get("trainer") != "paper":
            defaults["trainer.epochs"] = self.epochs
        return {key: value for key, value in defaults.items() if key not in given}

    def published(self, given: dict[str, str]) -> bool:
        return given.get("model", self.model) == "odnn/paper" and given.get("dataset", "mnist").startswith("mnist")


def _best(rows: Sequence[Row], axis: str, unit: str, claim: float) -> list[str]:
    done = [row for row in rows if "accuracy" in row]
    if len(done) < 2:
        return []
    best = max(done, key=lambda row: row["accuracy"])
    near = [f"{row[axis]:g}" for row in done if row is not best and row["accuracy"] >= best["low"]]
    tie = f" Within its 95 % interval lie {', '.join(near)}." if near else ""
    return [f"The best is {best[axis]:g} {unit}, where the paper finds {claim:g}.{tie}"]


class Size(Sweep):
    sizes: Annotated[list[Count], Field(min_length=1)]
    axes = {"hardware.size": "sizes"}

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        for size in self.sizes:
            paper = PAPER if size == 128 and self.published(given) else None
            yield Cell(
                {"size": size}, self.training(given) | {"hardware.size": size}, extra=("efficiency",), paper=paper
            )

    def findings(self, rows: Sequence[Row]) -> list[str]:
        return _best(rows, "size", "neurons a side", 128)

    def figures(self, rows: Sequence[Row], results: Sequence[Results]) -> Figures:
        from rawsense.reports.plots import lines

        yield "size", lines(rows, "size")


class Distance(Sweep):
    distances: Annotated[list[Positive], Field(min_length=1)]
    axes = {"hardware.distance": "distances"}

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        for distance in self.distances:
            yield Cell(
                {"distance_mm": round(1e3 * distance, 6)},
                self.training(given) | {"hardware.distance": distance},
                extra=("efficiency", "suggested_distance"),
                paper=PAPER if distance == 0.041 and self.published(given) else None,
            )

    def _suggested(self, rows: Sequence[Row]) -> list[float]:
        return [1e3 * row["suggested_distance"] for row in rows if "suggested_distance" in row][:1]

    def findings(self, rows: Sequence[Row]) -> list[str]:
        rule = [f"The design rule suggests {suggested:.3g} mm." for suggested in self._suggested(rows)]
        return _best(rows, "distance_mm", "mm", 41) + rule

    def figures(self, rows: Sequence[Row], results: Sequence[Results]) -> Figures:
        from rawsense.reports.plots import lines

        figure = lines(rows, "distance_mm")
        figure.axes[0].set_xlabel("spacing (mm)")
        for suggested in self._suggested(rows):
            figure.axes[0].axvline(suggested, color="C3", linestyle=":", label="the design rule")
            figure.axes[0].legend(fontsize="small")
        yield "distance", figure


class Levels(Sweep):
    levels: Annotated[list[Count], Field(min_length=1)]
    trained_for: list[Count]
    axes = {"model.test.levels": "levels", "model.levels": "trained_for"}

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        train = self.training(given)
        for levels in self.levels:
            labels = {"levels": levels, "quantised": "after training"}
            yield Cell(labels, train, "eval", {"model.test.levels": levels}, extra=("efficiency",))
        for levels in self.trained_for:
            yield Cell(
                {"levels": levels, "quantised": "in training"}, train | {"model.levels": levels}, extra=("efficiency",)
            )
        yield Cell({"levels": "continuous", "quantised": "never"}, train, extra=("efficiency",))

    def figures(self, rows: Sequence[Row], results: Sequence[Results]) -> Figures:
        from rawsense.reports.plots import lines

        figure = lines([row for row in rows if row["quantised"] != "never"], "levels", by="quantised")
        figure.axes[0].set_xscale("log", base=2)
        figure.axes[0].xaxis.set_major_formatter("{x:g}")
        yield "levels", figure


class Compare(Table):
    models: Annotated[list[str], Field(min_length=1)]
    axes = {"model": "models"}

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        digits = given.get("dataset", "mnist").startswith("mnist")
        for model in self.models:
            paper = {"odnn/paper": PAPER, "odnn/lin": LIN}.get(model) if digits else None
            yield Cell({"model": model}, {"model": model}, extra=("efficiency", "train_seconds"), paper=paper)
