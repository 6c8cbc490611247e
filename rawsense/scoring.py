"""From class probabilities to results."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hw.errors import UserError, nearest
from hw.tables import read_table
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


def pooled(votes: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` owners, the class that its rows of `votes` add up to; -1 where it has none."""
    sums = np.zeros((max(count, owners.max(initial=-1) + 1), votes.shape[1]))
    np.add.at(sums, owners, votes)
    return np.where(sums.any(axis=1), sums.argmax(axis=1), -1)[:count]


def scored_in_turn(votes: np.ndarray, turns: np.ndarray, labels: np.ndarray, objects: int) -> Results:
    """Windows of a stream that shows `labels` one after another, again and again.

    `turns` gives each window's object, or -1. The first `objects` were shown whole, and one without a vote is wrong.
    """
    counted, truth = turns >= 0, np.where(turns >= 0, labels[turns % len(labels)], -1)
    metrics: dict[str, float | Share] = {
        "window_accuracy": Share.of(((votes.argmax(axis=1) == truth) & votes.any(axis=1))[counted]),
        "object_accuracy": Share.of(pooled(votes[counted], turns[counted], objects) == np.resize(labels, objects)),
        "objects": objects,
    }
    return Results(metrics, {"truth/label": truth})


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


def class_number(name: object, classes: Sequence[str], origin: object) -> int:
    for candidates in (list(classes), [known.casefold() for known in classes]):
        for spelling in (str(name), str(name).casefold(), str(name).removesuffix(".0")):
            if spelling in candidates:
                return candidates.index(spelling)
    raise UserError(f"{origin} names the class {name}, which this run does not know. {nearest(str(name), classes)}")


def file_labels(root: Path, files: Sequence[Path], classes: Sequence[str], listing: Path | None) -> np.ndarray:
    """Each file's class from `listing`, a CSV of source and label, or else from its folder; -1 where there is none."""
    if listing is None:
        return folder_labels(root, files, classes)
    labels = {source_name(root, file): -1 for file in files}
    for row in read_table(listing, ["source", "label"]):
        source, label = row["source"].replace("\\", "/"), class_number(row["label"], classes, listing)
        if source not in labels:
            raise UserError(
                f"{listing} names {source!r}, which is not in the input. Its first source is {next(iter(labels))!r}."
            )
        if labels[source] not in (-1, label):
            raise UserError(f"{listing} gives {source!r} two labels.")
        labels[source] = label
    return np.array(list(labels.values()))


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
        results.notes.append(f"{np.sum(~known)} file(s) have no label or class folder, and are not scored.")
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
