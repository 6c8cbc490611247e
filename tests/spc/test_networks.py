import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy import ndimage

from benchmarks.literal import literal_stack
from rawsense.data.images import Mnist5k
from spc.layers import displace
from spc.motion_layer import BENDS, MovingReadings
from spc.networks import dense_head, paper_head, still_network, to_head
from spc.optics import Optics
from spc.pictures import to_frames
from spc.rig import DiskSim

DIGITS = Mnist5k().load().test.x[:8]


@pytest.mark.parametrize("first_relu", [False, True])
def test_matrix_products_equal_the_literal_convolutions(first_relu):
    literal = literal_stack(5, first_relu=first_relu)
    rng = np.random.default_rng(0)
    literal.set_weights([rng.normal(0, 0.1, weight.shape) for weight in literal.get_weights()])
    kernels, spread, *rest = literal.get_weights()
    ours = still_network(paper_head(5, 10, first_relu=first_relu, deviation=0.1), 28, 0.1, None, None)
    flat = [weight.reshape(-1, weight.shape[-1]) if weight.ndim == 4 else weight for weight in (kernels, *rest)]
    ours.set_weights([flat[0], spread.reshape(-1, 5).T, *flat[1:]])
    assert ours.count_params() == literal.count_params()
    np.testing.assert_allclose(ours(DIGITS), literal(DIGITS), atol=2e-4)


@pytest.mark.parametrize("kind", ["paper", "dense"])
def test_plain_array_head_equals_the_keras_one(kind):
    paper = paper_head(6, 10, first_relu=True, deviation=0.1)
    head = paper if kind == "paper" else dense_head(6, [20, 9], 10, standardise=True)
    rng = np.random.default_rng(1)
    head.set_weights(
        [weight + rng.uniform(0, 0.02 if kind == "paper" else 0.5, weight.shape) for weight in head.get_weights()]
    )
    x = rng.normal(size=(7, 6)).astype(np.float32)
    np.testing.assert_allclose(to_head(head)(x), keras.ops.log_softmax(head(x)), rtol=1e-3, atol=1e-3)


def test_displacement_equals_scipy():
    image = DIGITS[0].astype(np.float32)
    turned, shifted = displace(np.stack([image, image]), np.float32([4, 0]), np.float32([0, -11.5]))
    np.testing.assert_allclose(turned, ndimage.rotate(image, -4, reshape=False, order=1), atol=0.01)
    np.testing.assert_allclose(shifted, ndimage.shift(image, (0, -11.5), order=1, mode="grid-constant"), atol=0.01)


@pytest.mark.parametrize(
    ("track", "resolution", "tolerance"), [("belt", 28, 0.002), ("belt", 7, 0.002), ("disk", 14, 0.02)]
)
def test_training_model_agrees_with_the_simulator(track, resolution, tolerance):
    rig = DiskSim(track=track)
    layer = MovingReadings(6, resolution, rig.bend and rig.bend * 28, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    layer.build((None, 28, 28))
    pictures = (layer.latent.numpy() > 0).reshape(6, resolution, resolution).astype(float)
    optics = Optics(rig, to_frames(pictures, rig), 28)
    positions = np.flatnonzero(np.abs(optics.travel) < 0.9)
    places = np.tile(optics.travel[positions], (6, 1))
    simulated = np.stack([optics.light(digit, np.arange(6), places).T for digit in DIGITS]) * 784
    one = np.ones((8, 1, 1), np.float32)
    travel = np.broadcast_to(28 * optics.travel[positions, None], simulated.shape).astype(np.float32)
    modelled = layer.read(
        layer.responses(DIGITS / np.float32(255), one, 0 * one, np.zeros((8, BENDS), np.float32)), travel
    )
    assert np.linalg.norm(modelled - simulated) < tolerance * np.linalg.norm(simulated)


def test_pictures_are_binary_and_still_learn():
    layer = MovingReadings(6, 14, 127.0, 1.0, 1.0, 0.2, 5.0, 0.05, 1.0, 1.0)
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(layer(DIGITS / np.float32(255), training=True) ** 2)
    np.testing.assert_allclose(layer.binary(), layer.latent.numpy() > 0, atol=1e-6)
    assert np.mean(tape.gradient(loss, layer.latent) > 0) > 0.9
