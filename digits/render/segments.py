"""Seven-segment digits as LED and liquid-crystal displays show them."""

from dataclasses import dataclass

import cv2
import numpy as np

from digits.render.camera import Dice, binarise, blur, paint, photograph, spot

# Segments a to g: top, upper right, lower right, bottom, lower left, upper left, middle.
LIT = ["abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg"]
VARIANTS = {6: "cdefg", 7: "abcf", 9: "abcfg"}
STARTS = np.array([[0, 0], [1, 0], [1, 0.5], [1, 1], [0, 1], [0, 0.5], [0, 0.5]])
ALONG = np.array([[1, 0], [0, 1], [0, 1], [-1, 0], [0, -1], [0, -1], [1, 0]])
INWARD = ALONG[:, ::-1] * [-1, 1]
ROWS = 48  # of the picture before the camera


@dataclass(frozen=True)
class Face:
    """A display's type face. Lengths are in units of the distance from the top bar's axis to the bottom bar's."""

    width: float = 0.55
    stroke: float = 0.13
    gap: float = 0.02
    slant: float = 0.12
    ends: str = "pointed"  # or mitred, square, or dotted for a row of single lamps

    @classmethod
    def random(cls, dice: Dice) -> "Face":
        slant = dice.choice([0, dice.uniform(0.05, 0.2), dice.uniform(0.05, 0.2), dice.uniform(-0.15, 0.38)])
        ends = dice.choices(["pointed", "mitred", "square", "dotted"], [8, 7, 3, 2])[0]
        return cls(dice.uniform(0.4, 0.68), dice.spread(0.06, 0.21), dice.uniform(-0.015, 0.04), slant, ends)

    def outlines(self) -> np.ndarray:
        """A hexagon for each segment, (7, 6, 2)."""
        half = self.stroke / 2
        inset = {"pointed": [half, 0, half], "mitred": [-0.7 * half, 0, half]}.get(self.ends, [0, 0, 0])
        insets = np.tile(np.array(inset, float) + self.gap, (7, 1))
        if self.ends == "mitred":
            insets[6] = np.array([half, 0, half]) + self.gap
        far = insets.copy()
        if self.ends == "mitred":  # where two uprights meet, neither reaches past the middle
            far[[1, 4], 0] = insets[[2, 5], 0] = self.gap
        lengths = np.where(ALONG[:, :1] != 0, self.width, 0.5)
        along = np.concatenate([insets, (lengths - far)[:, ::-1]], axis=1)[..., None]
        across = half * np.array([-1, 0, 1, 1, 0, -1])[:, None]
        points = (STARTS * [self.width, 1])[:, None] + along * ALONG[:, None] + across * INWARD[:, None]
        return points @ np.array([[1, 0], [-self.slant, 1]]) + [self.slant / 2, 0]


def fill(canvas: np.ndarray, outline: np.ndarray, value: float, dotted: bool = False) -> None:
    """Draw one segment, given in pixels, on an 8-bit canvas."""
    if not dotted:
        cv2.fillConvexPoly(canvas, (outline * 16).astype(np.int32), value, cv2.LINE_AA, 4)
        return
    radius = max(8, round(6 * np.hypot(*(outline[0] - outline[2]))))
    for share in (0.1, 0.37, 0.63, 0.9):
        x, y = 16 * (outline[1] + share * (outline[4] - outline[1]))
        cv2.circle(canvas, (round(x), round(y)), radius, value, -1, cv2.LINE_AA, 4)


def _window(dice: Dice, outlines: np.ndarray, lit: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a crop: around the lit segments, as a detector cuts, or around the whole place."""
    points = (outlines[lit] if dice.chance(0.55) else outlines).reshape(-1, 2)
    room = dice.choice([0.03, 0.1, 0.1, 0.2, 0.3])
    margins = [dice.uniform(-0.025, room) for _ in range(4)]
    if dice.chance(0.08):  # a small digit in a crop that was cut for larger ones
        margins[dice.choice([1, 3])] += dice.uniform(0.2, 0.9)
    if len(lit) == 2 and dice.chance(0.3):  # a 1 at one side of its crop
        margins[dice.choice([0, 2])] += dice.uniform(0, 0.35)
    return points.min(axis=0) - margins[:2], points.max(axis=0) + margins[2:]


def _masks(dice: Dice, face: Face, digit: int) -> tuple[np.ndarray, np.ndarray]:
    """The lit and the unlit segments of a crop, with what it catches of its neighbours."""
    turn = dice.gauss(0, 0.05)
    rotation = np.array([[1, turn], [-turn, 1]])
    outlines = face.outlines() @ rotation
    names = VARIANTS[digit] if digit in VARIANTS and dice.chance(0.25) else LIT[digit]
    low, high = _window(dice, outlines, [ord(name) - ord("a") for name in names])
    scale = ROWS / (high[1] - low[1])
    lit, unlit = np.zeros((2, ROWS, max(5, round(scale * (high[0] - low[0])))), np.uint8)
    pitch = (face.width + face.stroke + dice.uniform(0.12, 0.35)) * rotation[0]
    uneven = dice.choice([0.05, 0.2, 0.45])
    # Seen from above or below, the window's frame shades the bottom or top bar. A 7 and a 9 need their top one.
    shaded = dice.choices(["", "d", "" if digit in (7, 9) else "a"], [88, 8, 4])[0]
    left = dice.uniform(0.15, 0.6)
    for place in (0, -1, 1) if dice.chance(0.5) else (0,):
        shown = dice.choice(LIT) if place else names
        for name, outline in zip("abcdefg", scale * (outlines + place * pitch - low) - 0.5, strict=True):
            canvas, value = (lit, 255 * (1 - uneven * dice.random())) if name in shown else (unlit, 255)
            fill(canvas, outline, value * left if name == shaded else value, face.ends == "dotted")
    x, y = scale * (outlines[3, 1] + [face.stroke + dice.uniform(0.02, 0.1), 0] - low)
    point = lit if dice.chance(0.2) else unlit
    cv2.circle(point, (round(x), round(y)), round(0.55 * scale * face.stroke), 255, -1, cv2.LINE_AA)
    if dice.chance(0.12):  # the edge of the display's window
        row = dice.choice([0, ROWS - 1])
        cv2.line(unlit, (0, row), (lit.shape[1], row + dice.randint(-2, 2)), 255, dice.randint(1, 4))
    return lit.astype(np.float32) / 255, unlit.astype(np.float32) / 255


def led_colour(dice: Dice) -> np.ndarray:
    """One strong channel, mostly red. What leaks into the others turns it yellow or white when overexposed."""
    colour = [1, dice.spread(0.02, 0.4), dice.spread(0.02, 0.4)]
    if dice.chance(0.25):
        colour[1] = dice.uniform(0.3, 1)
    if dice.chance(0.4):
        dice.shuffle(colour)
    return np.ones(3, np.float32) if dice.chance(0.05) else np.array(colour, np.float32)


def _led(dice: Dice, lit: np.ndarray, unlit: np.ndarray) -> np.ndarray:
    colour = led_colour(dice)
    exposure = dice.spread(0.35, 1.5) if dice.chance(0.6) else dice.spread(1.5, 7)
    level = min(exposure, 1)
    glow = blur(lit, dice.spread(1.5, 7)) * exposure * dice.choice([0.1, 0.5, 1.1]) * dice.random()
    ghost = dice.choice([0, 0.2, 0.5]) * dice.random() * level * dice.tint(0.25) * (1 - 0.4 * colour.min())
    ghost = ghost + dice.choice([0.1, 0.1, 0.25]) * dice.random() * min(exposure, 1.5) * colour
    haze = dice.choice([0.05, 0.2, 0.55]) * dice.random() * dice.tint(0.25)
    haze = haze + dice.choice([0, 0.15, 0.5]) * dice.random() * min(exposure, 2) * colour**2
    haze = haze * min(1, 0.8 / haze.max()) if exposure < 3 else haze
    ground = 1 + dice.uniform(0, 0.25) * dice.field(lit.shape)
    if dice.chance(0.25):  # a camera's tone curve keeps lit segments saturated, and darker than grey in two channels
        ground, ghost = ground * (1 - dice.uniform(0.4, 1) * lit), ghost * 1.2
        exposure = max(exposure, 1.3 * haze.max() + 0.2)
    layers = [blur(lit, 0.6), glow, unlit, ground]
    return paint(layers, [exposure * colour, colour ** dice.uniform(1, 1.8), ghost, haze])


def _pale_led(dice: Dice, lit: np.ndarray, unlit: np.ndarray) -> np.ndarray:
    """Pale segments on a black face in a bright hall: the unlit ones are nearly as bright, and only lack the glow."""
    colour = led_colour(dice)
    core = np.minimum(1.2 * lit, 0.5 + 0.5 * lit) * dice.uniform(0.8, 1.6)
    glow = blur(lit, dice.uniform(1.5, 4)) * dice.uniform(0.2, 1.3)
    if colour.min() == 1 or dice.chance(0.3):  # a camera without colour
        return cv2.merge([core + 0.15 * glow + dice.uniform(0.2, 0.6) * min(core.max(), 1.1) * unlit] * 3)
    tone = colour + dice.uniform(0.2, 0.8) * (1 - colour)
    return paint([core, glow, unlit], [tone, colour**2, dice.uniform(0.3, 0.8) * dice.tint(0.12)])


def _lcd(dice: Dice, lit: np.ndarray, unlit: np.ndarray) -> np.ndarray:
    ground = dice.uniform(0.35, 1) * dice.tint(dice.choice([0.1, 0.3, 0.8]))
    shadow = np.roll(blur(lit, 1.2), (dice.randint(0, 2), dice.randint(-2, 2)), (0, 1)) * dice.uniform(0, 0.3)
    dark = np.maximum(lit + dice.choice([0, 0.1, 0.22]) * dice.random() * unlit, shadow)
    light = 1 + dice.uniform(0, 0.12) * dice.field(lit.shape)
    return paint([light, light * dark], [ground, -dice.uniform(0.35, 0.95) * ground])


def segment_crop(dice: Dice, digit: int) -> np.ndarray:
    face = Face.random(dice)
    lit, unlit = _masks(dice, face, digit)
    kind = 1 if face.ends == "dotted" else dice.random()
    if kind < 0.2:
        return photograph(dice, binarise(dice, lit), 28)
    picture = (_lcd if kind < 0.31 else _pale_led if kind < 0.46 else _led)(dice, lit, unlit)
    if dice.chance(0.2):  # glare: a wide veil or a small hard reflection
        radius, strength = dice.choice([(0.5, 0.3), (0.25, 0.3), (0.07, 1.0)])
        picture = picture + (strength * dice.random() * spot(dice, lit.shape, radius))[..., None]
    return photograph(dice, picture)
