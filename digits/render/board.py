"""A simulated rune board in front of a hand-held camera."""

import math
import time
from collections import Counter
from itertools import count

import cv2
import numpy as np

from digits.board.geometry import CELL, CENTRES, CORNERS, PITCH
from digits.labels import HITS, State
from digits.render.camera import Dice, blur
from digits.render.segments import LIT, Face, fill
from digits.settings import BoardSim
from hw.errors import UserError
from hw.stream import Source
from hw.video import Shots, frame_source
from rawsense.data.base import Split

STEP = 4  # millimetres to a pixel of the panel
ORIGIN = np.array([800.0, 600.0])  # the middle cell's centre, from the panel's corner
PANEL = (250, 400)
DISTANCE = 3000.0
DISPLAY_Y, DISPLAY_PITCH, DISPLAY_HEIGHT = -440.0, 104.0, 108.0


def _patch(panel: np.ndarray, centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    (left, top), (right, bottom) = np.rint((centre + CORNERS[::2] * size + ORIGIN) / STEP).astype(int)
    return panel[top:bottom, left:right]


def _display(password: str) -> np.ndarray:
    face = Face()
    lit, unlit = np.zeros((2, *PANEL), np.uint8)
    for place, digit in enumerate(password):
        centre = ORIGIN + [(place - 2) * DISPLAY_PITCH, DISPLAY_Y]
        outlines = ((face.outlines() - [face.width / 2, 0.5]) * DISPLAY_HEIGHT + centre) / STEP
        for name, outline in zip("abcdefg", outlines, strict=True):
            fill(lit if name in LIT[int(digit)] else unlit, outline, 255)
    glow = blur(lit.astype(np.float32), 3)
    return (lit[..., None] * [1, 0.35, 0.35] + glow[..., None] * [0.5, 0, 0.05] + unlit[..., None] * 0.22) / 255


def draw_panel(password: str, glyphs: np.ndarray | None, brightness: float, covered: int | None = None) -> np.ndarray:
    """The board from the front, as uint8 RGB: cells with `glyphs` (nine, or None for blank), lamps and display."""
    panel = 0.03 + _display(password)
    for number, centre in enumerate(CENTRES):
        cell = _patch(panel, centre, CELL)
        ink = 0 if glyphs is None else cv2.resize(glyphs[number], cell.shape[1::-1])[..., None] / 255
        cell[:] = brightness * np.array([0.7, 0.8, 1.0]) * (1 - 0.92 * ink)
    for x in (-660, 660):
        for y in range(-280, 281, 140):
            _patch(panel, np.array([x, y]), np.array([140, 80]))[:] = 0.9
    if covered is not None:
        _patch(panel, CENTRES[covered] + 15, 0.95 * PITCH)[:] = (0.3, 0.25, 0.2)
    return cv2.convertScaleAbs(panel + 0.15 * blur(np.maximum(panel - 0.8, 0), 5), alpha=255)


class SimulatedBoard:
    """Plays as if every shot hit: the password stays for five grids. `glyphs` is handwriting that no model has seen."""

    def __init__(self, rig: BoardSim, glyphs: Split, seed: int = 0) -> None:
        if missing := set(range(1, 10)) - set(glyphs.y.tolist()):
            raise UserError(f"The simulated board needs a handwritten {min(missing)} in the data set's test split.")
        if rig.blank >= rig.period:
            raise UserError("hardware.blank must be shorter than hardware.period, or no digit is ever shown.")
        self.rig, self.glyphs, self.seed = rig, glyphs, seed
        dice = Dice(seed)
        self.angles = rig.tilt * np.array([dice.uniform(-0.5, 0.5), dice.uniform(-1, 1), dice.uniform(-0.3, 0.3)])
        self.scenery = np.zeros((rig.height, rig.width, 3), np.uint8)
        for _ in range(150):
            x, y, size = dice.randrange(rig.width), dice.randrange(rig.height), dice.spread(0.01, 0.2) * rig.width
            far = (x + round(size), y + round(size * dice.spread(0.2, 2)))
            cv2.rectangle(self.scenery, (x, y), far, (220 * dice.random() * dice.tint(0.3)).tolist(), -1)
        grain = np.random.default_rng(seed).standard_normal((rig.height + 64, rig.width, 3), np.float32)
        self.grain = np.rint(255 * rig.noise * grain).astype(np.int16)

    def state(self, number: int) -> State:
        password = np.random.default_rng([self.seed, 0, number // HITS]).permutation(9)[:5] + 1
        grid = np.random.default_rng([self.seed, 1, number]).permutation(9) + 1
        return State("".join(map(str, password)), "".join(map(str, grid)))

    def panel(self, number: int, blank: bool = False) -> np.ndarray:
        state, rng = self.state(number), np.random.default_rng([self.seed, 2, number])
        rows = [rng.choice(np.flatnonzero(self.glyphs.y == int(digit))) for digit in state.grid]
        covered = int(rng.integers(9)) if rng.random() < self.rig.covered else None
        return draw_panel(state.password, None if blank else self.glyphs.x[rows], self.rig.brightness, covered)

    def homography(self, seconds: float) -> np.ndarray:
        """From the board's millimetres to the frame."""
        rig = self.rig
        rotation = cv2.Rodrigues(self.angles * (1 + 0.1 * math.sin(0.7 * seconds)))[0]
        focal = rig.size * rig.width * DISTANCE / (2 * PITCH[0] + CELL[0])
        x, y = rig.shake * rig.width * np.sin(np.array([2.1, 3.3]) * seconds) + [rig.width / 2, rig.height / 2]
        camera = np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]])
        return camera @ np.column_stack([rotation[:, :2], [0, 100, DISTANCE]])

    def frame(self, panel: np.ndarray, seconds: float) -> np.ndarray:
        left, top = STEP / 2 - ORIGIN
        warp = self.homography(seconds) @ np.array([[STEP, 0, left], [0, STEP, top], [0, 0, 1]])
        picture, size = self.scenery.copy(), (self.rig.width, self.rig.height)
        cv2.warpPerspective(blur(panel, 0.7), warp, size, picture, borderMode=cv2.BORDER_TRANSPARENT)
        start = round(seconds * self.rig.rate) * 37 % 64
        return cv2.add(picture, self.grain[start : start + len(picture)], dtype=cv2.CV_8U)

    def _phase(self, frame: int) -> tuple[int, bool]:
        """Which state a frame belongs to, and whether its cells are still blank."""
        number, since = divmod(frame / self.rig.rate + 1e-9, self.rig.period)
        return int(number), since < self.rig.blank

    def shots(self) -> Shots:
        phase, started = None, time.perf_counter()
        for frame in count():
            if phase != (phase := self._phase(frame)):
                panel = self.panel(*phase)
            picture = self.frame(panel, seconds := frame / self.rig.rate)
            if self.rig.realtime:
                time.sleep(max(0.0, started + seconds - time.perf_counter()))
            yield seconds, picture

    def source(self, duration: float, record: bool = False) -> Source:
        attrs = {"rate": self.rig.rate, "width": self.rig.width, "height": self.rig.height}
        return frame_source(self.shots, attrs, record=record, duration=duration, live=self.rig.realtime)

    def shown(self, least: int, frames: int) -> list[State]:
        """The truth of the first `frames` frames, without a last state that they show fewer than `least` times."""
        counts = Counter(number for number, blank in map(self._phase, range(frames)) if not blank)
        last = self._phase(frames - 1)[0]
        return [self.state(number) for number, seen in counts.items() if number < last or seen >= least]
