"""Looking at the graphs inside a network: their sizes, their cost, and one of them to draw."""

import math
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np

from nvs.layers.base import Tensor
from nvs.layers.conv import GraphConv, SplineConv
from nvs.layers.graph import ClusterPool, GraphSize, RadiusGraph
from nvs.layers.lattice import LatticeConv, LatticeNodes, LatticePool, LatticeSize
from nvs.windows import Inputs
from rawsense.backend import predict
from rawsense.data.base import take
from rawsense.results import Share

GRAPH_MAKERS = (RadiusGraph, ClusterPool, LatticeNodes, LatticePool)
COUNTED = 512  # graphs, evenly spaced, whose sizes are averaged
DIMENSIONS = 2


def spline_flops(nodes: float, edges: float, inputs: int, outputs: int, degree: int) -> float:
    """The paper's count for a spline convolution."""
    return edges * (degree + 1) ** DIMENSIONS * (3 * inputs * outputs + 7 * DIMENSIONS) + (edges + nodes) * outputs


def _layers(model: keras.Model) -> Iterator[Any]:
    for layer in model.layers:
        yield from _layers(layer) if isinstance(layer, keras.Model) else [layer]


def _made(layer: Any) -> tuple[Tensor, Any]:
    """The features and the graph that a layer makes. Keras keeps them as one list, in the order of the keys."""
    x, *graph = layer.output
    return x, dict(zip(("alive", "at", "joined", "neighbours"), graph, strict=True)) if graph[1:] else graph[0]


def graph_sizes(model: keras.Model, x: Inputs) -> np.ndarray:
    """The mean nodes and edges at each level, (levels, 2). An image network has no levels."""
    graphs = [_made(layer)[1] for layer in model.layers if isinstance(layer, GRAPH_MAKERS)]
    if not graphs:
        return np.zeros((0, 2))
    sizes = [GraphSize()(graph) if isinstance(graph, dict) else LatticeSize()(graph) for graph in graphs]
    rows = slice(None, None, math.ceil(len(x["size"]) / COUNTED))
    return predict(keras.Model(model.input, keras.ops.stack(sizes, axis=1)), take(x, rows), 16).mean(axis=0)


def cost(model: keras.Model, x: Inputs) -> dict[str, float | Share]:
    """For one recording: `gflops` by the paper's formulas, and the matrix products that run, padding included."""
    sizes = graph_sizes(model, x).tolist()
    levels, formula, executed, covered = iter(sizes), 0.0, 0.0, True
    for layer in _layers(model):
        if isinstance(layer, GRAPH_MAKERS):
            nodes, edges = next(levels)
        if not isinstance(layer, GraphConv | LatticeConv | keras.layers.Conv2D | keras.layers.Dense):
            continue
        places, outputs = math.prod(layer.output.shape[1:-1]), layer.output.shape[-1]
        executed += 2 * places * sum(math.prod(weight.shape) for weight in layer.weights if "kernel" in weight.name)
        if isinstance(layer, SplineConv):  # a kernel of one point is a constant, which has degree 0
            formula += spline_flops(nodes, edges, layer.root.shape[0], outputs, min(1, layer.size - 1))
        elif isinstance(layer, LatticeConv):  # the node's own weights count as one more edge
            formula += spline_flops(nodes, edges + nodes, layer.kernel.shape[2], outputs, 0)
        elif isinstance(layer, GraphConv):
            covered = False  # the paper has no formula for these
        else:
            formula += 2 * places * (math.prod(layer.kernel.shape[:-1]) + 1) * outputs
    first = dict(zip(("nodes", "edges"), sizes[0], strict=True)) if sizes else {}
    return ({"gflops": formula / 1e9} if covered else {}) | {"executed_gflops": executed / 1e9} | first


def first_graph(model: keras.Model, example: Inputs) -> dict[str, np.ndarray]:
    """The graph that one example enters the network as: `nodes` in pixels with their polarity, and `edges`."""
    layer = next((layer for layer in model.layers if isinstance(layer, GRAPH_MAKERS)), None)
    if layer is None:
        return {}
    found = keras.Model(model.input, _made(layer)).predict_on_batch({name: x[None] for name, x in example.items()})
    features, graph = keras.tree.map_structure(lambda values: values[0], found)
    if isinstance(layer, RadiusGraph):
        rows, slots = np.nonzero(graph["joined"])
        nodes = example["events"][0][graph["alive"] > 0][:, [0, 1, 3]].astype(np.float32)
        return {"nodes": nodes, "edges": np.stack([rows, graph["neighbours"][rows, slots]], axis=1)}
    from scipy.spatial import cKDTree

    cells, features = np.argwhere(graph)[:, ::-1], features[graph > 0]
    at = (cells + 0.5 + features[:, 4:6] / 2) * example["size"] / layer.side - 0.5
    nodes = np.column_stack([at, np.where(features[:, 0] >= features[:, 1], 1, -1)]).astype(np.float32)
    return {"nodes": nodes, "edges": cKDTree(cells).query_pairs(1.5, output_type="ndarray")}
