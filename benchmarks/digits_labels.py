"""Check the labels of the paper's 1,555 handwritten crops against the MNIST glyphs that they show.

    python -m benchmarks.digits_labels [RUN]

No network takes part: each crop is matched by correlation to MNIST's first training rows, which the board displays.
With RUN, that run's accuracy is given by the labels as distributed, and as MNIST corrects them.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from digits.crops import read_crops
from digits.dataset import BOARD_ROWS
from digits.forward import Forward
from digits.measures import REAL_CROPS
from digits.preprocess import deskewed
from rawsense.data.base import data_folder
from rawsense.data.images import read_idx
from rawsense.results import Share, read_results, show

SURE = 0.9  # correlation of a match that counts
MARGIN = 0.08  # by which it must beat every glyph of the labelled digit


def signature(grey: np.ndarray) -> np.ndarray:
    """A unit vector of the deskewed glyph, stretched to its box."""
    upright = deskewed(cv2.resize(grey, (84, 84)))
    x, y, width, height = cv2.boundingRect((upright > 100).astype(np.uint8))
    wide = max(width, height // 2)
    box = cv2.getRectSubPix(upright, (wide + 8, height + 8), (x + width / 2, y + height / 2))
    values = cv2.GaussianBlur(cv2.resize(box, (24, 24), interpolation=cv2.INTER_AREA).astype(float), (0, 0), 0.8)
    return (values - values.mean()).ravel() / values.std() / 24


def main() -> None:
    files = sorted(data_folder(REAL_CROPS["handwritten"]).glob("*/*.png"))
    labels, crops = np.array([int(file.parent.name) for file in files]), read_crops(files)
    glyphs = read_idx(next(data_folder("mnist").glob("train-images*")), 3)[:BOARD_ROWS]
    digits = read_idx(next(data_folder("mnist").glob("train-labels*")), 1)[:BOARD_ROWS]
    seen = np.stack([signature(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)) for file in files])
    match = seen @ np.stack([signature(glyph) for glyph in glyphs]).T
    best, own = match.max(axis=1), np.where(digits == labels[:, None], match, -1).max(axis=1)
    wrong = (best > SURE) & (best - own > MARGIN)
    for row in np.flatnonzero(wrong):
        glyph = match[row].argmax()
        print(f"{files[row].name}: MNIST row {glyph}, a {digits[glyph]} ({best[row]:.2f} against {own[row]:.2f})")
    print(f"median correlation with the best glyph: {np.median(best):.3f}")
    print(f"labels that the glyph does not contradict: {show(Share.of(~wrong))}")
    if len(sys.argv) > 1:
        read = Forward(read_results(Path(sys.argv[1])).group("folded"))(crops).argmax(axis=1) % 10
        corrected = np.where(wrong, digits[match.argmax(axis=1)], labels)
        print(f"the run, by the distributed labels: {show(Share.of(read == labels))}")
        print(f"the run, with MNIST's label for those contradicted: {show(Share.of(read == corrected))}")


if __name__ == "__main__":
    main()
