"""The reference propagator against closed forms."""

import logging

import numpy as np
import pytest
from scipy.special import fresnel

from hw.errors import UserError
from odnn import propagate
from odnn.propagation import _angular_spectrum, _rayleigh_sommerfeld, choose_method

RED, PITCH = 632.8e-9, 8e-6


def grid(shape, pitch):
    y, x = ((np.arange(side) - (side - 1) / 2) * pitch for side in shape)
    return y[:, None], x


def error(ours, right):
    return np.linalg.norm(ours - right) / np.linalg.norm(right)


@pytest.mark.parametrize("shape", [(128, 128), (112, 150)])
@pytest.mark.parametrize("distance", [1e-5, 0.005, 0.025, 0.041, 0.3, -0.041])
def test_a_gaussian_beam_has_the_textbook_amplitude_and_phase(shape, distance):
    y, x = grid(shape, PITCH)

    def line(at, waist):
        q = 1 + 1j * distance * RED / (np.pi * waist**2)
        return np.exp(-(at**2) / waist**2 / q) / np.sqrt(q)

    start = np.exp(-((y / 100e-6) ** 2) - (x / 80e-6) ** 2)
    right = line(y, 100e-6) * line(x, 80e-6) * np.exp(2j * np.pi * distance / RED)
    assert error(propagate(start, wavelength=RED, pitch=PITCH, distance=distance), right) < 1e-5


def test_a_beam_of_100_um_grows_to_129_693():
    y, x = grid((128, 128), PITCH)
    light = abs(propagate(np.exp(-(x**2 + y**2) / 100e-6**2), wavelength=RED, pitch=PITCH, distance=0.041)) ** 2
    assert 2 * np.sqrt(np.sum(light * x**2) / light.sum()) == pytest.approx(129.693e-6, rel=1e-5)


def test_a_slit_gives_fresnel_integrals_and_its_first_zero():
    y, x = grid((200, 512), 2e-6)
    ours = propagate((abs(x) < 32e-6) & (abs(y) < 100e-6), wavelength=RED, pitch=2e-6, distance=0.041)

    def line(at, half):
        sine, cosine = fresnel(np.sqrt(2 / (RED * 0.041)) * np.stack([half - at, half + at]))
        return (cosine + 1j * sine).sum(axis=0) / np.sqrt(2j)

    assert error(ours, line(y, 100e-6) * line(x, 32e-6) * np.exp(2j * np.pi * 0.041 / RED)) < 1e-3
    assert x[256 + abs(ours[100, 256:]).argmin()] == pytest.approx(405e-6, abs=2e-6)


@pytest.mark.parametrize("distance", [10e-6, 25e-6, 100e-6])
def test_a_circular_hole_on_its_axis_far_from_paraxial(distance):
    radius, pitch, k = 10e-6, 1e-7, 2 * np.pi / RED
    y, x = grid((211, 231), pitch)
    hole = np.clip((radius - np.hypot(y, x)) / pitch + 0.5, 0, 1)
    edge = np.hypot(distance, radius)
    right = np.exp(1j * k * distance) - distance / edge * np.exp(1j * k * edge)
    assert abs(propagate(hole, wavelength=RED, pitch=pitch, distance=distance)[105, 115] - right) < 0.02


def test_a_grating_images_itself_at_the_talbot_distance():
    y, x = grid((512, 640), PITCH)
    envelope = np.exp(-((x / 2.2e-3) ** 16) - (y / 1.7e-3) ** 16)
    middle, talbot = np.s_[240:272, 300:340], 2 * 64e-6**2 / RED
    for distance, sign in ((talbot, 1), (talbot / 2, -1)):
        ours = propagate(envelope * (1 + np.cos(2 * np.pi * x / 64e-6)), wavelength=RED, pitch=PITCH, distance=distance)
        assert error(abs(ours[middle]), (envelope * (1 + sign * np.cos(2 * np.pi * x / 64e-6)))[middle]) < 2e-4


def test_a_lens_between_focal_planes_gives_the_fourier_transform():
    y, x = grid((192, 224), PITCH)
    focal, waist, apart = 0.03, 60e-6, 100e-6
    start = sum(np.exp(-((x - at) ** 2 + y**2) / waist**2) for at in (-apart, apart))
    hop = {"wavelength": RED, "pitch": PITCH, "distance": focal}
    ours = propagate(propagate(start, **hop) * np.exp(-1j * np.pi * (x**2 + y**2) / (RED * focal)), **hop)
    u, v = x / (RED * focal), y / (RED * focal)
    right = 2 * np.pi * waist**2 * np.exp(-((np.pi * waist) ** 2) * (u**2 + v**2)) * np.cos(2 * np.pi * u * apart)
    assert error(abs(ours), abs(right) / (RED * focal)) < 1e-4


@pytest.mark.parametrize("distance", [0.02, 0.041])
def test_light_that_leaves_does_not_come_back(distance):
    y, x = grid((96, 128), PITCH)
    beam = np.exp(-((x - 250e-6) ** 2 + y**2) / 70e-6**2 + 2j * np.pi * 0.35 * x / PITCH)
    left = propagate(beam, wavelength=RED, pitch=PITCH, distance=distance)
    assert np.sum(abs(left[:, :64]) ** 2) < 1e-10 * np.sum(abs(beam) ** 2)


@pytest.mark.parametrize("distance", [1e-7, -1e-7, 5e-7])
def test_evanescent_waves_decay(distance):
    y, x = grid((160, 201), 5e-8)
    ripple = np.exp(-(x**2 + y**2) / 1.2e-6**2) * np.cos(2 * np.pi * x / 2.5e-7)
    ours = propagate(ripple, wavelength=1550e-9, pitch=5e-8, distance=distance)
    decay = np.exp(-2 * np.pi * abs(distance) * np.sqrt(1 / 2.5e-7**2 - 1 / 1550e-9**2))
    assert abs(ours).max() == pytest.approx(decay, rel=0.25 if abs(distance) > 2e-7 else 0.02)


def test_the_two_methods_agree_where_both_hold():
    geometry = (24, 32), RED, 0.3 * RED, 4 * RED
    assert error(_angular_spectrum(*geometry), _rayleigh_sommerfeld(*geometry)) < 5e-3


def test_the_method_is_chosen_and_logged(caplog):
    assert choose_method(256, RED, PITCH, 0.041)[0] == "angular_spectrum"
    assert choose_method(200, 0.7495e-3, 0.4e-3, 0.03)[0] == "rayleigh_sommerfeld"
    with caplog.at_level(logging.INFO, "odnn"):
        propagate(np.ones((2, 3, 128)), wavelength=RED, pitch=PITCH, distance=0.041)
    assert "rayleigh_sommerfeld" in caplog.text and "25.7 mm" in caplog.text


@pytest.mark.parametrize(
    "change",
    [
        {"field": np.ones(4)},
        {"field": np.ones((0, 4))},
        {"field": [["a"]]},
        {"field": [[np.nan]]},
        {"field": np.ones((1, 5000))},
        {"wavelength": 0},
        {"pitch": -1.0},
        {"distance": np.inf},
        {"distance": "far"},
    ],
)
def test_bad_arguments_are_refused(change):
    with pytest.raises(UserError):
        propagate(**{"field": np.ones((4, 4)), "wavelength": RED, "pitch": PITCH, "distance": 0.01} | change)
