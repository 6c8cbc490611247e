"""What a camera does to a small picture. Pictures are float32 RGB in which 1 is white."""

import math
import random

import cv2
import numpy as np

from digits.crops import resize, square


class Dice(random.Random):
    """Single random numbers, which Python draws far faster than NumPy, and fields of them."""

    def __init__(self, *seed: int) -> None:
        super().__init__(str(seed))
        self.pool = np.random.default_rng(seed).standard_normal(1 << 17, np.float32)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def spread(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def noise(self, *shape: int) -> np.ndarray:
        start = self.randrange(len(self.pool) - math.prod(shape))
        return self.pool[start : start + math.prod(shape)].reshape(shape)

    def field(self, shape: tuple[int, ...], knots: int = 3) -> np.ndarray:
        """Smooth noise over a picture of `shape`, of about unit size."""
        return cv2.resize(self.noise(knots, knots), (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)

    def tint(self, depth: float) -> np.ndarray:
        """White, with each channel lowered by up to `depth`."""
        return np.array([1 - depth * self.random() for _ in range(3)], np.float32)


def blur(picture: np.ndarray, sigma: float) -> np.ndarray:
    size = 2 * math.ceil(2 * sigma) + 1
    return cv2.GaussianBlur(picture, (size, size), sigma)


def paint(layers: list[np.ndarray], colours: list[np.ndarray]) -> np.ndarray:
    """The sum of grey layers, each in its colour."""
    return cv2.transform(cv2.merge(layers), np.array(colours, np.float32).T.copy())


def spot(dice: Dice, shape: tuple[int, ...], radius: float) -> np.ndarray:
    """A soft round spot somewhere in a picture, with `radius` as a share of its height."""
    y, x = ((np.arange(size, dtype=np.float32) - dice.uniform(0, size)) / (radius * shape[0]) for size in shape[:2])
    return np.outer(np.exp(-y * y), np.exp(-x * x))


def binarise(dice: Dice, ink: np.ndarray) -> np.ndarray:
    """What a threshold leaves of `ink`: ragged black on white, with specks and faded parts."""
    grain = blur(dice.noise(*ink.shape), dice.uniform(0.5, 1.2)) * dice.spread(0.05, 0.7)
    level = dice.uniform(0.3, 0.55) + dice.uniform(0, 0.13) * dice.field(ink.shape)
    return cv2.merge([(blur(ink, dice.uniform(0.4, 1.1)) + grain < level).astype(np.float32)] * 3)


def photograph(dice: Dice, picture: np.ndarray, fewest_rows: int = 15) -> np.ndarray:
    """The crop that a camera gives: blurred, small, noisy and compressed."""
    picture = np.minimum(picture, 1)
    if dice.chance(0.6):
        picture = blur(picture, dice.spread(0.4, 1.5))
    if dice.chance(0.1):  # motion
        picture = cv2.blur(picture, dice.choice([(3, 1), (5, 1), (1, 3), (1, 5)]))
    if (rows := round(dice.spread(fewest_rows, 70))) < len(picture):
        picture = resize(picture, max(3, round(picture.shape[1] * rows / len(picture))), rows)
    grain = dice.spread(0.01, 0.2) * cv2.meanStdDev(picture)[1].max()
    shot = cv2.addWeighted(picture, 255, dice.noise(*picture.shape), 255 * grain, 0, dtype=cv2.CV_8U)
    if dice.chance(0.5):
        packed = cv2.imencode(".jpg", shot[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, dice.randint(55, 95)])[1]
        shot = np.ascontiguousarray(np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))[..., ::-1])
    return square(shot)
