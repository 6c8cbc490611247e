"""`mixed_digits`: MNIST's handwriting, rendered display digits, and any crops that the user adds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from digits.classes import CLASSES, SEGMENT, SIDE, class_of
from hw.errors import UserError
from rawsense.data.base import Data, Dataset, Split, left_out, stratify
from rawsense.data.images import DIGITS, IMAGE_SUFFIXES, ImageSet
from rawsense.files import input_files, walk
from rawsense.settings import Count, FilePath, build

BOARD_ROWS = 1102  # the board shows glyphs from this many first rows of MNIST's training file
SEEN = "The handwriting may include the glyphs on the board, so real crops and boards were possibly seen in training."
Amount = Annotated[int, Field(ge=0, le=500_000)]


def joined(splits: Sequence[Split]) -> Split:
    return Split(np.concatenate([split.x for split in splits]), np.concatenate([split.y for split in splits]))


def labelled_files(root: Path) -> tuple[list[Path], np.ndarray]:
    """The pictures below `root` that lie in a folder named after a class, and those classes."""
    named = {file: class_of(file.parent.name) for file in input_files(root, IMAGE_SUFFIXES)}
    found = {file: label for file, label in named.items() if label is not None}
    if not found:
        raise UserError(f"{root} has no pictures in folders named hand_0 to hand_9 or segment_0 to segment_9.")
    return list(found), np.array(list(found.values()))


def own_crops(root: Path, repeats: int) -> tuple[list[Split], list[str]]:
    """A user's crops as training, validation and test splits, and notes on them."""
    from digits.crops import read_crops

    files, labels = labelled_files(root)
    everything, parts = Split(read_crops(files), labels), stratify(labels, [0.1, 0.1])
    rows = [np.repeat(np.flatnonzero(parts == part), 1 if part else repeats) for part in range(3)]
    notes = [f"With {len(files)} crops from {root.name}.", *left_out(set(walk(root)) - set(files))]
    return [everything[chosen] for chosen in rows], notes


class MixedDigits(Dataset):
    """Crops of twenty classes. The test split is MNIST's own, as it is, and rendered digits."""

    handwriting: dict[str, Any]  # the config of an image set of digits
    skip_rows: Amount = 0
    segments: Annotated[int, Field(ge=10, le=500_000)]
    photographed: Amount
    extra_dir: FilePath | None = None
    extra_repeats: Annotated[int, Field(ge=1, le=1000)] = 10
    limit: Count | None = None

    @property
    def source(self) -> ImageSet:
        return build(ImageSet, self.handwriting, "dataset.handwriting")

    @property
    def caveats(self) -> list[str]:
        """What to say beside any figure on the real crops or boards."""
        return [] if self.skip_rows >= BOARD_ROWS else [SEEN]

    def files(self) -> list[Path]:
        return [*self.source.files(), *(labelled_files(self.extra_dir)[0] if self.extra_dir else ())]

    def glyphs(self) -> list[Split]:
        """The handwriting of each split, grey and white on black."""
        data = self.source.load()
        if data.classes != DIGITS or len(data.train) <= self.skip_rows:
            raise UserError("dataset.handwriting needs the classes 0 to 9, and more rows than dataset.skip_rows.")
        return [data.train[self.skip_rows :], data.validation, data.test]

    def load(self) -> Data:
        glyphs = self.glyphs()
        # Each split has as many display digits for each handwritten one as training has.
        counts = [max(10, self.segments * len(part) // len(glyphs[0])) for part in glyphs]
        splits = [self._split(part, glyphs[part], counts[part]) for part in range(3)]
        notes = ["The seven-segment digits of this data set are simulated.", *self.caveats]
        if self.limit:
            notes.append(f"At most {self.limit} crops a split.")
        if self.extra_dir:
            own, remarks = own_crops(self.extra_dir, self.extra_repeats)
            splits, notes = [joined(pair) for pair in zip(splits, own, strict=True)], notes + remarks
        return Data(splits[0], splits[1], splits[2], CLASSES, notes)

    def _split(self, part: int, glyphs: Split, segments: int) -> Split:
        from digits.crops import resize
        from digits.render.camera import Dice
        from digits.render.cells import hand_crop
        from digits.render.segments import segment_crop

        counts = np.array([len(glyphs), segments, 0 if part else self.photographed])
        if self.limit and counts.sum() > self.limit:
            counts = np.maximum(counts * self.limit // counts.sum(), counts > 0)
        order, dice = np.random.default_rng(part).permutation(len(glyphs)), Dice(part)
        plain, again = glyphs[np.sort(order[: counts[0]])], glyphs[np.resize(order[::-1], counts[2])]
        shown = np.arange(counts[1]) % 10
        crops = np.empty((counts.sum(), SIDE, SIDE, 3), np.uint8)
        crops[: counts[0]] = np.stack([resize(glyph, SIDE, SIDE) for glyph in plain.x])[..., None]
        for row, digit in enumerate(shown.tolist(), counts[0]):
            crops[row] = segment_crop(dice, digit)
        for row, glyph in enumerate(again.x, counts[:2].sum()):
            crops[row] = hand_crop(dice, glyph)
        return Split(crops, np.concatenate([plain.y, SEGMENT + shown, again.y]))
