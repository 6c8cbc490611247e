"""`acquire`: a stream from the simulator, a file or a sound card."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from hw.audio import Sound, open_sound, sound_card
from hw.errors import UserError
from hw.stream import Block, Source, paced
from lofar.classify import SoundDecoder, timeline, write_timeline
from lofar.corpus import Corpus
from lofar.devices import Microphone
from lofar.examples import Remarks, recording_parts
from lofar.stream import resampler
from lofar.system import Sonar
from rawsense.results import Results, Share
from rawsense.scoring import scored_in_turn
from rawsense.system import Acquisition, Columns, Run

TARGETS = 20  # played when no duration is given
LIVE_BLOCK = 0.1  # seconds


@dataclass(frozen=True)
class Programme:
    """Test recordings in turn, each for `hold` seconds. The truth lives here, where no decoder sees it."""

    corpus: Corpus
    rows: np.ndarray
    hold: float

    def _turn(self, row: int, rate: float) -> np.ndarray:
        sound = self.corpus.sound(row, self.hold).first(self.hold).channel(0)
        samples = np.concatenate([block.samples for block in sound.blocks()])
        samples = resampler(sound.rate, rate, 1)(samples - samples.mean(), True)
        return np.resize(samples, (round(self.hold * rate), 1))

    def sound(self, block: float) -> Sound:
        rate = self.corpus.sound(self.rows[0], 1.0).rate

        def blocks() -> Generator[Block, None, None]:
            done = 0
            for turn in count():
                samples = self._turn(self.rows[turn % len(self.rows)], rate)
                for part in np.array_split(samples, math.ceil(self.hold / block)):
                    done += len(part)
                    yield Block(part, done / rate)

        return Sound(rate, 1, blocks)

    def score(self, decisions: Columns, seconds: float) -> Results:
        """Only pictures that lie within one target's turn count. A whole turn without one is wrong."""
        objects = int(seconds / self.hold + 1e-6)
        if not decisions:
            return Results({"object_accuracy": Share(0, objects), "objects": objects})
        turns = (decisions["start"] / self.hold + 1e-6).astype(int)
        within = decisions["time"] / self.hold <= turns + 1 + 1e-6
        labels = self.corpus.labels[self.rows]
        return scored_in_turn(decisions["probabilities"], np.where(within, turns, -1), labels, objects)


def _programme(system: Sonar, run: Run) -> Programme:
    corpus, least = run.dataset.corpus(), system.lofar.seconds + system.interval
    hold = run.hardware.hold or 2 * system.lofar.seconds
    if hold < least:
        raise UserError(f"hardware.hold must be at least {least:g} s, so that each target fills a picture.")
    rows = np.flatnonzero(recording_parts(corpus, run.dataset.splitting()) == 2)
    if not len(rows):
        raise UserError(f"dataset={run.dataset.name} has no test recordings to play.")
    return Programme(corpus, np.random.default_rng(run.options.seed).permutation(rows), hold)


def _choose(system: Sonar, run: Run) -> tuple[Sound, bool, Programme | None]:
    """The sound, whether it is live, and the simulator's programme."""
    options, hardware = run.options, run.hardware
    if options.input:
        return open_sound(options.input).channel(options.input_channel).first(options.duration), False, None
    if isinstance(hardware, Microphone):
        card = sound_card(hardware.device, hardware.rate, hardware.channels, LIVE_BLOCK)
        return card.first(options.duration or 3 * system.lofar.seconds), True, None
    programme = _programme(system, run)
    sound = programme.sound(LIVE_BLOCK if hardware.realtime else 30).first(options.duration or TARGETS * programme.hold)
    if hardware.realtime:
        return replace(sound, blocks=lambda: paced(sound.blocks())), True, programme
    return sound, False, programme


def acquisition(system: Sonar, run: Run) -> Acquisition:
    sound, live, programme = _choose(system, run)
    decoder = SoundDecoder(system, run, sound)
    name = run.options.input.name if run.options.input else run.hardware.name
    if live:  # the first call takes longest
        decoder.probabilities(np.zeros((1, *system.lofar.shape), np.uint8))

    def score(decisions: Columns) -> Results:
        write_timeline(run.out, rows := timeline(name, decisions, run.classes))
        decoder.remark(remarks := Remarks(), name)
        results = Results({"windows": len(rows)}, notes=remarks.notes()) | decoder.example(name)
        if programme is None:
            return results
        results.notes += programme.corpus.notes + [f"The test sounds of {run.dataset.name} were played in turn."]
        if programme.corpus.classes != run.classes:
            return results | Results(notes=[f"Not scored: {run.dataset.name} has other classes than the run."])
        return results | programme.score(decisions, decoder.heard)

    attrs = {"kind": "sound", "rate": sound.rate, "scale": 1.0, "channels": sound.channels}
    return Acquisition(
        Source(sound.blocks, attrs, live, 4 * sound.rate * sound.channels), decoder, score, sound.seconds
    )
