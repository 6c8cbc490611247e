"""Compare a trained `digits/compact` run with ssocr on the real seven-segment crops.

    python -m benchmarks.digits_ssocr RUN

ssocr needs its threshold, channel and shear set by hand. It gets the best of a grid of settings for each set,
chosen on that same set, which favours it. Both times are of whole processes, and ssocr reads one file a process.
"""

import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from digits.measures import REAL_CROPS
from rawsense.data.base import data_folder
from rawsense.results import Share, read_results, show

GROUNDS = {"arena": "black", "led_meters": "black", "fuel_pumps": "white"}
TRIAL_FILES = 70  # of each set, on which the settings are chosen


def settings(ground: str) -> list[list[str]]:
    channels = ["rec709", "red"] if ground == "black" else ["rec709"]
    thresholds = [["-T"], ["-t", "50"], ["-t", "70"]] if ground == "black" else [[]]
    steps = [[], ["shear", "3"], ["shear", "6"], ["closing", "1", "shear", "3"]]
    grid = itertools.product(channels, thresholds, steps)
    return [["-d", "-1", "-c", "digits", "-b", ground, "-l", name, *level, *step] for name, level, step in grid]


def ssocr(files: list[Path], words: list[str]) -> Share:
    said = (subprocess.run(["ssocr", *words, file], capture_output=True, text=True).stdout for file in files)
    return Share.of([text.strip("\n._") == file.parent.name for text, file in zip(said, files, strict=True)])


def main(run: str) -> None:
    for name, ground in GROUNDS.items():
        folder = data_folder(REAL_CROPS[name])
        files = sorted(folder.glob("*/*"))
        trial = files[:: max(1, len(files) // TRIAL_FILES)]
        words = max(settings(ground), key=lambda words: ssocr(trial, words).correct)
        started = time.perf_counter()
        theirs = ssocr(files, words)
        middle = time.perf_counter()
        with tempfile.TemporaryDirectory() as work:
            job = ["eval", f"run={run}", f"input={folder}", "input_kind=digit", f"out={work}/out"]
            subprocess.run([sys.executable, "-m", "rawsense", *job], check=True, capture_output=True)
            ratio = (time.perf_counter() - middle) / (middle - started)
            ours = read_results(Path(work, "out")).metrics["accuracy"]
        print(f"{name}: ours {show(ours)}, ssocr {show(theirs)} with {' '.join(words)}")
        print(f"  ssocr took {middle - started:.2f} s, and we took {ratio:.2f} times that")


if __name__ == "__main__":
    main(sys.argv[1])
