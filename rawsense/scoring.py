"""From class probabilities to results."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rawsense.results import Results, Share


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def scored(labels: np.ndarray, probabilities: np.ndarray) -> Results:
    predicted = probabilities.argmax(axis=-1)
    return Results(
        {"accuracy": Share.of(predicted == labels)},
        {
            "predictions/label": labels,
            "predictions/predicted": predicted,
            "predictions/probabilities": probabilities.astype(np.float32),
        },
    )


def source_name(root: Path, file: Path) -> str:
    """How predictions.csv names a file: by its path below `input=`."""
    return file.name if file == root else file.relative_to(root).as_posix()


def folder_labels(root: Path, files: Sequence[Path], classes: Sequence[str]) -> np.ndarray:
    """The class that a folder between `root` and each file names, in any letter case; -1 where none does."""
    numbers = {name.casefold(): number for number, name in enumerate(classes)}
    numbers |= {name: number for number, name in enumerate(classes)}
    labels = []
    for file in files:
        folders = source_name(root, file).split("/")[:-1]
        named = (numbers.get(folder, numbers.get(folder.casefold(), -1)) for folder in folders)
        labels.append(next((number for number in named if number >= 0), -1))
    return np.array(labels, np.int64)


def classified_files(
    root: Path,
    files: Sequence[Path],
    probabilities: np.ndarray,
    classes: Sequence[str],
    labels: np.ndarray | None = None,
) -> Results:
    """The rows of predictions.csv, and the score where files lie in class folders."""
    labels = folder_labels(root, files, classes) if labels is None else labels
    known = labels >= 0
    results = scored(labels[known], probabilities[known]) if known.any() else Results()
    if known.any() and not known.all():
        results.notes.append(f"{np.sum(~known)} file(s) lie in no folder named after a class, and are not scored.")
    results.metrics["files"] = len(files)
    results.rows = [
        {
            "source": source_name(root, file),
            "predicted": classes[row.argmax()],
            "confidence": round(float(row.max()), 6),
        }
        for file, row in zip(files, probabilities, strict=True)
    ]
    return results
