"""The twenty classes, and the form of a crop."""

CLASSES = [f"{kind}_{digit}" for kind in ("hand", "segment") for digit in range(10)]
SEGMENT = 10  # the class number of segment_0
NO_DIGIT = -1  # the label of a training crop that shows none
SIDE = 32  # a crop is uint8 RGB, (SIDE, SIDE, 3)


def class_of(folder: str) -> int | None:
    """The class that a folder's name gives, in any letter case."""
    name = folder.casefold().replace("-", "_").replace(" ", "_")
    return CLASSES.index(name) if name in CLASSES else None
