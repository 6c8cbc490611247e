from itertools import permutations

import cv2
import numpy as np
import pytest

from digits.board.geometry import CENTRES, project
from digits.board.locator import locate
from digits.board.memory import Remembering
from digits.board.reading import BoardReader, interpret
from digits.board.rules import assign, decide
from digits.board.states import Voter
from digits.crops import read_rgb
from digits.live import StateDecoder
from digits.render.board import draw_panel
from digits.settings import Reader
from rawsense.acquisition import decode

VENUES = {
    "plain": {},
    "far": {"size": 0.16},
    "near": {"size": 0.6, "width": 1500, "height": 1200},
    "oblique": {"tilt": 0.95},
    "dim": {"brightness": 0.12},
    "overexposed": {"brightness": 2.5},
    "noisy": {"noise": 0.08},
    "covered": {"covered": 1.0},
}


@pytest.mark.parametrize("venue", VENUES)
@pytest.mark.parametrize("seed", [1, 2])
def test_cells_are_found_where_the_simulator_put_them(simulate, venue, seed):
    board = simulate(seed, **VENUES[venue])
    found = next(locate(board.frame(board.panel(0), 0)))
    truth = project(board.homography(0), CENTRES)
    assert np.abs(found.centres - truth).max() < 0.03 * np.linalg.norm(truth[1] - truth[0])


@pytest.mark.parametrize("venue", ["plain", "oblique", "dim", "covered"])
def test_a_picture_gives_all_digits_and_the_cells_to_hit(simulate, matcher, venue):
    board = simulate(3, **VENUES[venue])
    reading, (password, grid) = BoardReader(matcher, Reader()).picture(board.frame(board.panel(0), 0)), board.state(0)
    assert (reading.password, reading.grid) == (password, grid)
    assert "".join(grid[cell] for cell in reading.hits) == password
    assert np.allclose(reading.positions, project(board.homography(0), CENTRES)[reading.hits], atol=2)


def test_no_reading_without_digits(simulate, matcher):
    board, rng = simulate(), np.random.default_rng(0)
    frames = [board.frame(board.panel(0, blank=True), 0), board.scenery, np.zeros((300, 400, 3), np.uint8)]
    frames += [rng.integers(0, 256, (*shape, 3), np.uint8) for shape in ((1, 1), (2, 3000), (3000, 1), (200, 300))]
    frames.append(np.tile(np.pad(np.full((16, 28, 3), 200, np.uint8), ((3, 3), (4, 5), (0, 0))), (15, 15, 1)))
    assert [BoardReader(matcher, Reader()).picture(frame) for frame in frames] == [None] * len(frames)


def test_a_board_without_the_rule_needs_the_switch(simulate, matcher, glyphs):
    frame = simulate().frame(draw_panel("20025", glyphs.x[[7, 7, 7, 1, 2, 2, 7, 3, 3]], 0.6), 0)
    assert BoardReader(matcher, Reader()).picture(frame) is None
    reading = BoardReader(matcher, Reader(unique=False)).picture(frame)
    assert (reading.password, reading.grid) == ("20025", "777122733")
    assert reading.hits.tolist() == [4, -1, -1, 4, -1]
    assert np.isnan(reading.positions[1]).all()


def test_assignment_is_the_best_of_all_permutations():
    options = np.array(list(permutations(range(1, 10), 5)))
    for scores in np.log(np.random.default_rng(0).dirichlet(np.ones(10), (20, 5))):
        assert assign(scores)[0].tolist() == options[scores[np.arange(5), options].sum(axis=1).argmax()].tolist()


def sure(digits):
    return np.log(np.eye(10)[[int(digit) for digit in digits]] + 1e-4)


def test_the_rule_fills_one_unknown_cell_and_refuses_to_guess_two():
    scores = sure("457329816")
    scores[2] = np.log(0.1)
    assert decide(scores, True, 2) == ("457329816", pytest.approx(1, abs=0.02))
    scores[5] = np.log(0.1)
    assert decide(scores, True, 2)[1] == pytest.approx(0.5, abs=0.02)


def test_a_brief_misreading_is_no_new_state_and_a_lasting_change_is():
    def states(*runs):
        voter = Voter(Reader())
        frames = [text and interpret(sure(text), None, None, Reader()) for text, count in runs for _ in range(count)]
        return [state.grid + state.password for frame in frames if (state := voter.add(frame))]

    first, blurred, second = "12345678912345", "12345678912346", "91234567812345"
    assert states((first, 5), (blurred, 6), (None, 9), (first, 5), (second, 2)) == [first]
    assert states((blurred, 1), (first, 3), (second, 3), (first, 3)) == [first, second, first]
    assert states((first, 20), (blurred, 20)) == [first, blurred]


def test_only_changed_crops_are_classified_again():
    crops, asked = np.random.default_rng(0).integers(0, 256, (5, 32, 32, 3), np.uint8), []
    remembering = Remembering(lambda some: asked.append(len(some)) or np.eye(256)[some[:, 0, 0, 0]])
    remembering(crops)
    crops[3] = crops[0]
    assert remembering(crops).argmax(axis=1).tolist() == crops[:, 0, 0, 0].tolist()
    assert asked == [5, 1]


def test_a_stream_reports_each_state_once_and_survives_a_jump(simulate, matcher):
    board = simulate(4, period=0.4, blank=0.1, covered=0.3)
    source = board.source(2.4)
    frames = list(source.blocks())
    for frame in frames[40:]:
        frame.picture[:] = np.roll(frame.picture, 70, axis=1)
    decoder = StateDecoder(matcher, Reader(), source)
    decisions = decode(frames, decoder)
    assert list(zip(decisions["password"], decisions["grid"], strict=True)) == [board.state(n) for n in range(6)]
    results = decoder.results("video", decisions, board.shown(3, len(frames)))
    assert (float(results.metrics["accuracy"]), results.metrics["other_states"]) == (1, 0)
    assert results.metrics["activations_per_minute"] == pytest.approx(60 / 2.4)


def test_every_real_frame_is_located_at_two_sizes(real_data):
    for file in sorted(real_data("rune").glob("*/*.*g"))[::3]:
        frame = read_rgb(file)
        whole = next(locate(frame))
        smaller = next(locate(cv2.resize(frame, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)))
        assert whole.seen.all(), file
        assert np.allclose(smaller.centres / 0.6, whole.centres, atol=3), file
