"""The streaming decoder: samples, readings, cycles, then a decision for each window and each passing object."""

from dataclasses import dataclass

import numpy as np

from hw.stream import Block
from rawsense.acquisition import join
from rawsense.scoring import softmax
from rawsense.system import Columns
from spc.clock import Cutter, Readings
from spc.cycles import Cycles
from spc.design import Design
from spc.passes import FLOOR, SMOOTH, PaperThreshold, Pass, Passes, Recent, Total
from spc.rig import Rig

STRIDE = 0.19  # of a pass's length: how far apart its three windows lie
PREVIEW = 4000  # readings kept for the report
UNSURE = -1


@dataclass(frozen=True)
class Rules:
    beta: float | None  # of the paper's threshold; None classifies every lit window
    memory: float  # seconds of "recent past"
    patience: float  # seconds after which an object that stays is decided
    unsure: float  # the confidence below which the answer is "unsure"
    joint: bool = True  # use the head that sees a whole pass, where there is one
    evidence: bool = False  # also give out the heads' inputs and outputs, to calibrate or fine-tune on


class Classifier:
    """Cycles to decisions."""

    def __init__(self, design: Design, rules: Rules, rig: Rig) -> None:
        self.design, self.rules, self.picture_time = design, rules, rig.picture_time
        self.pictures, self.direction = len(design.pictures), -1 if rig.reverse else 1
        memory = max(8, round(rules.memory / (self.pictures * rig.picture_time)))
        self.darkest, self.threshold = Recent(memory), PaperThreshold(rules.beta or 1, memory)
        self.passes = Passes(memory, max(4 * self.pictures, round(rules.patience / rig.picture_time)))
        self.variance, self.cycles, self.light, self.squares = Total(), Total(), Total(), Total()
        self.held: Columns = {}  # the cycles that an open pass may still need
        self.first = 0  # the number of the first of them
        self.preview: list[Columns] = []

    def _features(self, values: np.ndarray, light: np.ndarray) -> np.ndarray:
        if not self.design.signed:
            return values
        gain = (self.squares(light**2) + 1e-30) / (self.light(light) + 1e-15) / self.design.brightness
        return (values[:, ::2] - values[:, 1::2]) * self.design.peaks / gain[:, None]

    def feed(self, cycles: Readings) -> Columns:
        if cycles.restart:
            self.passes.restart()
            self.held, self.first = {}, 0
        values = cycles.values[:, :: self.direction]
        noise = np.sqrt(self.variance(cycles.variances.mean(axis=1)) / self.cycles(np.ones(len(cycles))))
        darkest = -self.darkest(-values.min(axis=1))
        above = cycles.values - darkest[:, None]
        used = above.mean(axis=1) > FLOOR * noise
        light = np.where(used, above.mean(axis=1) - 3 * noise, 0.0)
        threshold = darkest + FLOOR * noise
        if self.rules.beta:
            positive = values[:, ::2].mean(axis=1)
            threshold = self.threshold(positive, noise)
            used = positive > threshold
        features = self._features(values, light)[used]
        found = self.design.window(features)
        votes = np.zeros((len(cycles), found.shape[1]), np.float32)
        votes[used] = found
        # The middle of a pass, where the light is, says most.
        fresh = {"above": above, "times": cycles.times, "noise": noise, "votes": votes, "say": used * light**2}
        self.held = join([self.held, fresh])
        if sum(part["time"].size for part in self.preview) < PREVIEW:
            limit = np.repeat(threshold, self.pictures)
            self.preview.append({"time": cycles.times.ravel(), "reading": cycles.values.ravel(), "threshold": limit})
        decisions = self._decide(self.passes.feed(above, noise))
        self._forget()
        if used.any():
            decisions["windows/time"] = cycles.times[used].mean(axis=1)
            decisions["windows/predicted"] = found.argmax(axis=1).astype(np.int16)
            decisions["windows/confidence"] = np.exp(found.max(axis=1))
            decisions |= {"windows/features": features} if self.rules.evidence else {}
        return decisions

    def _forget(self) -> None:
        current = self.passes.open
        needed = current.start if current and not current.decided else self.passes.now
        count = max(0, (needed - 2 * SMOOTH) // self.pictures - self.first)
        self.held, self.first = {name: part[count:] for name, part in self.held.items()}, self.first + count

    def _three(self, starts: np.ndarray, ends: np.ndarray, middles: np.ndarray) -> np.ndarray:
        """(passes, 3, 3 * pictures): three choices of three cycles about each pass's middle, dark outside the pass."""
        count, above = self.pictures, self.held["above"].ravel()
        stride = np.maximum(1, np.rint(STRIDE * (ends - starts) / count)).astype(int)[:, None, None]
        steps = np.array([-1, 0, 1])
        cycles = (middles // count).astype(int)[:, None, None] + stride // 3 * steps[:, None] + stride * steps
        rows = (cycles[..., None] * count + np.arange(count)).reshape(len(starts), 3, -1)
        inside = (rows >= starts[:, None, None]) & (rows < ends[:, None, None])
        dark = 3 * self.held["noise"][(ends - 1) // count]
        return np.where(inside, above.take(rows, mode="clip"), dark[:, None, None])[..., :: self.direction]

    def _decide(self, passes: list[Pass]) -> Columns:
        if not passes:
            return {}
        held, count = self.held, self.pictures
        above, times = held["above"].ravel(), held["times"].ravel()
        # The level lags the light, so a pass began a little before it was seen to.
        starts = np.array([max(0, one.start - SMOOTH - 2 - self.first * count) for one in passes])
        ends = np.array([one.end - self.first * count for one in passes])
        middles, windows, heard = np.zeros(len(passes)), np.zeros((len(passes), held["votes"].shape[1])), []
        for row, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
            weights = above[start:end]
            middles[row] = start + weights @ np.arange(end - start) / weights.sum()
            cycles = slice(start // count, -(-end // count))
            say = held["say"][cycles]
            heard.append(say.sum() > 0)
            windows[row] = say @ held["votes"][cycles] / (say.sum() or 1)
        decisions = {
            "time": np.interp(middles, np.arange(len(times)), times),
            "start": times[starts],
            "end": times[ends - 1],
        }
        evidence = {"window_evidence": windows}
        logits = self.design.weights.sum() * windows
        if self.design.whole_pass and self.rules.joint:
            three = self._three(starts, ends, middles)
            whole = self.design.whole_pass(three.reshape(-1, 3 * count)).reshape(len(passes), 3, -1).mean(axis=1)
            logits, heard = self.design.weights[0] * windows + self.design.weights[1] * whole, [True] * len(passes)
            evidence |= {"pass_evidence": whole, "three": three[:, 1]}
        probabilities = softmax(logits).astype(np.float32)
        confidence = probabilities.max(axis=1)
        predicted = np.where(heard & (confidence >= self.rules.unsure), probabilities.argmax(axis=1), UNSURE)
        decisions |= {"predicted": predicted, "confidence": confidence, "probabilities": probabilities}
        return decisions | (evidence if self.rules.evidence else {})

    def finish(self) -> Columns:
        return self._decide(self.passes.finish())


class TraceDecoder:
    """Takes blocks of (detector, synch) or (detector,) samples, in any unit and of any length."""

    def __init__(self, cutter: Cutter, design: Design, rules: Rules, rig: Rig, first_picture: int | None) -> None:
        self.cutter, self.classifier = cutter, Classifier(design, rules, rig)
        self.cycles = Cycles(design.signature.reversed() if rig.reverse else design.signature, first_picture)
        self.end = 0.0

    def _classify(self, readings: list[Readings]) -> list[Columns]:
        return [self.classifier.feed(cycles) for part in readings for cycles in self.cycles.feed(part)]

    def feed(self, block: Block) -> Columns:
        found = []
        if block.gap:
            found = self._classify(self.cutter.finish()) + [*map(self.classifier.feed, self.cycles.restart())]
            self.cutter.resume(round(block.end * self.cutter.rate) - len(block.samples))
        self.end = block.end
        return join(found + self._classify(self.cutter.feed(block.samples)))

    def finish(self) -> Columns:
        found = self._classify(self.cutter.finish()) + [*map(self.classifier.feed, self.cycles.finish())]
        return join([*found, self.classifier.finish()])
