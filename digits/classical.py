"""The paper's classical baselines: an SVM and nearest neighbours on histograms of oriented gradients."""

import numpy as np

from digits.classes import CLASSES
from digits.crops import resize
from digits.preprocess import WARPED, normalised
from digits.settings import Classifier
from rawsense.data.base import Split

CELL, BINS = 8, 9
SAMPLES = {"hog_svm": 6915, "hog_knn": 442}  # as many as the paper trains each on


def hog(pictures: np.ndarray) -> np.ndarray:
    """Grey (count, 40, 40) as 576 features: cells of 8 x 8, blocks of 2 x 2 cells, nine unsigned directions, L2-Hys."""
    count, side = len(pictures), pictures.shape[1] // CELL
    down, across = np.gradient(pictures.astype(np.float32), axis=(1, 2))
    strength, position = np.hypot(down, across), np.arctan2(down, across) / np.pi * BINS - 0.5
    lower = np.floor(position)
    image, row, column = np.ogrid[:count, : side * CELL, : side * CELL]
    first = ((image * side + row // CELL) * side + column // CELL) * BINS
    cells = np.zeros(count * side * side * BINS)
    for step, share in enumerate((1 - position + lower, position - lower)):
        cells += np.bincount(
            (first + (lower.astype(int) + step) % BINS).ravel(), (strength * share).ravel(), len(cells)
        )
    blocks = np.lib.stride_tricks.sliding_window_view(cells.reshape(count, side, side, BINS), (2, 2), axis=(1, 2))
    blocks = blocks.reshape(count, -1, 4 * BINS)
    blocks = np.minimum(blocks / (np.linalg.norm(blocks, axis=2, keepdims=True) + 1e-6), 0.2)
    return (blocks / (np.linalg.norm(blocks, axis=2, keepdims=True) + 1e-6)).reshape(count, -1).astype(np.float32)


def features(crops: np.ndarray) -> np.ndarray:
    pictures = np.stack([resize(picture, WARPED, WARPED) for picture in normalised(crops)])
    return np.concatenate([hog(pictures[start : start + 1000]) for start in range(0, len(pictures), 1000)])


def fitted(method: str, train: Split, seed: int) -> Classifier:
    """`method` trained on a random part of `train`. It gives all probability to the class that it chooses."""
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import SVC

    chosen = train[np.random.default_rng(seed).permutation(len(train))[: SAMPLES[method]]]
    model = SVC(C=10, kernel="rbf") if method == "hog_svm" else KNeighborsClassifier(min(5, len(chosen)))
    model.fit(features(chosen.x), chosen.y)
    return lambda crops: np.eye(len(CLASSES), dtype=np.float32)[model.predict(features(crops))]
