"""The weighting layer against plain NumPy."""

from collections import Counter

import numpy as np
import pytest
import tensorflow as tf

from lofar.layers import BOUNDS, FeatureWeighting


def entropy(cells, low, high, levels):
    grey = np.clip(np.floor(levels * (cells - low) / (high - low)), 0, levels - 1).astype(int)
    pairs = Counter()
    for (row, column), own in np.ndenumerate(grey):
        block = grey[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
        pairs[own, (block.sum() - own) // (block.size - 1)] += 1
    shares = np.array(list(pairs.values())) / grey.size
    return -np.sum(shares * np.log2(shares))


def weighted(maps, low, high, levels, order, root):
    total = (maps - low).sum(axis=-1)
    alpha = (total / np.sum(total**order) ** (1 / order)) ** (1 / root)
    beta = np.array([entropy(cells, low, high, levels) for cells in np.moveaxis(maps, -1, 0)])
    features = beta / beta.sum() * np.einsum("ij,ijk->k", alpha, maps)
    return features / np.linalg.norm(features)


@pytest.mark.parametrize("activation", BOUNDS)
@pytest.mark.parametrize(("levels", "order", "root"), [(16, 2, 2.0), (5, 0.5, 3.0)])
def test_the_layer_matches_numpy(activation, levels, order, root):
    maps = getattr(tf.nn, activation)(np.random.default_rng(0).normal(0, 3, (3, 5, 7, 4)).astype("float32")).numpy()
    layer = FeatureWeighting(*BOUNDS[activation], levels, root)
    expected = [weighted(one.astype(float), *BOUNDS[activation], levels, order, root) for one in maps]
    np.testing.assert_allclose(layer(maps), expected, atol=1e-5)
    assert not layer.weights
    sums = maps.sum(axis=(1, 2))
    plain = FeatureWeighting(*BOUNDS[activation], weighted=False)(maps)
    np.testing.assert_allclose(plain, sums / np.linalg.norm(sums, axis=1, keepdims=True), atol=1e-5)


@pytest.mark.parametrize("activation", BOUNDS)
def test_values_and_gradients_stay_finite(activation):
    noise = np.random.default_rng(0).normal(size=(6, 6, 4))
    before = tf.constant(np.stack([noise, 1e4 * noise, 0 * noise, 0 * noise - 1e4, 0 * noise + 1e4]), tf.float32)
    with tf.GradientTape() as tape:
        tape.watch(before)
        features = FeatureWeighting(*BOUNDS[activation])(getattr(tf.nn, activation)(before))
        loss = tf.reduce_sum(features * [1, -2, 3, 4])
    gradient = tape.gradient(loss, before).numpy()
    assert np.isfinite(features).all() and np.isfinite(gradient).all() and gradient[0].any()


def test_it_compiles_under_xla():
    maps, layer = np.random.default_rng(0).random((2, 6, 6, 4), np.float32), FeatureWeighting(0.0, 1.0)
    compiled = tf.function(layer.call, [tf.TensorSpec((None, 6, 6, 4))], jit_compile=True)
    np.testing.assert_allclose(compiled(maps), layer(maps), atol=1e-5)
