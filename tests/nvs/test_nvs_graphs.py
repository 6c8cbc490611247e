"""Graphs and convolutions, against plain loops over edges and against the authors' own graphs."""

import keras
import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from scipy.io import loadmat
from scipy.spatial import cKDTree

from nvs.layers.base import NodeNorm
from nvs.layers.conv import CONVOLUTIONS, SplineConv
from nvs.layers.graph import ClusterPool, RadiusGraph
from nvs.layers.inputs import Move, PickView, Retime
from nvs.layers.lattice import LatticeConv, LatticeNodes, LatticePool, LatticeSize
from nvs.networks import reaches
from nvs.windows import TICKS

PADDING = 6


def plain(tensors):
    return keras.tree.map_structure(lambda tensor: np.asarray(tensor)[0], tensors)


def cloud(count=60, side=14, seed=0):
    rng = np.random.default_rng(seed)
    rows = np.column_stack([rng.integers(side, size=(count, 2)), rng.integers(TICKS, size=count), np.ones(count)])
    rows[-1, :2] = side + 5  # an isolated node
    return np.pad(rows, [(0, PADDING), (0, 0)]).astype(np.float32)


def radius_graph(rows, beta=0.5e-5, most=32):
    return RadiusGraph(3.0, 1.0, beta, 30.0, most)(rows[None], rows[None, :, :2] + 0.5)[1]


def edges_of(graph):
    graph = plain(graph)
    return {(node, graph["neighbours"][node, slot]) for node, slot in np.argwhere(graph["joined"])}


def both_ways(pairs):
    return {(a, b) for pair in pairs for a, b in (pair, pair[::-1])}


@pytest.mark.parametrize("beta", [0.5e-5, 0.03])
def test_edges_join_exactly_the_pairs_inside_the_radius(beta):
    rows = cloud()
    points = rows[:-PADDING, :3] * [1, 1, np.sqrt(beta) * 30 / TICKS]
    assert edges_of(radius_graph(rows, beta)) == both_ways(cKDTree(points).query_pairs(3 - 1e-9))


def test_a_crowded_node_keeps_its_nearest_neighbours():
    rows = np.array([[5, 5, 0, 1], [7, 6, 0, 1], [5, 6, 0, -1], [7, 5, 0, 1], [4, 4, 0, 1]], np.float32)
    assert {b for a, b in edges_of(radius_graph(rows, most=2)) if a == 0} == {2, 4}


def test_the_authors_ten_graphs(real_data):
    paths = sorted(real_data("event_formats").glob("reference_graphs/*/*.mat"))
    assert len(paths) == 10
    for theirs in map(loadmat, paths):
        times = np.random.default_rng(0).integers(TICKS, size=len(theirs["feature"]))  # the files keep none
        rows = np.column_stack([theirs["pseudo"], times, theirs["feature"]]).astype(np.float32)
        assert edges_of(radius_graph(rows)) == set(map(tuple, theirs["edge"].T.tolist()))


def convolved(layer, channels=3):
    """Features, adjacency, pseudo-coordinates, and the layer's output without its bias."""
    rows = cloud()
    graph, x = radius_graph(rows), np.random.default_rng(1).normal(size=(len(rows), channels)).astype(np.float32)
    adjacency = np.zeros((len(rows), len(rows)))
    adjacency[tuple(np.array(list(edges_of(graph))).T)] = 1
    offsets = (rows[None, :, :2] - rows[:, None, :2]) * adjacency[..., None]
    return x, adjacency, offsets / (2 * np.abs(offsets).max()) + 0.5, plain(layer(x[None], graph)) - layer.bias.numpy()


@pytest.mark.parametrize("size", [1, 2, 5])
def test_spline_convolution_is_the_mean_of_interpolated_matrices(size):
    x, adjacency, u, found = convolved(layer := SplineConv(4, size))
    control = layer.kernel.numpy().reshape(size, size, 3, 4).astype(float)
    matrix = RegularGridInterpolator([np.linspace(0, 1, size)] * 2, control) if size > 1 else lambda _: control[0]
    expected = x @ layer.root.numpy()
    for a, b in np.argwhere(adjacency):
        expected[a] += x[b] @ matrix(u[a, b, ::-1])[0] / adjacency[a].sum()
    np.testing.assert_allclose(found, expected, atol=1e-5)


def normalised(adjacency):
    scale = np.maximum(adjacency.sum(axis=1), 1) ** -0.5
    return scale[:, None] * adjacency * scale


@pytest.mark.parametrize("name", ["gcn", "cheb", "monet", "gin"])
def test_other_convolutions_follow_their_matrix_forms(name):
    x, adjacency, u, found = convolved(layer := CONVOLUTIONS[name](4, 3))
    kernel, eye = layer.kernel.numpy(), np.eye(len(x))
    if name == "gcn":
        expected = normalised(adjacency + eye) @ x @ kernel
    elif name == "cheb":
        laplacian = -normalised(adjacency)
        expected = np.hstack([x, laplacian @ x, (2 * laplacian @ laplacian - eye) @ x]) @ kernel
    elif name == "gin":
        bias = layer.bias.numpy()
        expected = np.maximum((adjacency + eye) @ x @ kernel + bias, 0) @ layer.second.numpy() - bias
    else:
        mean = adjacency / np.maximum(adjacency.sum(axis=1, keepdims=True), 1)
        bells = [np.exp(-0.5 * (((u - centre) / np.exp(-1.2)) ** 2).sum(-1)) for centre in layer.centres.numpy()]
        expected = np.hstack([(bell * mean) @ x for bell in bells]) @ kernel + x @ layer.root.numpy()
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("cells", [[[2, 2], [4, 4], [7, 7]], [[4, 3], [6, 6], [12, 6]]])
def test_pooling_keeps_every_maximum_mean_and_edge(cells):
    rows = cloud(150, 18)
    graph, x = radius_graph(rows), -np.random.default_rng(2).random((1, len(rows), 2), np.float32)
    for cell, reach in zip(cells, reaches(cells, 3.0), strict=True):
        pool, before, features = ClusterPool([24, 24], cell, reach), plain(graph), plain(x)
        cluster = np.where(before["alive"], (before["at"] // cell).astype(int) @ [1, pool.columns], -1)
        edges = {(cluster[a], cluster[b]) for a, b in edges_of(graph) if cluster[a] != cluster[b]}
        x, graph = pool(x, graph)
        assert edges_of(graph) == edges
        assert set(np.flatnonzero(plain(graph)["alive"])) == set(cluster) - {-1}
        for node in set(cluster) - {-1}:
            np.testing.assert_allclose(plain(x)[node], features[cluster == node].max(axis=0))
            np.testing.assert_allclose(plain(graph)["at"][node], before["at"][cluster == node].mean(axis=0), rtol=1e-5)


def test_lattice_nodes_and_their_convolution():
    at = np.array([[[0.5, 0.5], [1.5, 0.5], [2.5, 2.5], [7.5, 7.5], [9.0, 1.0], [4.5, 4.5]]], np.float32)
    t, p = np.array([[[0, 1, 0.25, 1, 0, 0]], [[1, 1, -1, 1, 1, 0]]], np.float32)  # the last two: outside, and padding
    x, alive = LatticeNodes(4)(at, t, p, np.array([[8.0, 8.0]], np.float32))
    assert np.argwhere(plain(alive)).tolist() == [[0, 0], [1, 1], [3, 3]]
    np.testing.assert_allclose(plain(x)[0, 0], [np.log(3), 0, 0, 0, 0, -0.5, np.log(2), np.log(2), -1, -1], atol=1e-6)
    np.testing.assert_allclose(plain(x)[1, 1, :4], [0, np.log(2), 0, -0.5], atol=1e-6)
    assert plain(LatticeSize()(alive)).tolist() == [3, 2]
    assert plain(LatticePool()(x, alive)[1]).tolist() == [[1, 0], [0, 1]]
    found, x = plain((layer := LatticeConv(2))(x)), plain(x)
    kernel = layer.kernel.numpy()
    np.testing.assert_allclose(found[0, 0], x[0, 0] @ kernel[1, 1] + x[1, 1] @ kernel[2, 2], atol=1e-5)
    np.testing.assert_allclose(found[3, 3], x[3, 3] @ kernel[1, 1], atol=1e-5)


def test_padding_stays_out_of_the_norm():
    x = np.array([[[1.0], [3.0], [50.0]]], np.float32)
    found = NodeNorm()(x, np.array([[1.0, 1.0, 0.0]], np.float32), training=True)
    np.testing.assert_allclose(plain(found)[:, 0], [-1, 1, 0], atol=1e-4)


def test_augmentation_acts_in_training_only():
    keras.utils.set_random_seed(0)
    events = np.tile(np.array([[2, 1, TICKS / 4, 1]], np.float32), (64, 1, 1))
    size = np.full((64, 2), 10, np.float32)
    move, retime = Move([True, False], [1.0, 1.0], 0.0), Retime(1.0, True, False)

    def outcomes(*parts):
        return set(map(tuple, np.column_stack([np.reshape(part, (64, -1)) for part in parts]).round(3).tolist()))

    assert outcomes(move(events, size), *retime(events)) == {(2.5, 1.5, 0.25, 1)}
    assert outcomes(move(events, size, training=True)) == {(2.5, 1.5), (7.5, 1.5)}
    assert outcomes(*retime(events, training=True)) == {(0.25, 1), (0.75, -1)}
    views = np.tile(np.arange(3, dtype=np.int16)[:, None], (64, 1, 1))
    assert outcomes(PickView()(views)) == {(0,)}
    assert outcomes(PickView()(views, training=True)) == {(0,), (1,), (2,)}
