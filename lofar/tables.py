"""The paper's ablation, accuracy against SNR, and cross-validation on real recordings."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from statistics import NormalDist
from typing import Annotated, Any

from pydantic import Field, ValidationError, model_validator

from lofar.baselines import CrossValidation, LikelihoodRatio
from lofar.corpus import Unit
from rawsense.results import Results
from rawsense.schedule import Trainer
from rawsense.system import Figures
from rawsense.tables import Cell, Row, Table

PAPER, TUNED, DETECTOR, LOGISTIC = "lofar/paper", "lofar/tuned", "likelihood_ratio", "logistic"
Names = Annotated[list[str], Field(min_length=1)]
GOAL = 0.9


def _bounds(row: Row) -> tuple[float, float]:
    """The test set's 95 % interval, widened to that of the mean over seeds where that is wider."""
    from scipy.special import stdtrit

    seeds = row.get("seeds", 1)
    half = stdtrit(seeds - 1, 0.975) * row["spread"] / math.sqrt(seeds) if seeds > 1 else 0
    return min(row["low"], row["accuracy"] - half), max(row["high"], row["accuracy"] + half)


def verdict(better: Row, worse: Row) -> str:
    (low, high), (other_low, other_high) = _bounds(better), _bounds(worse)
    return "holds" if low > other_high else "does not hold" if high < other_low else "is not shown"


class Ablation(Table):
    rows: Names
    variants: dict[str, dict[str, Any]]  # the keys of lofar/paper that each changes
    claims: list[Annotated[list[str], Field(min_length=2, max_length=2)]]  # the paper's [better, worse]

    @model_validator(mode="after")
    def _known(self) -> "Ablation":
        if unknown := set(self.rows) - set(self.variants):
            raise ValueError(f"there is no row {unknown.pop()}; choose from {', '.join(self.variants)}")
        return self

    def cells(self, given: dict[str, str]) -> Iterable[Cell]:
        for name in self.rows:
            changes = {f"model.{key}": value for key, value in self.variants[name].items()}
            yield Cell({"variant": name}, {"model": PAPER} | changes, extra=("parameters",))

    def findings(self, rows: Sequence[Row]) -> list[str]:
        done = {row["variant"]: row for row in rows if "accuracy" in row}
        return [
            f"That {better} beats {worse} {verdict(done[better], done[worse])}: "
            f"{done[better]['accuracy']:.1%} against {done[worse]['accuracy']:.1%}."
            for better, worse in self.claims
            if better in done and worse in done
        ]


def needed_snr(points: Iterable[tuple[float, float]]) -> float | None:
    """Where (SNR, accuracy) last rises through the goal. Accuracy is nearly straight in SNR on a probit scale."""

    def probit(accuracy: float) -> float:
        return NormalDist().inv_cdf(min(max(accuracy, 1e-3), 1 - 1e-3))

    for (left, below), (right, above) in reversed(list(pairwise(sorted(points)))):
        if below < GOAL <= above:
            return left + (right - left) * (probit(GOAL) - probit(below)) / (probit(above) - probit(below))
    return None


class Snr(Table):
    models: Names
    snrs: Annotated[list[float], Field(min_length=1)]
    axes = {"model": "models", "dataset.snr": "snrs"}

    def cells(self, given: dict[str, str]) -> Iterable[Cell]:
        for model in self.models:
            for snr in self.snrs:
                job = {"model": PAPER if model == DETECTOR else model, "dataset.snr": snr}
                yield Cell({"model": model, "snr": snr}, job, LikelihoodRatio() if model == DETECTOR else None)

    def findings(self, rows: Sequence[Row]) -> list[str]:
        found, needs = [], {}
        for model in self.models:
            need = needed_snr((r["snr"], r["accuracy"]) for r in rows if r["model"] == model and "accuracy" in r)
            if need is None:
                found.append(f"{model} does not pass {GOAL:.0%} between these SNRs.")
            else:
                needs[model] = need
                found.append(f"{model} needs {need:.1f} dB for {GOAL:.0%}.")
        for other in (PAPER, DETECTOR):
            if {TUNED, other} <= set(needs):
                more = needs[TUNED] - needs[other]
                found.append(f"{TUNED} needs {abs(more):.1f} dB {'more' if more > 0 else 'less'} than {other}.")
        return found

    def figures(self, rows: Sequence[Row], results: Sequence[Results]) -> Figures:
        from rawsense.reports.plots import lines

        yield "snr", lines(rows, "snr", by="model", unit="dB")


class Folds(Table):
    models: Names
    splits: Annotated[list[Unit], Field(min_length=1)]
    folds: Annotated[int, Field(ge=2, le=10_000)] | None
    segment_folds: Annotated[int, Field(ge=2, le=10_000)]
    job: dict[str, Any]  # overrides that the user's own replace
    axes = {"model": "models", "dataset.split.by": "splits"}

    def cells(self, given: dict[str, str]) -> Iterable[Cell]:
        typed = {key[8:]: text for key, text in given.items() if key.startswith("trainer.") and text != "null"}
        trainer = Trainer()
        with suppress(ValidationError):  # composing the job explains the fault
            trainer = Trainer.model_validate(typed | {"full": given.get("trainer") == "paper"}, strict=False)
        job = {key: value for key, value in self.job.items() if key not in given}
        for by in self.splits:
            for model in self.models:
                network, folds = model != LOGISTIC, self.segment_folds if by == "segment" else self.folds
                then = CrossValidation(
                    learner="network" if network else "logistic", by=by, folds=folds, trainer=trainer
                )
                labels = {"model": model, "split": by + " (leaks)" * (by == "segment")}
                yield Cell(
                    labels, job | {"model": model if network else PAPER}, then, extra=("picture_accuracy", "folds")
                )

    def findings(self, rows: Sequence[Row]) -> list[str]:
        done = [row for row in rows if "accuracy" in row and "leaks" not in row["split"]]
        if len(done) > 1 and max(row["low"] for row in done) <= min(row["high"] for row in done):
            return [f"The intervals overlap: {done[0]['total']} recordings are too few to rank these models."]
        return []
