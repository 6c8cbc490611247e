import keras
import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from digits.export import converted, run_litert
from digits.forward import Forward, standardise
from digits.layers import Distort, sample
from digits.networks import compact, folded, published, unsure_loss
from rawsense.scoring import softmax

CROPS = np.random.default_rng(0).integers(0, 256, (6, 32, 32, 3), np.uint8)


def test_the_published_network_has_the_authors_size():
    assert published("paper", 50, 116, 0).count_params() == 8_406_065


def test_numpy_and_litert_give_what_keras_gives():
    model, rng = compact([6, 8, 10], 16, 0.1, 0.08), np.random.default_rng(0)
    model.set_weights([w if w.ndim > 1 else rng.uniform(0.3, 1.2, w.shape) for w in model.get_weights()])
    expected = softmax(np.asarray(model(CROPS)))
    assert np.ptp(expected, axis=0).max() > 1e-3
    assert np.allclose(Forward(folded(model))(CROPS), expected, atol=1e-5)
    pytest.importorskip("ai_edge_litert")
    assert np.allclose(run_litert(converted(model), CROPS), expected, atol=1e-5)


def test_brightness_and_contrast_do_not_reach_the_network():
    crops = CROPS.astype(np.float32)
    assert np.allclose(standardise(0.4 * crops + 90), standardise(crops), atol=0.01)
    assert not standardise(0 * crops + 5).any()


def test_sampling_is_bilinear():
    x, y = np.random.default_rng(0).uniform(-3, 35, (2, 6, 50)).astype(np.float32)
    found = np.asarray(sample(keras.ops.cast(CROPS, "float32"), x, y))
    assert np.allclose(
        found[4, :, 1], map_coordinates(CROPS[4, ..., 1] * 1.0, [y[4], x[4]], order=1, mode="nearest"), atol=0.5
    )


def test_distortion_acts_in_training_only():
    layer = Distort(seed=0)
    assert np.array_equal(layer(CROPS), CROPS)
    first, second = (np.asarray(layer(CROPS, training=True)) for _ in range(2))
    assert not np.allclose(first, second)
    assert 0 <= first.min() <= first.max() <= 255


def test_a_crop_without_a_digit_asks_for_even_odds():
    logits = np.log(np.array([[0.05] * 20, [0.81] + [0.01] * 19, [0.81] + [0.01] * 19], np.float32))
    expected = [np.log(20), -(np.log(0.81) + 19 * np.log(0.01)) / 20, -np.log(0.81)]
    assert np.allclose(unsure_loss(np.array([-1, -1, 0]), logits), expected, atol=1e-5)
