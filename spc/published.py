"""The figures that the single-pixel paper gives."""

SPEEDS = [1.364, 2.450, 4.926]
# The paper's Table 1: correct and total windows at each of SPEEDS.
MEASURED = {
    5: [(785, 2181), (737, 2110), (892, 2679)],
    10: [(523, 681), (399, 605), (543, 973)],
    15: [(584, 607), (464, 535), (420, 625)],
    20: [(339, 339), (249, 271), (190, 332)],
    25: [(323, 346), (209, 263), (145, 326)],
    30: [(180, 195), (190, 287), (114, 301)],
}
# What its text says of its Figs. 7 and 13. Only 93.70 % is an exact figure.
QUOTED = {"mnist": {10: 0.90, 15: 0.937, 19: 0.95}, "fashion_mnist": {17: 0.88}}


def measured(kernels: int, speed: float) -> float | None:
    if kernels not in MEASURED or speed not in SPEEDS:
        return None
    correct, total = MEASURED[kernels][SPEEDS.index(speed)]
    return correct / total
