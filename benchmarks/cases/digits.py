"""Each verb of the digit system, and the steps of reading a board."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.case import Case, call, verb

SETUP = """
import numpy as np
from pathlib import Path
from digits.board.edges import fit
from digits.board.locator import locate
from digits.board.reading import BoardReader
from digits.classical import features
from digits.crops import read_rgb
from digits.forward import Forward
from digits.preprocess import normalised
from digits.render.camera import Dice
from digits.render.segments import segment_crop
from digits.settings import Reader
from rawsense.results import read_results
work, dice = Path({work!r}), Dice(0)
frame, classify = read_rgb(work / "frames/0.jpg"), Forward(read_results(work / "run").group("folded"))
board, crops = next(locate(frame)), np.stack([segment_crop(dice, i % 10) for i in range(100)] * {scale})
"""


def write_inputs(work: Path, scale: int) -> None:
    from PIL import Image

    from digits.render.board import SimulatedBoard
    from digits.settings import BoardSim
    from hw.video import VideoWriter
    from rawsense.data.images import Mnist5k

    glyphs = Mnist5k().load().test
    for folder in ("frames", "crops"):
        (work / folder).mkdir()
    for index, glyph in enumerate(glyphs.x[: 100 * scale]):
        Image.fromarray(glyph).save(work / f"crops/{index}.png")
    writer = VideoWriter(work / "board.mp4", 30)
    for index, (_, picture) in enumerate(islice(SimulatedBoard(BoardSim(), glyphs).shots(), 45 * scale)):
        writer.write(picture)
        if index % 15 == 10:
            Image.fromarray(picture).save(work / f"frames/{index // 15}.jpg")
    writer.close()


def cases(work: Path, scale: int) -> Iterator[Case]:
    write_inputs(work, scale)
    run = f"run={work / 'run'}"
    training = (f"dataset.limit={1500 * scale}", f"trainer.epochs={8 if scale == 1 else 1}", "trainer.batch_size=32")
    yield verb("train", "train", "model=digits/compact", *training, f"out={work / 'run'}")
    for name, *words in (
        ("eval crops", f"input={work / 'crops'}", "input_kind=digit"),
        ("eval pictures", f"input={work / 'frames'}"),
        ("eval video", f"input={work / 'board.mp4'}"),
        ("acquire", f"duration={1.5 * scale}"),
        ("export",),
    ):
        yield verb(name, name.split()[0], run, *words, f"out={work / name.replace(' ', '_')}")
    for name, statement in {
        "locate": f"[next(locate(frame)) for _ in range({3 * scale})]",
        "track": f"[fit(frame, board.homography) for _ in range({30 * scale})]",
        "read a picture": f"[BoardReader(classify, Reader()).picture(frame) for _ in range({scale})]",
        "classify": "classify(crops)",
        "render": "[segment_crop(dice, 8) for _ in crops]",
        "preprocess": "normalised(crops)",
        "hog": "features(crops)",
    }.items():
        yield call(name, SETUP.format(work=str(work), scale=scale), statement)
