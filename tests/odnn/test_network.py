"""The exact network, the simulated bench, the camera and the design rule."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from hw.errors import UserError
from hw.stream import Block
from odnn import propagate
from odnn.bench import Camera, as_built, photograph
from odnn.camera import CameraDecoder, read_frame
from odnn.design import shifted
from odnn.rule import stroke_width, suggest_distance
from odnn.scoring import Conditions, detector_powers


def decide(network, frames, **attrs):
    return CameraDecoder(network, {"rate": 100.0, "black": 0.0} | attrs).feed(Block(frames, len(frames) / 100))


@pytest.mark.parametrize("encoding", ["amplitude", "phase"])
@pytest.mark.parametrize(("samples", "count"), [(1, 3), (1, 50), (2, 50)])
def test_powers_are_those_of_plain_propagation(network, pictures, encoding, samples, count):
    network = replace(network, design=replace(network.design, encoding=encoding))
    objects = pictures[:count] / 255 if encoding == "amplitude" else np.exp(1j * np.pi * pictures[:count] / 255)
    fine, hop = np.ones((samples, samples)), {"wavelength": 632.8e-9, "pitch": 8e-6 / samples, "distance": 0.012}
    light = start = np.kron(np.pad(np.kron(objects, np.ones((3, 3))), ((0, 0), (7, 7), (7, 7))), fine)
    for plate in network.phases:
        light = propagate(light, **hop) * np.kron(np.exp(1j * plate), fine)
    right = np.einsum("byx,dyx->bd", abs(propagate(light, **hop)) ** 2, np.kron(network.design.regions(), fine))
    right /= np.sum(abs(start) ** 2, axis=(1, 2))[:, None]
    np.testing.assert_allclose(network.stack(samples).powers(pictures[:count]), right, rtol=1e-4)


@pytest.mark.parametrize("differential", [False, True])
@pytest.mark.parametrize("classes", [2, 3, 7, 10, 26])
def test_detectors_are_whole_and_apart(network, classes, differential):
    regions = replace(network.design, classes=classes, differential=differential).regions()
    assert regions.sum(axis=(1, 2)).tolist() == [16] * classes * (1 + differential)
    assert regions.sum(axis=0).max() == 1


@pytest.mark.parametrize("change", [{"detector": 7}, {"enlarge": 6}])
def test_what_does_not_fit_is_refused(network, change):
    with pytest.raises(UserError, match="not fit"):
        replace(network.design, **change)


def test_a_shifted_plate_leaves_its_mount_dark():
    plate = np.arange(16.0).reshape(1, 4, 4)
    moved = shifted(plate, np.array([[1, -0.5]]))[0]
    assert moved[0].tolist() == [0, 0, 0, 0] and moved[1].tolist() == [0.5, 1.5, 2.5, 1.5]


def test_flaws_change_the_light_by_their_size(network, pictures):
    ideal = detector_powers(network, pictures, Conditions(), 0)

    def change(**flaws):
        return np.median(abs(detector_powers(network, pictures, Conditions(**flaws), 0) / ideal - 1))

    assert 0 < change(levels=256) < change(levels=8) < change(levels=2)
    assert 0 < change(misalignment=0.01) < change(misalignment=0.3) < change(misalignment=1.0, extreme=True)


def test_a_flawless_bench_and_camera_see_the_design(network, bench, pictures):
    rng = np.random.default_rng(0)
    frames = photograph(as_built(network, bench, 256, rng), pictures, Camera(full_well=1e8, black=64.0), rng)
    seen, right = decide(network, frames, black=64.0)["powers"], network.stack().powers(pictures)
    np.testing.assert_allclose(seen / seen.sum(1)[:, None], right / right.sum(1)[:, None], rtol=0.06)


def test_the_camera_has_shot_noise(network, pictures):
    camera = Camera(full_well=4095.0, read_noise=0.0)
    frames = photograph(network.stack(), pictures[[0] * 200], camera, np.random.default_rng(0))
    assert np.median(frames.var(axis=0) / frames.mean(axis=0)) == pytest.approx(1, abs=0.05)


def test_corners_undo_a_turned_mirrored_and_enlarged_picture(network, pictures):
    frames = photograph(network.stack(), pictures, Camera(), np.random.default_rng(0))
    taken = np.pad(np.kron(frames, np.ones((3, 3), np.uint16)).swapaxes(1, 2), ((0, 0), (5, 9), (20, 40)))
    corners = [[20, 5], [20, 101], [116, 101], [116, 5]]
    np.testing.assert_allclose(decide(network, taken, corners=corners)["powers"], decide(network, frames)["powers"])
    with pytest.raises(UserError, match="not square"):
        decide(network, taken)
    with pytest.raises(UserError, match="outside"):
        decide(network, frames, corners=corners)
    with pytest.raises(ValueError, match="go around"):
        Camera(corners=[[0.0, 0.0], [9.0, 0.0], [0.0, 9.0], [9.0, 9.0]])


@pytest.mark.parametrize("seed", range(5))
def test_decisions_do_not_depend_on_the_blocks(network, seed):
    rng = np.random.default_rng(seed)
    frames = rng.integers(0, 4096, (40, 32, 32), dtype=np.uint16)
    decoder, ends = CameraDecoder(network, {"rate": 100.0, "black": 0.0}), [*np.unique(rng.integers(1, 40, 6)), 40]
    parts = [decoder.feed(Block(frames[a:b], b / 100)) for a, b in zip([0, *ends], ends, strict=False)]
    for name, whole in decide(network, frames).items():
        np.testing.assert_allclose(np.concatenate([part[name] for part in parts]), whole)


def test_blank_frames_get_no_class(network):
    decisions = decide(network, np.array([0, 255], np.uint8)[:, None, None] * np.ones((32, 32), np.uint8))
    assert decisions["predicted"].tolist() == [-1, -1] and decisions["saturated"].tolist() == [False, True]


def test_sixteen_bit_frames_keep_their_counts(tmp_path):
    frame = np.array([[3, 60000], [7, 11]], np.uint16)
    Image.fromarray(frame).save(tmp_path / "frame.png")
    assert read_frame(tmp_path / "frame.png").tolist() == frame.tolist()


@pytest.mark.parametrize("width", [2, 3, 6])
def test_the_stroke_width_of_bars_and_rings(width):
    bar = np.zeros((1, 64, 64))
    bar[:, 10:50, 20 : 20 + width] = 200
    radius = np.hypot(*np.indices((64, 64)) - 31.5)
    ring = np.clip(width / 2 + 0.5 - abs(radius - 20), 0, 1)[None]
    assert stroke_width(bar) == pytest.approx(width, rel=0.05)
    assert stroke_width(ring) == pytest.approx(width, rel=0.1)


def test_three_pixel_strokes_ask_for_39_mm():
    assert suggest_distance(aperture=1.024e-3, stroke=24e-6, wavelength=632.8e-9) == pytest.approx(0.039, abs=2e-4)
