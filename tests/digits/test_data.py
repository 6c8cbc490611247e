import cv2
import numpy as np
import pytest
from PIL import Image

from digits.classes import CLASSES
from digits.classical import fitted, hog
from digits.crops import framed, square
from digits.dataset import BOARD_ROWS, SEEN, MixedDigits
from digits.preprocess import normalised, skew
from digits.render.segments import LIT, Face, fill
from digits.single import read_digits
from hw.errors import UserError
from rawsense.data.images import Mnist5k


def mixed(**changes):
    handwriting = {"_target_": "rawsense.data.images.Mnist5k"}
    return MixedDigits(**{"handwriting": handwriting, "segments": 3500, "photographed": 500, "limit": 100} | changes)


def save(picture, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path)


def test_the_data_set_is_repeatable_and_its_splits_share_no_crop():
    first, again = mixed().load(), mixed().load()
    assert first.classes == CLASSES
    assert np.array_equal(first.test.x, again.test.x)
    assert set(first.test.y) == set(range(20))
    crops = [crop.tobytes() for part in (first.train, first.validation, first.test) for crop in part.x]
    assert len(set(crops)) == len(crops)
    assert SEEN in first.notes


def test_the_boards_rows_are_left_out():
    dataset = mixed(skip_rows=BOARD_ROWS)
    assert np.array_equal(dataset.glyphs()[0].x, Mnist5k().load().train.x[1102:])
    assert dataset.caveats == []
    with pytest.raises(UserError, match="skip_rows"):
        mixed(skip_rows=9000).load()


def test_a_users_crops_join_the_splits(tmp_path):
    rng = np.random.default_rng(0)
    for index in range(10):
        save(rng.integers(0, 256, (40, 20 + index, 3), np.uint8), tmp_path / "Segment-7" / f"{index}.png")
    save(np.zeros((9, 9), np.uint8), tmp_path / "7" / "which_kind.png")
    plain, more = mixed().load(), mixed(extra_dir=tmp_path, extra_repeats=3).load()
    assert more.train.y[len(plain.train) :].tolist() == [17] * 24
    assert len(more.test) - len(plain.test) == len(more.validation) - len(plain.validation) == 1
    assert "which_kind.png" in more.notes[-1]
    with pytest.raises(UserError, match="hand_0"):
        mixed(extra_dir=tmp_path / "7").files()


@pytest.mark.parametrize("ends", ["pointed", "mitred", "square"])
def test_segments_follow_the_usual_code(ends):
    codes = [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F]  # bit 0 is the top bar
    probes = [(20, 45), (45, 70), (95, 70), (120, 45), (95, 20), (45, 20), (70, 45)]
    outlines = 20 + 100 * Face(width=0.5, slant=0, ends=ends).outlines()
    for names, code in zip(LIT, codes, strict=True):
        canvas = np.zeros((140, 90), np.uint8)
        for name in names:
            fill(canvas, outlines["abcdefg".index(name)], 255)
        assert sum(int(canvas[probe] > 0) << bit for bit, probe in enumerate(probes)) == code


def test_a_small_digit_on_a_shaded_sheet_is_zoomed_in_on():
    sheet = np.broadcast_to(np.linspace(150, 240, 900, dtype=np.uint8)[:, None], (600, 900, 3)).copy()
    assert framed(sheet).shape == sheet.shape
    cv2.ellipse(sheet, (700, 200), (30, 50), 0, 0, 360, (20, 20, 120), 4)
    rows = np.flatnonzero((square(framed(sheet))[..., 0] < 170).any(axis=1))
    assert rows[0] == pytest.approx(4, abs=2)
    assert rows[-1] == pytest.approx(27, abs=2)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 1), (9, 9), (3000, 2)])
def test_any_shape_becomes_a_crop(shape):
    assert square(framed(np.full((*shape, 3), 7, np.uint8))).tolist() == np.full((32, 32, 3), 7).tolist()


def test_the_papers_preprocessing_sets_a_stroke_upright_in_the_middle():
    crop = cv2.line(np.full((32, 32, 3), 200, np.uint8), (15, 4), (5, 24), (30, 30, 30), 3)
    dark, light = normalised(np.stack([crop, 255 - crop]))
    moments = cv2.moments(dark)
    assert np.abs(dark.astype(int) - light).mean() < 1
    assert skew(dark) == pytest.approx(0, abs=0.03)
    assert [moments[name] / moments["m00"] for name in ("m10", "m01")] == pytest.approx([24.5, 24.5], abs=1.5)


def test_hog_of_a_ramp_has_one_direction():
    y, x = np.mgrid[:40, :40]
    angle = np.radians(50)  # the middle of the third bin
    blocks = hog((x * np.cos(angle) + y * np.sin(angle))[None]).reshape(16, 9, 4)
    assert np.allclose(blocks, 0.5 * (np.arange(9) == 2)[:, None], atol=1e-3)


@pytest.mark.parametrize("method", ["hog_svm", "hog_knn"])
def test_the_classical_baselines_learn(method):
    data = mixed(limit=500, photographed=0, segments=1000).load()
    assert np.mean(fitted(method, data.train, 0)(data.test.x).argmax(axis=1) == data.test.y) > 0.55


def test_folders_named_by_digit_accept_either_kind(tmp_path):
    for folder in ("3", "hand_3", "segment_3", "4", "other"):
        save(np.zeros((20, 12), np.uint8), tmp_path / folder / "a.png")
    results = read_digits(tmp_path, lambda crops: np.eye(20)[[13] * len(crops)])
    assert (results.metrics["accuracy"].correct, results.metrics["accuracy"].total) == (2, 4)
    assert results.metrics["digit_accuracy"].correct == 3
    assert {row["predicted"] for row in results.rows} == {"segment_3"}
