"""The training routes against the exact NumPy network."""

from dataclasses import asdict, replace

import keras
import numpy as np
import pytest
import tensorflow as tf

from odnn.design import Design, class_scores, quantised
from odnn.factors import factorise, quadrature
from odnn.layers import Jitter, Optics, Readout, labelled_error
from odnn.network import Stack
from odnn.routes import General, Separable

TERAHERTZ = {"wavelength": 0.7495e-3, "pitch": 0.4e-3}


def exact(design, phases, pictures):
    stack = Stack.of(design, phases)
    return stack.powers(pictures) * np.sum(abs(stack.objects(pictures)) ** 2, axis=(1, 2))[:, None] * design.enlarge**2


@pytest.mark.parametrize("encoding", ["amplitude", "phase"])
@pytest.mark.parametrize(
    ("change", "count", "route", "bound"),
    [
        ({}, 3, Separable, 0.01),  # objects forwards
        ({}, 400, Separable, 0.02),  # modes backwards
        ({"distance": 0.003}, 400, Separable, 0.02),  # too near for Fresnel's kernel
        (TERAHERTZ, 3, General, 1e-4),
        (TERAHERTZ | {"size": 33, "distance": 0.002}, 3, General, 1e-4),
    ],
)
def test_each_route_agrees_with_the_exact_network(network, pictures, encoding, change, count, route, bound):
    design = replace(network.design, encoding=encoding, **change)
    optics, shown = Optics(asdict(design), tolerance=0.01), np.resize(pictures, (count, 6, 6))
    assert isinstance(optics.route, route)
    ours, right = optics(shown.astype("float32")).numpy(), exact(design, optics.phases.numpy(), shown)
    assert np.linalg.norm(ours - right) < bound * np.linalg.norm(right)


@pytest.mark.parametrize("change", [{}, TERAHERTZ])
def test_gradients_match_finite_differences_of_the_exact_network(network, pictures, change):
    design, shown = replace(network.design, **change), np.resize(pictures, (400 if not change else 4, 6, 6))
    optics = Optics(asdict(design), tolerance=0.002)
    with tf.GradientTape() as tape:
        total = tf.reduce_sum(optics(shown.astype("float32"))[:, 3])
    gradient = tf.convert_to_tensor(tape.gradient(total, optics.phases)).numpy()
    step = 0.01 * np.sign(gradient) * np.random.default_rng(0).random(gradient.shape)
    above, below = (exact(design, optics.phases.numpy() + sign * step, shown)[:, 3].sum() for sign in (1, -1))
    assert np.sum(gradient * step) == pytest.approx((above - below) / 2, rel=0.01)


def test_the_short_cut_is_bounded_at_the_papers_geometry():
    design = Design(632.8e-9, 8e-6, 0.041, 128, 3, 28, 1, "amplitude", 10, 6, False)
    factors, error = factorise(design, 0.03)
    assert factors.basis.shape == (128, 48) and factors.core.ndim == 1 and error < 0.01
    assert factorise(design, 1e-5) is None
    rows, weights = quadrature(factors, 0.003)
    line, hop = np.exp(2j * np.pi * np.random.default_rng(0).random(128)), factors.spread
    ours, right = (hop[rows].T * (line @ weights)) @ hop[rows], (hop.T * line) @ hop
    assert len(rows) < 100 and np.linalg.norm(ours - right) < 0.003 * np.linalg.norm(right)


def test_the_papers_loss_is_the_squared_error_over_the_plane(network, pictures):
    design, labels = replace(network.design, differential=False), np.array([7, 2])
    optics = Optics(asdict(design), plane=True, tolerance=0)
    stack = Stack.of(design, optics.phases.numpy())
    *_, light = stack.planes(stack.objects(pictures[:2]))
    seen = abs(light) ** 2 * 16 / np.sum(abs(light) ** 2, axis=(1, 2), keepdims=True)
    right = np.sum((seen - design.regions()[labels]) ** 2, axis=(1, 2)) / 16
    np.testing.assert_allclose(labelled_error(labels, optics(pictures[:2].astype("float32"))), right, rtol=1e-4)


def test_levels_hold_always_and_misalignment_only_in_training(network, pictures):
    optics, shown = Optics(asdict(network.design), levels=4, misalignment=1.0, tolerance=0), pictures[:2].astype("f")
    right = exact(network.design, quantised(optics.phases.numpy(), 4), pictures[:2])
    np.testing.assert_allclose(optics(shown), right, rtol=1e-3)
    with tf.GradientTape() as tape:
        moved = optics(shown, training=True)
    assert not np.allclose(moved, right, rtol=0.05)
    assert np.any(tf.convert_to_tensor(tape.gradient(moved, optics.phases)))


def test_the_readout_is_the_same_in_numpy_and_ignores_brightness():
    rng, readout = np.random.default_rng(0), Readout(True, 5)
    powers = rng.random((4, 20), np.float32)
    assert np.argmax(readout(powers), 1).tolist() == np.argmax(powers[:, :10] / powers[:, 10:], 1).tolist()
    readout.set_weights([rng.normal(size=part.shape) for part in readout.weights])
    weights = [np.asarray(part) for part in readout.effective()]
    np.testing.assert_allclose(readout(powers), class_scores(1e-3 * powers, True, weights), atol=1e-4)


def test_jitter_moves_a_centred_spot_by_at_most_its_setting():
    grid = np.indices((21, 21)) - 10
    spots = np.tile(np.exp(-np.sum(grid**2, axis=0) / 4), (32, 1, 1)).astype("float32")
    assert np.array_equal(Jitter(1.0)(spots), spots)
    moved = Jitter(1.0)(spots, training=True).numpy()
    centres = np.einsum("byx,ayx->ba", moved, grid) / moved.sum(axis=(1, 2))[:, None]
    assert 0.5 < abs(centres).max() < 1.5


def test_two_levels_learn_to_steer_light(network, pictures):
    keras.utils.set_random_seed(0)
    optics, shown = Optics(asdict(network.design), levels=2, tolerance=0), pictures[:1].astype("f")
    before, optimizer = float(optics(shown)[0, 0]), keras.optimizers.Adam(0.3)
    for _ in range(20):
        with tf.GradientTape() as tape:
            loss = -tf.math.log(optics(shown, training=True)[0, 0])
        optimizer.apply([tape.gradient(loss, optics.phases)], [optics.phases])
    assert float(optics(shown)[0, 0]) > 20 * before
