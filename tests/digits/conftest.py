"""A simulated board, and a template matcher that reads it, so that the board's logic is tested without a network."""

import numpy as np
import pytest

from digits.board.display import Layout
from digits.board.geometry import CELL, Board
from digits.board.reading import cell_crops
from digits.render.board import DISPLAY_PITCH, DISPLAY_Y, ORIGIN, STEP, SimulatedBoard, draw_panel
from digits.settings import BoardSim
from rawsense.data.images import Mnist5k
from rawsense.scoring import softmax


@pytest.fixture(scope="session")
def glyphs():
    """One of each digit, from 0 to 9."""
    test = Mnist5k().load().test
    return test[[np.flatnonzero(test.y == digit)[0] for digit in range(10)]]


@pytest.fixture(scope="session")
def simulate(glyphs):
    def make(seed=0, **settings):
        return SimulatedBoard(BoardSim(**{"width": 640, "height": 400, "size": 0.45} | settings), glyphs, seed)

    return make


@pytest.fixture(scope="session")
def matcher(glyphs):
    def unit(crops):
        values = crops.max(axis=3).reshape(len(crops), -1).astype(float)
        values -= values.mean(axis=1, keepdims=True)
        return values / (np.linalg.norm(values, axis=1, keepdims=True) + 1)

    front = Board(np.array([[1, 0, ORIGIN[0] - 2], [0, 1, ORIGIN[1] - 2], [0, 0, STEP]]), CELL, np.ones(9, bool), 100)
    cells = cell_crops(draw_panel("12345", glyphs.x[1:], 0.6), front)
    templates = [unit(np.concatenate([0 * cells[:1], cells]))[:, None].repeat(10, axis=1)]
    layouts = [Layout(x, DISPLAY_Y, DISPLAY_PITCH, height) for x in (-12, -6, 0, 6, 12) for height in (115, 130)]
    panels = [draw_panel(password, None, 0.6) for password in ("01234", "56789")]
    templates += [np.stack([unit(layout.crops(panel, front)) for layout in layouts], axis=1) for panel in panels]
    templates = np.concatenate(templates)
    return lambda crops: softmax(60 * np.maximum((templates @ unit(crops).T).max(axis=1).T, 0.5))
