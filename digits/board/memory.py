"""Spare the network the crops that have not changed since it last saw them."""

import numpy as np

from digits.settings import Classifier

SAME = 0.985  # correlation; one segment more or less of a display digit gives at most about 0.95
SURE = 0.9  # a reading below this gets a new look in every frame


class Remembering:
    """A classifier for the same places in frame after frame. Each is compared with the crop that was classified."""

    def __init__(self, classify: Classifier) -> None:
        self.classify = classify
        self.shapes: np.ndarray | None = None

    def __call__(self, crops: np.ndarray) -> np.ndarray:
        planes = np.ascontiguousarray(crops.transpose(0, 3, 1, 2), np.float32).reshape(len(crops), 3, -1)
        shapes = (planes - planes.mean(axis=2, keepdims=True)).reshape(len(crops), -1)
        shapes /= np.sqrt(np.vecdot(shapes, shapes))[:, None] + 1e-6
        if self.shapes is None:
            self.shapes, self.probabilities = shapes, np.array(self.classify(crops))
        elif (new := (np.vecdot(shapes, self.shapes) < SAME) | (self.probabilities.max(axis=1) < SURE)).any():
            self.shapes[new], self.probabilities[new] = shapes[new], self.classify(crops[new])
        return self.probabilities.copy()
