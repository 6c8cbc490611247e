"""Read the fourteen digits of one frame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import cv2
import numpy as np

from digits.board.display import Layout, layouts
from digits.board.edges import fit
from digits.board.geometry import CENTRES, Board, rectify, strongest
from digits.board.locator import locate, search, searches
from digits.board.memory import Remembering
from digits.board.rules import decide, evidence
from digits.classes import SIDE
from digits.settings import Classifier, Reader

INSET = 0.94  # of a cell that is cut out, which leaves its frame outside
FAINTEST_INK = 0.25  # as a share of the cells' contrast; compression leaves fainter traces on a blank cell
CLEAR = 0.9  # a display whose least sure digit has this probability needs no second look
BLANK_FRAMES = 15
ATTEMPTS = 12  # grids tried in one picture


@dataclass(frozen=True)
class Reading:
    """A part that is unsure is empty."""

    password: str
    grid: str  # in reading order
    confidence: float
    scores: np.ndarray  # the evidence for the nine cells and then the five places, (14, 10)
    board: Board
    layout: Layout | None

    @property
    def whole(self) -> bool:
        return bool(self.password and self.grid)

    @property
    def hits(self) -> np.ndarray:
        """For each digit of the password, its cell from 0 to 8, or -1 if the grid lacks it."""
        return np.array([self.grid.find(digit) for digit in self.password])

    @property
    def positions(self) -> np.ndarray:
        """The centres of those cells in the frame, (5, 2); NaN where there is none."""
        return np.where(self.hits[:, None] >= 0, self.board.centres[self.hits], np.nan)


def interpret(scores: np.ndarray, board: Board, layout: Layout | None, reader: Reader) -> Reading:
    password, first = decide(scores[9:], reader.unique, 0)
    # Without a password nothing confirms that this is an upright board, so then every cell must speak for itself.
    grid, second = decide(scores[:9], reader.unique, 2 if first >= reader.min_confidence else 0)
    password, grid = password * (first >= reader.min_confidence), grid * (second >= reader.min_confidence)
    return Reading(password, grid, min(first, second), scores, board, layout)


def cell_crops(frame: np.ndarray, board: Board) -> np.ndarray:
    half = INSET * board.cell / 2
    return np.stack([rectify(frame, board.homography, (*(at - half), *(at + half)), SIDE, SIDE) for at in CENTRES])


def inked(cells: np.ndarray, contrast: float) -> np.ndarray:
    """For each cell, whether it holds strokes: narrow things that are much darker than what lies on both sides."""
    column, window = cells.reshape(-1, SIDE, 3), np.ones((11, 11), np.uint8)
    depth = strongest(cv2.morphologyEx(column, cv2.MORPH_BLACKHAT, window)).reshape(-1, SIDE, SIDE)
    return np.mean(depth[:, 5:-5, 3:-3] > FAINTEST_INK * contrast, axis=(1, 2)) > 0.015


class BoardReader:
    """Reads single pictures, or the frames of one video, where each frame starts from what the last one showed."""

    def __init__(self, classify: Classifier, reader: Reader) -> None:
        self.classify, self.reader = classify, reader
        self.forget()

    def forget(self) -> None:
        self.board: Board | None = None
        self.layout: Layout | None = None
        self.cells, self.places = Remembering(self.classify), Remembering(self.classify)
        self.turn = 0
        self.trust = 0  # frames for which the tracked grid may yet stay blank before another is sought

    def picture(self, frame: np.ndarray) -> Reading | None:
        """Search all of an RGB picture. None for a board that is absent, blank or unreadable."""
        self.forget()
        return self._best(frame, _others(locate(frame), []))

    def follow(self, frame: np.ndarray) -> Reading | None:
        """The next frame of a video. A lost board is sought in one way a frame, so that no frame takes long."""
        self.board = fit(frame, self.board.homography) if self.board else None
        if (reading := self._read(frame, self.board) if self.board else None) and reading.grid:
            self.trust = BLANK_FRAMES
            return reading
        self.trust -= 1
        if self.board and self.trust > 0:
            return reading
        ways, tracked = searches(frame.shape), [self.board] if self.board else []
        found = self._best(frame, _others(islice(search(frame, ways[self.turn % len(ways)]), 2), tracked))
        self.turn += found is None  # a way that worked is the first to be tried next time
        return found or reading

    def _best(self, frame: np.ndarray, boards: Iterable[Board]) -> Reading | None:
        best = None
        for board in islice(boards, ATTEMPTS):
            self.board = self.board or board
            reading = self._read(frame, board)
            if reading and (best is None or _rank(reading) > _rank(best)):
                best, self.board = reading, board
            if best and best.whole and best.confidence >= CLEAR:
                break
        return best

    def _read(self, frame: np.ndarray, board: Board) -> Reading | None:
        cells = cell_crops(frame, board)
        if (written := inked(cells, board.contrast)).sum() < 7:
            return None
        cell_scores = evidence(self.cells(cells))
        cell_scores[~written] = np.log(0.1)
        # What hides a cell's edge may hide part of its digit too, so the rule has more say there.
        cell_scores[~board.seen] = np.log(0.8 * np.exp(cell_scores[~board.seen]) + 0.02)
        layout, place_scores = self._display(frame, board)
        reading = interpret(np.vstack([cell_scores, place_scores]), board, layout, self.reader)
        if reading.password:
            self.layout = layout
        return reading if reading.password or reading.grid else None

    def _display(self, frame: np.ndarray, board: Board) -> tuple[Layout | None, np.ndarray]:
        """The layout in which the five digits are clearest, and their evidence."""
        best, scores = None, np.full((5, 10), np.log(0.1))
        for layout in chain(
            [self.layout] if self.layout else [], islice(layouts(frame, board), 2 if self.layout else 6)
        ):
            found = evidence(self.places(layout.crops(frame, board)))
            if found.max(axis=1).sum() > scores.max(axis=1).sum():
                best, scores = layout, found
            if scores.max(axis=1).min() >= np.log(CLEAR):
                break
        return best, scores


def _others(boards: Iterable[Board], known: list[Board]) -> Iterator[Board]:
    """Each of `boards` that lies elsewhere than those before it."""
    for board in boards:
        near = 0.02 * np.linalg.norm(board.centres[1] - board.centres[0])
        if all(np.abs(board.centres - other.centres).max() > near for other in known):
            known = [*known, board]
            yield board


def _rank(reading: Reading) -> tuple[bool, bool, float]:
    return bool(reading.grid), bool(reading.password), float(reading.scores.max(axis=1).sum())
