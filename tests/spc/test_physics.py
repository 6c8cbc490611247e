import numpy as np
import pytest
from scipy import fft, linalg

from hw.errors import UserError
from rawsense.data.base import Split
from rawsense.data.images import Mnist5k
from spc.clock import NOTHING, SynchCutter
from spc.optics import Optics
from spc.patterns import fixed_patterns, walsh
from spc.pictures import split_kernels, to_frames
from spc.rig import MEAN_DIGIT, DiskSim, Placement
from spc.scoring import Truth, score

DATA = Mnist5k().load()
ALL_ON = np.ones((1, 1, 1))


def readings(rig, pictures, objects, seconds):
    samples = rig.simulation(to_frames(pictures, rig), objects, DATA.classes, 0).read(round(seconds * rig.rate))
    cut = sum(SynchCutter(rig, rig.rate, 5000).feed(samples), NOTHING)
    return cut.times, cut.values * 10 / 32768, cut.variances * (10 / 32768) ** 2


def still_light(rig, pictures, images):
    optics = Optics(rig, to_frames(pictures, rig), 28, moving=False)
    return np.hstack(
        [optics.light(image, np.arange(len(pictures)), np.zeros((len(pictures), 1))) for image in images]
    ).T


def test_dithered_pairs_give_the_inner_product():
    kernels = np.random.default_rng(0).normal(size=(3, 28, 28))
    pictures, peaks = split_kernels(kernels)
    light = still_light(DiskSim(), pictures, DATA.test.x[:20])
    exact = np.einsum("kyx,nyx->nk", kernels, DATA.test.x[:20] / 255)
    np.testing.assert_allclose((light[:, ::2] - light[:, 1::2]) * peaks * 784, exact, atol=0.03 * exact.std())


def test_frames_are_packed_top_row_first_with_bit_7_leftmost():
    mirrors = np.unpackbits(to_frames(np.array([[[1.0, 0], [0, 0]]]), DiskSim()), axis=2)[0]
    expected = np.zeros((768, 1024))
    expected[6:384, 134:512] = 1
    np.testing.assert_array_equal(mirrors, expected)


def test_placement_cancels_a_turned_and_mirrored_view():
    view = Placement(mirrors=504, centre=[500, 390], degrees=45, flip=True)
    pictures = np.random.default_rng(0).integers(2, size=(4, 7, 7)).astype(float)
    straight, turned = (
        still_light(rig, pictures, DATA.test.x[:5]) for rig in (DiskSim(), DiskSim(placement=view, view=view))
    )
    np.testing.assert_allclose(turned, straight, rtol=0.03)


def test_dark_signal_has_the_stated_stray_light_noise_and_drift():
    times, volts, variances = readings(DiskSim(light=0), ALL_ON, DATA.test, 0.5)
    digit = MEAN_DIGIT * 5
    assert volts.mean() == pytest.approx(0.05 * digit, rel=0.01)
    assert volts.std() == pytest.approx(0.002 * digit, rel=0.03)
    assert np.sqrt(variances.mean()) == pytest.approx(volts.std(), rel=0.03)
    assert np.polyfit(np.arange(len(times)), times, 1)[0] / 44e-6 - 1 == pytest.approx(50e-6, abs=1e-6)


def test_a_white_square_on_a_belt_draws_a_triangle():
    rig = DiskSim(track="belt", speed=2, noise=0, stray=0, jitter=0)
    times, volts, _ = readings(rig, ALL_ON, Split(np.full((1, 28, 28), 255, np.uint8), np.zeros(1, int)), 0.038)
    overlap = 1 - np.abs(times - 0.75 * 0.0628 / 2) * 2 / 0.022
    np.testing.assert_allclose(volts, 5 * overlap.clip(0), atol=0.03)


def test_detector_follows_a_step_with_its_time_constant():
    rig = DiskSim(speed=0, noise=0, stray=0, settling=0, bandwidth=28e3, picture_time=1e-3, drift=0)
    white = Split(np.full((1, 28, 28), 255, np.uint8), np.zeros(1, int))
    samples = rig.simulation(to_frames(np.array([[[1.0]], [[0.0]]]), rig), white, [], 0).read(44_000)[:, 0]
    falling = samples[201 + 21 * 2000 :][:20]
    assert np.polyfit(np.arange(20) / 2e6, np.log(falling), 1)[0] == pytest.approx(-2 * np.pi * 28e3, rel=0.01)


def test_disk_repeats_its_gaps_with_fresh_digits():
    rig = DiskSim(speed=5)
    truth = rig.simulation(to_frames(ALL_ON, rig), DATA.test, DATA.classes, 0).truth(2.0)
    gaps = np.diff(truth.times) * 5 / (0.02 * np.pi)
    assert 0.8 <= gaps.min() < 0.95 and 1.05 < gaps.max() <= 1.2
    np.testing.assert_allclose(truth.times[10:] - truth.times[:-10], 0.2 * np.pi / 5)
    assert len(set(truth.examples)) == len(truth.examples) > 150


def test_fixed_patterns_match_scipy():
    assert {tuple(row) for row in walsh(16)} == {tuple(row) for row in linalg.hadamard(16)}
    assert list((np.diff(walsh(16)) != 0).sum(axis=1)) == list(range(16))
    spectra = np.abs(fft.dctn(fixed_patterns("dct", 6, DATA.test.x, 0), axes=(1, 2)))
    assert {tuple(map(tuple, np.argwhere(one > 1e-2))) for one in spectra} == {
        ((y, x),) for y in range(3) for x in range(3 - y)
    }
    first = np.linalg.svd((flat := DATA.test.x.reshape(1000, -1)) - flat.mean(axis=0), full_matrices=False).Vh[0]
    assert abs(np.corrcoef(fixed_patterns("pca", 2, DATA.test.x, 0)[0].ravel(), first)[0, 1]) > 0.999
    with pytest.raises(UserError):
        fixed_patterns("dct", 17, np.zeros((9, 4, 4)), 0)


def test_missed_unsure_and_extra_decisions_all_count_as_wrong():
    truth = Truth(np.arange(1.0, 6), np.array([0, 1, 0, 1, 0]), reach=0.3, centred=0.1, speed=None)
    decisions = {
        "time": np.array([1.0, 1.2, 2.0, 2.5, 4.0, 5.0]),  # twice at 1, once between objects, never at 3
        "predicted": np.array([0, 0, -1, 1, 1, 0]),
        "probabilities": np.full((6, 2), 0.5),
        "windows/time": np.array([1.0, 1.25, 4.0]),
        "windows/predicted": np.array([0, 0, 0]),
    }
    found = score(decisions, truth, end=5.1, cycle=0.15, gated=False).metrics  # the fifth has not wholly passed
    assert (found["object_accuracy"].correct, found["object_accuracy"].total) == (2, 6)
    assert (found["objects"], found["missed"], found["unsure"], found["extra"]) == (4, 1, 1, 2)
    assert (found["window_accuracy"].correct, found["window_accuracy"].total) == (1, 4)
