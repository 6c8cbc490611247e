"""Scoring decisions against what really passed."""

from dataclasses import dataclass

import numpy as np

from rawsense.results import Results, Share
from rawsense.system import Columns


@dataclass(frozen=True)
class Truth:
    times: np.ndarray  # when each object is in the middle of the field, ascending
    labels: np.ndarray
    reach: float  # seconds before and after that in which it can be seen
    centred: float  # seconds before and after that in which it is within 12 px of the middle
    speed: float | None  # where the disk's turns measured it
    examples: np.ndarray | None = None  # a simulated object's row in the data

    def nearest(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of `times`, the nearest object and the seconds to it."""
        index = np.searchsorted((self.times[1:] + self.times[:-1]) / 2, times)
        return index, np.abs(times - self.times[index])

    def match(self, times: np.ndarray) -> np.ndarray:
        """For each object, the first decision made while it could be seen; -1 for none."""
        index, distance = self.nearest(times)
        near = np.flatnonzero(distance <= self.reach)[::-1]
        decision = np.full(len(self.times), -1)
        decision[index[near]] = near
        return decision


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over ten equal ranges of confidence."""
    return float(np.abs(np.bincount((confidence * 10).astype(int).clip(0, 9), confidence - right)).sum() / len(right))


def _windows(decisions: Columns, truth: Truth, whole: np.ndarray, cycle: float, gated: bool) -> Results:
    index, distance = truth.nearest(decisions.get("windows/time", np.zeros(0)))
    right = (decisions.get("windows/predicted", np.zeros(0)) == truth.labels[index]) & (distance <= truth.reach)
    central = whole[index] & (distance <= truth.centred)
    # A central window that the decoder passed over counts as wrong.
    due = np.maximum(np.bincount(index[central], minlength=len(whole)), int(2 * truth.centred / cycle))[whole].sum()
    every = Share(int(right[central].sum()), int(due))
    return Results({"window_accuracy": Share.of(right[whole[index]]) if gated else every})


def score(decisions: Columns, truth: Truth, end: float, cycle: float, *, gated: bool) -> Results:
    """Score the objects that passed wholly before `end`. Missed, unsure and extra decisions all count as wrong.

    `gated` scores the windows that the paper's threshold let through; otherwise every central window counts.
    """
    times = decisions.get("time", np.zeros(0))
    if not len(truth.times):
        return Results({"objects": 0, "object_accuracy": Share(0, len(times)), "window_accuracy": Share(0, 0)})
    whole = (truth.times - truth.reach >= -cycle) & (truth.times + truth.reach <= end)
    decision = truth.match(times)
    unmatched = np.setdiff1d(np.arange(len(times)), decision)
    index, distance = truth.nearest(times[unmatched])
    extra = int(np.sum(whole[index] | (distance > truth.reach)))
    decision, labels = decision[whole], truth.labels[whole]
    predicted = np.append(decisions.get("predicted", np.zeros(0, int)), -1)[decision]
    results = Results(
        {
            "object_accuracy": Share(int(np.sum(predicted == labels)), len(labels) + extra),
            "objects": len(labels),
            "missed": int(np.sum(decision < 0)),
            "unsure": int(np.sum((decision >= 0) & (predicted < 0))),
            "extra": extra,
        },
        {"predictions/label": labels, "predictions/predicted": predicted, "predictions/time": truth.times[whole]},
    )
    if (decision >= 0).any():
        probabilities = np.where(decision[:, None] >= 0, decisions["probabilities"][decision], np.float32(0))
        results.arrays["predictions/probabilities"] = probabilities
        found, right = decision >= 0, probabilities.argmax(axis=1) == labels
        results.metrics["calibration_error"] = calibration_error(probabilities.max(axis=1)[found], right[found])
    if truth.speed is not None:
        results.metrics["measured_speed"] = truth.speed
    return _windows(decisions, truth, whole, cycle, gated) | results
