"""Handwriting as a camera sees it on a board or on paper, and crops that show no digit at all."""

import cv2
import numpy as np

from digits.preprocess import skew
from digits.render.camera import Dice, binarise, blur, paint, photograph, spot

ROWS = 48  # of the picture before the camera


def _ink(dice: Dice, glyph: np.ndarray) -> np.ndarray:
    """An MNIST glyph at another size and place, written with another pen."""
    height = ROWS / len(glyph) * dice.uniform(0.85, 1.35)
    scale = np.array([[height * dice.uniform(0.8, 1.2), dice.gauss(0, 0.25)], [dice.gauss(0, 0.1), height]])
    if dice.chance(0.25):  # deskewed, as many pipelines hand their crops over
        scale[0, 1] = -scale[0, 0] * skew(glyph)
    shift = ROWS / 2 + np.array([dice.gauss(0, 2.5), dice.gauss(0, 1.5)]) - scale.sum(axis=1) * len(glyph) / 2
    ink = cv2.warpAffine(glyph.astype(np.float32) / 255, np.column_stack([scale, shift]), (ROWS, ROWS))
    pen = dice.random()
    if pen < 0.25:  # a fine pen follows the ridge of the stroke
        depth = cv2.distanceTransform((ink > 0.35).astype(np.uint8), cv2.DIST_L2, 3)
        ridge = (depth > 0) & (depth >= cv2.dilate(depth, np.ones((3, 3))) - dice.uniform(0.5, 1))
        return ridge.astype(np.float32)
    if pen < 0.4:
        return cv2.dilate(ink, np.ones((dice.randint(2, 3), dice.randint(2, 3))))
    return np.clip((ink - dice.uniform(0.15, 0.65)) * 6 + 0.5, 0, 1) if pen < 0.7 else ink


def _on_cell(dice: Dice, ink: np.ndarray) -> np.ndarray:
    """Dark `ink` on a lit cell or a sheet, with the cell's frame, uneven light and perhaps a laser's dot."""
    dark = ink.copy()
    for edge in (dark, dark[::-1], dark.T, dark.T[::-1]):
        if dice.chance(0.15):
            edge[: dice.randint(1, 4)] = 1
    ground = dice.spread(0.15, 1.3) * dice.tint(dice.choice([0.1, 0.3, 0.9]))
    pen = ground * (dice.uniform(0.4, 1) * dice.tint(dice.choice([0, 0, 0.7])))
    light = 1 + dice.uniform(0, 0.15) * dice.field(ink.shape)
    layers, colours = [light, light * dark], [ground, -pen]
    if dice.chance(0.15):
        layers.append(spot(dice, ink.shape, dice.spread(0.03, 0.12)))
        colours.append(dice.spread(0.2, 1) * np.roll(np.array([1, 0.2, 0.2], np.float32), dice.randint(0, 1)))
    return paint(layers, colours)


def hand_crop(dice: Dice, glyph: np.ndarray) -> np.ndarray:
    ink = _ink(dice, glyph)
    if dice.chance(0.25):
        return 255 - photograph(dice, binarise(dice, ink), 28)
    return photograph(dice, _on_cell(dice, ink), 14)


def empty_crop(dice: Dice) -> np.ndarray:
    """A blank cell, one with something in front of it, or a patch of scenery."""
    ink = np.zeros((ROWS, ROWS), np.float32)
    kind = dice.random()
    if kind < 0.25:
        corners = np.array([[dice.uniform(-0.6, 1.6) * ROWS for _ in range(2)] for _ in range(7)], np.int32)
        cv2.fillConvexPoly(ink, cv2.convexHull(corners), 1.0)
    elif kind < 0.45:
        ink = np.clip(dice.spread(0.2, 2) * dice.field(ink.shape, dice.choice([2, 3, 12, 20])) + 0.5, 0, 1)
    elif kind < 0.6:
        for _ in range(dice.randint(1, 4)):
            row = dice.randrange(ROWS)
            cv2.line(ink, (0, row), (ROWS, row + dice.randint(-6, 6)), dice.random(), dice.randint(1, 12))
    return photograph(dice, _on_cell(dice, blur(ink, 0.7)), 14)
