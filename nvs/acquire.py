"""`acquire`: a stream from a file, from the simulated camera, or from a data set's test recordings in turn."""

from collections.abc import Generator
from functools import partial
from itertools import count

import numpy as np

from hw.events import EVENT
from hw.stream import Block, Source, paced
from nvs.classify import Classifier, WindowDecoder
from nvs.datasets import Recordings
from nvs.stream import Replay
from nvs.system import EventSystem
from rawsense.results import Results, Share
from rawsense.scoring import scored_in_turn
from rawsense.system import Acquisition, Columns, Run

OBJECTS = 50  # shown when no duration is given
LIVE_BLOCK = 5_000  # microseconds


def one_after_another(
    found: Recordings, rows: np.ndarray, slot: int, end: int, step: int
) -> Generator[Block, None, None]:
    """The recordings in `rows`, again and again, each in a slot of its own. Times are microseconds."""
    for turn in count():
        if (start := turn * slot) >= end:
            return
        events = found.load(rows[turn % len(rows)]).copy()
        if len(events):
            events["t"] += start - (0 if found.duration else events["t"][0])
        stop = min(start + slot, end)
        for begin in range(start, stop, step):
            first, last = np.searchsorted(events["t"], [begin, min(begin + step, stop)])
            yield Block(events[first:last], min(begin + step, stop) / 1e6)


def score(decisions: Columns, labels: np.ndarray, slot: int, span: int, end: int) -> Results:
    """A window belongs to the object at its middle. An object's class is its windows' mean, weighted by events."""
    objects = end // slot  # only whole ones count, and one without a decision is wrong
    if not decisions:
        return Results({"object_accuracy": Share(0, objects), "objects": objects})
    turns = np.maximum(np.rint(decisions["time"] * 1e6).astype(np.int64) - span // 2, 0) // slot
    return scored_in_turn(decisions["events"][:, None] * decisions["probabilities"], turns, labels, objects)


def _summary(classifier: Classifier, decisions: Columns) -> Results:
    return Results({"windows": len(decisions.get("time", ()))}) | classifier.findings()


def _from_file(run: Run, replay: Replay) -> Acquisition:
    classifier = Classifier.of(run)
    classifier.notes += replay.notes
    source = Source(
        partial(replay.blocks, run.options.duration),
        {"sensor": list(replay.size)},
        bytes_per_second=replay.count * EVENT.itemsize / replay.seconds,
    )
    seconds = min(run.options.duration or replay.seconds, replay.seconds)
    return Acquisition(source, WindowDecoder(classifier, replay.size), partial(_summary, classifier), seconds)


def acquisition(system: EventSystem, run: Run) -> Acquisition:
    if run.options.input:
        return _from_file(run, Replay.survey(run.options.input))
    found = system.recordings(run)
    run.require_classes(found.classes)
    classifier, live = Classifier.of(run), run.hardware.realtime
    rows = np.random.default_rng(run.options.seed).permutation(found.rows(2))
    slot = round((found.duration or classifier.frame.duration) * 1e6)
    end = round(run.options.duration * 1e6) if run.options.duration else OBJECTS * slot
    width, height = found.sensor or classifier.frame.sensor
    decoder = WindowDecoder(classifier, (width, height))
    notes = found.notes + [f"The test recordings of {run.dataset.name} were played in turn."] * (not found.duration)

    def blocks() -> Generator[Block, None, None]:
        played = one_after_another(found, rows, slot, end, LIVE_BLOCK if live else slot)
        yield from paced(played) if live else played

    def scorer(decisions: Columns) -> Results:
        results = Results(notes=notes) | _summary(classifier, decisions)
        return results | score(decisions, found.labels[rows], slot, decoder.windows.span, decoder.windows.now)

    rate = len(found.load(rows[0])) * EVENT.itemsize * 1e6 / slot
    if live:
        classifier.predict([classifier.encode(np.zeros(0, EVENT), None)])  # the first call takes longest
    return Acquisition(Source(blocks, {"sensor": [width, height]}, live, rate), decoder, scorer, end / 1e6)
