"""The single-pixel paper's tables, and ours."""

from collections.abc import Iterator, Sequence
from typing import Any

from hw.errors import UserError
from rawsense.results import Results
from rawsense.settings import Count, FilePath, NonNegative, Positive
from rawsense.system import Figures
from rawsense.tables import Cell, Row, Table
from spc.baselines import PixelBaseline
from spc.published import QUOTED, measured

STILL = {"model.shift": 0, "model.rotation": 0}
SPACING, DWELL_PITCH, EMBEDDED_TEST = 0.0628, 0.04, 1000


def _family(given: dict[str, str]) -> str:
    return given.get("dataset", "mnist").removesuffix("_5k")


def passing(objects: int, speed: float, given: dict[str, str]) -> dict[str, Any]:
    """The overrides of an acquisition in which that many objects pass, but no embedded digit twice."""
    if given.get("dataset", "mnist_5k") == "mnist_5k":
        objects = min(objects, EMBEDDED_TEST - 2)
    duration = (objects + 1.5) * (SPACING / speed if speed else DWELL_PITCH)
    return {"hardware.speed": speed} | ({} if "duration" in given else {"duration": round(duration, 4)})


def kernel_cells(models: list[str], counts: list[int], given: dict[str, str], section: str = "") -> Iterator[Cell]:
    still = STILL if _family(given) == "fashion_mnist" else {}
    for model in models:
        for count in counts:
            paper = QUOTED.get(_family(given), {}).get(count) if model == "spc/paper" else None
            train = {"model": model, "model.kernels": count} | still
            yield Cell({"model": model, "kernels": count}, train, paper=paper, section=section)


def speed_cells(
    model: str, counts: list[int], speeds: list[float], objects: int, given: dict[str, str], section: str = ""
) -> Iterator[Cell]:
    for speed in speeds:
        for count in counts:
            yield Cell(
                {"speed": speed, "kernels": count},
                {"model": model, "model.kernels": count},
                "acquire",
                passing(objects, speed, given),
                "window_accuracy",
                ("measured_speed",),
                measured(count, speed) if _family(given) == "mnist" else None,
                section,
            )


def motion_cells(
    method: str, train: dict, options: dict, speeds: list[float], objects: int, given: dict, section: str
) -> Iterator[Cell]:
    for speed in speeds:
        paper = measured(15, speed) if train["model"] == "spc/paper" and _family(given) == "mnist" else None
        overrides = passing(objects, speed, given) | options
        labels = {"method": method, "speed": speed}
        yield Cell(
            labels, train, "acquire", overrides, "window_accuracy", ("object_accuracy", "objects"), paper, section
        )


def _gap_to_paper(rows: Sequence[Row]) -> list[str]:
    pairs = [row for row in rows if row.get("kernels", 0) >= 15 and "paper" in row and "window_accuracy" in row]
    if not pairs:
        return []
    gap = 100 * sum(abs(row["window_accuracy"] - row["paper"]) for row in pairs) / len(pairs)
    return [
        f"In the {len(pairs)} cells with 15 or more kernels, the mean difference from the paper is {gap:.1f} points."
    ]


class Kernels(Table):
    models: list[str]
    kernels: list[Count]
    with_relu: list[Count]

    axes = {"model": "models", "model.kernels": "kernels"}

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        cells = list(kernel_cells(self.models, self.kernels, given))
        yield from cells
        for cell in cells:
            if cell.labels["model"] == "spc/paper" and cell.labels["kernels"] in self.with_relu:
                labels = cell.labels | {"model": "spc/paper, ReLU after the kernels"}
                yield Cell(labels, (cell.train or {}) | {"model.first_relu": True})

    def figures(self, rows: Sequence[Row], results: Sequence[Results]) -> Figures:
        from rawsense.reports.plots import lines

        yield "accuracy_by_kernels", lines(rows, "kernels", by="model")


class Speed(Table):
    model: str
    kernels: list[Count]
    speeds: list[NonNegative]
    objects: Count
    traces_dir: FilePath | None = None

    axes = {"model": "model", "model.kernels": "kernels", "hardware.speed": "speeds", "input": "traces_dir"}
    trains_on_hardware = False

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        if not self.traces_dir:
            yield from speed_cells(self.model, self.kernels, self.speeds, self.objects, given)
            return
        from spc.files import trace_files

        folders = [count for count in self.kernels if (self.traces_dir / str(count)).is_dir()]
        if not folders:
            raise UserError(
                f"{self.traces_dir} needs a folder of traces for each kernel count, named as in {self.kernels}."
            )
        for count in folders:
            for trace in trace_files(self.traces_dir / str(count)):
                labels = trace.with_name(f"{trace.stem}.labels.csv")
                options = {"input": trace} | ({"labels": labels} if labels.exists() else {})
                train = {"model": self.model, "model.kernels": count}
                yield Cell(
                    {"kernels": count, "trace": trace.name},
                    train,
                    "eval",
                    options,
                    "window_accuracy",
                    ("measured_speed",),
                )

    def findings(self, rows: Sequence[Row]) -> list[str]:
        return _gap_to_paper(rows)

    def figures(self, rows: Sequence[Row], results: Sequence[Results]) -> Figures:
        from rawsense.reports.plots import lines

        if not self.traces_dir:
            yield "accuracy_by_speed", lines(rows, "kernels", "window_accuracy", by="speed")
        elif timed := [row for row in rows if "measured_speed" in row]:
            yield "accuracy_by_speed", lines(timed, "measured_speed", "window_accuracy", by="kernels", unit="m/s")


class Static(Table):
    kernels: list[Count]
    models: list[str]
    patterns: list[str]
    baselines: list[str]

    axes = {"model": "models", "model.kernels": "kernels"}

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        for count in self.kernels:
            train = {"model.kernels": count} | STILL
            for model in self.models:
                yield Cell({"method": model, "numbers": count}, {"model": model} | train)
            for family in self.patterns:
                fixed = {"model": "spc/tuned", "model.patterns": family} | train
                yield Cell({"method": f"spc/tuned, {family} patterns", "numbers": count}, fixed)
        for name in self.baselines:
            baseline = PixelBaseline.model_validate({"method": name})
            yield Cell({"method": f"{name} on the whole picture", "numbers": "all"}, {"model": "spc/paper"}, baseline)


class Motion(Table):
    speeds: list[NonNegative]
    objects: Count
    ablation_speeds: list[NonNegative]
    ablation_epochs: Count

    axes = {"hardware.speed": "speeds"}

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        ours, every = {"model": "spc/motion"}, {"model.windows": "all"}
        short = ours | ({} if "trainer.epochs" in given else {"trainer.epochs": self.ablation_epochs})
        compared = [("spc/paper", {"model": "spc/paper"}, every), ("spc/motion", ours, {})]
        ablated: list[tuple[str, dict, dict]] = [
            ("better head only (spc/tuned)", {"model": "spc/tuned"}, {}),
            ("binary pictures, trained still", short | {"model.max_speed": 0}, {"model.joint": False}),
            ("fixed Hadamard pictures, trained in motion", short | {"model.patterns": "hadamard"}, {}),
            ("binary pictures, trained in motion", short, {}),
            ("spc/motion without its pass head", ours, {"model.joint": False}),
        ]
        for method, train, options in compared:
            yield from motion_cells(method, train, options, self.speeds, self.objects, given, "Against speed")
        for method, train, options in ablated:
            yield from motion_cells(method, train, options, self.ablation_speeds, self.objects, given, "Ablation")

    def figures(self, rows: Sequence[Row], results: Sequence[Results]) -> Figures:
        from rawsense.reports.plots import lines
        from spc.figures import headline

        main = [
            (row, job) for row, job in zip(rows, results, strict=True) if row["table"] != "Ablation" and job.metrics
        ]
        if main:
            yield "accuracy_by_speed", headline(main)
        if ablation := [row for row in rows if row["table"] == "Ablation"]:
            yield "ablation", lines(ablation, "speed", "object_accuracy", by="method", unit="m/s")


class Rate(Table):
    models: list[str]
    picture_times: list[Positive]
    speeds: list[NonNegative]
    objects: Count

    axes = {"model": "models", "hardware.speed": "speeds", "hardware.picture_time": "picture_times"}
    trains_on_hardware = False

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        for model in self.models:
            for time in self.picture_times:
                timing: dict[str, Any] = {
                    "hardware.picture_time": time,
                    "hardware.settling": min(12e-6, time * 12 / 44),
                }
                timing |= {} if model == "spc/motion" else {"model.windows": "all"}
                for speed in self.speeds:
                    labels = {"model": model, "picture_us": round(time * 1e6, 3), "speed": speed}
                    options = passing(self.objects, speed, given) | timing
                    yield Cell(labels, {"model": model}, "acquire", options, "window_accuracy", ("object_accuracy",))

    def figures(self, rows: Sequence[Row], results: Sequence[Results]) -> Figures:
        from rawsense.reports.plots import lines

        named = [row | {"line": f"{row['model']}, {row['picture_us']:g} µs"} for row in rows]
        yield "accuracy_by_rate", lines(named, "speed", "window_accuracy", by="line", unit="m/s")
        # If the DMD's rate is the only limit, each model's points fall on one curve.
        moved = [row | {"travel per picture (mm)": row["speed"] * row["picture_us"] / 1e3} for row in rows]
        yield "accuracy_by_travel", lines(moved, "travel per picture (mm)", "window_accuracy", by="model")


class Quick(Table):
    kernels: list[Count]
    speeds: list[NonNegative]
    objects: Count
    motion_epochs: Count

    axes = {"model.kernels": "kernels", "hardware.speed": "speeds"}

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        yield from kernel_cells(["spc/paper"], self.kernels, given, "Accuracy against kernels")
        yield from speed_cells("spc/paper", self.kernels, self.speeds, self.objects, given, "Moving digits (Table 1)")
        short = {"model": "spc/motion"} | ({} if "trainer.epochs" in given else {"trainer.epochs": self.motion_epochs})
        yield from motion_cells("spc/motion", short, {}, [*self.speeds, 10.0, 20.0], self.objects, given, "Ours")

    def findings(self, rows: Sequence[Row]) -> list[str]:
        return _gap_to_paper(rows)

    def figures(self, rows: Sequence[Row], results: Sequence[Results]) -> Figures:
        from rawsense.reports.plots import lines

        yield "accuracy_by_kernels", lines([row for row in rows if "model" in row], "kernels")
        still = [row | {"line": f"{row['speed']:g} m/s"} for row in rows if "speed" in row and "kernels" in row]
        yield "table_1", lines(still, "kernels", "window_accuracy", by="line")
        alike = [row | {"method": "spc/paper, N = 15"} for row in still if row["kernels"] == 15]
        ours = [row for row in rows if "method" in row]
        yield "accuracy_by_speed", lines(ours + alike, "speed", "window_accuracy", by="method", unit="m/s")
