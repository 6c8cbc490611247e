"""From a reading for each frame to one report for each state of the board."""

from collections import deque

import numpy as np

from digits.board.reading import CLEAR, Reading, interpret
from digits.settings import Reader

PATIENCE = 5  # times the usual votes, for a state that is nearly the last one


def differences(a: Reading, b: Reading) -> tuple[int, int]:
    """How many places of the password differ, and how many cells."""
    password, grid = (sum(map(str.__ne__, *pair)) for pair in ((a.password, b.password), (a.grid, b.grid)))
    return password, grid


def resemble(a: Reading, b: Reading) -> bool:
    """Whether blur or a laser's dot could explain the difference. A new grid moves most of its digits."""
    password, grid = differences(a, b)
    return password <= 2 and grid <= 3


class Voter:
    """Pools the evidence of frames that resemble each other, and reports a state once `reader.votes` agree on it."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.recent: deque[Reading] = deque(maxlen=PATIENCE * reader.votes)
        self.state: Reading | None = None

    def add(self, reading: Reading | None) -> Reading | None:
        """The new state that this frame settles, if any."""
        if reading is None or not reading.whole:
            return None
        if self.recent and not resemble(reading, self.recent[-1]):
            self.recent.clear()
        self.recent.append(reading)
        if self.state and not any(differences(reading, self.state)):
            return None
        scores = np.mean([each.scores for each in self.recent], axis=0)
        scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
        pooled = interpret(scores, reading.board, reading.layout, self.reader)
        votes = sum(not any(differences(each, pooled)) for each in self.recent)
        if (
            not pooled.whole
            or votes < self._needed(pooled)
            or (self.state and not any(differences(pooled, self.state)))
        ):
            return None
        self.state = pooled
        return pooled

    def _needed(self, pooled: Reading) -> int:
        if self.state and resemble(pooled, self.state):
            return PATIENCE * self.reader.votes
        # A shot's recoil smears the display for a few frames on end, and they agree on the same mistake.
        clear = pooled.scores[9:].max(axis=1).min() >= np.log(CLEAR)
        return self.reader.votes * (1 if clear else 2)
