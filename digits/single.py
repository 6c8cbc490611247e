"""`eval input_kind=digit`: pictures of one digit each."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from digits.classes import CLASSES, SEGMENT, class_of
from digits.crops import read_crops
from digits.settings import Classifier
from rawsense.data.images import DIGITS, IMAGE_SUFFIXES
from rawsense.files import input_files
from rawsense.results import Results, Share
from rawsense.scoring import classified_files, folder_labels

SHOWN = 60  # misread crops kept for the report
UNSURE = 0.6


def misread(crops: np.ndarray, labels: np.ndarray, predicted: np.ndarray) -> Results:
    """The first crops that were given the wrong class, and the share that was given the right digit."""
    rows = np.flatnonzero(labels != predicted)[:SHOWN]
    return Results(
        {"digit_accuracy": Share.of(labels % SEGMENT == predicted % SEGMENT)},
        {"misread/crops": crops[rows], "misread/label": labels[rows], "misread/predicted": predicted[rows]},
    )


def _labels(root: Path, files: Sequence[Path], predicted: np.ndarray) -> np.ndarray:
    """Each file's class by its folder, or -1. A folder named by a digit alone accepts either kind of it."""
    named = np.array([-1 if (label := class_of(file.parent.name)) is None else label for file in files])
    digits = folder_labels(root, files, DIGITS)
    either = np.where(digits >= 0, digits + predicted // SEGMENT * SEGMENT, folder_labels(root, files, CLASSES))
    return np.where(named >= 0, named, either)


def read_digits(path: Path, classify: Classifier) -> Results:
    files = input_files(path, IMAGE_SUFFIXES)
    crops = read_crops(files)
    probabilities = classify(crops)
    predicted = probabilities.argmax(axis=1)
    labels = _labels(path, files, predicted)
    results = classified_files(path, files, probabilities, CLASSES, labels)
    if (known := labels >= 0).any():
        results |= misread(crops[known], labels[known], predicted[known])
    by_digit = probabilities[:, :SEGMENT] + probabilities[:, SEGMENT:]
    if unsure := int(np.sum(by_digit.max(axis=1) < UNSURE)):
        results.notes.append(f"{unsure} reading(s) are unsure: no digit has a probability of {UNSURE}.")
    return results
