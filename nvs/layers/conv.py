"""Graph convolutions. Each sums a node's neighbours into a few slots, and ends in one dense matrix product."""

import math
from typing import Any

import keras
from keras import ops

from nvs.layers.base import Graph, Tensor, gather, registered


def pseudo_coordinates(graph: Graph) -> Tensor:
    """Each edge's offset, scaled into the unit square by the longest in its own graph, (B, N, K, 2)."""
    offsets = (gather(graph["at"], graph["neighbours"]) - graph["at"][:, :, None]) * graph["joined"][..., None]
    return offsets / ops.maximum(2 * ops.max(ops.abs(offsets), axis=(1, 2, 3), keepdims=True), 1e-6) + 0.5


def _degree(graph: Graph) -> Tensor:
    return ops.sum(graph["joined"], axis=-1, keepdims=True)


def _mean_weights(graph: Graph) -> Tensor:
    return graph["joined"] / ops.maximum(_degree(graph), 1.0)


def _slots(x: Tensor, graph: Graph, weights: Tensor) -> Tensor:
    """Weights (B, N, K, S) give (B, N, S * C): for each slot, the weighted sum of a node's neighbours."""
    sums = ops.einsum("bnks,bnkc->bnsc", weights, gather(x, graph["neighbours"]))
    return ops.reshape(sums, (-1, x.shape[1], weights.shape[-1] * x.shape[-1]))


def _symmetric_sum(x: Tensor, graph: Graph, degree: Tensor) -> Tensor:
    """D^-1/2 A D^-1/2 x."""
    scale = ops.rsqrt(ops.maximum(degree, 1.0))
    return scale * _slots(scale * x, graph, graph["joined"][..., None])


def _product(x: Tensor, matrix: Tensor) -> Tensor:
    """One matrix product for all nodes of the batch."""
    return ops.reshape(ops.matmul(ops.reshape(x, (-1, x.shape[-1])), matrix), (-1, x.shape[1], matrix.shape[-1]))


class GraphConv(keras.layers.Layer):
    """Features (B, N, C) and a graph to features (B, N, channels). `size` is the extent of the kernel, if any."""

    own_weights = False  # a separate matrix for the node itself

    def __init__(self, channels: int, size: int = 5, **options: Any) -> None:
        super().__init__(**options)
        self.channels, self.size = channels, size

    @property
    def slot_count(self) -> int:
        return 1

    def slots(self, x: Tensor, graph: Graph) -> Tensor:
        raise NotImplementedError

    def build(self, x_shape: tuple[int, ...]) -> None:
        inputs = self.slot_count * x_shape[-1]
        uniform = lambda: keras.initializers.RandomUniform(-1 / math.sqrt(inputs), 1 / math.sqrt(inputs))  # noqa: E731
        self.kernel = self.add_weight((inputs, self.channels), uniform(), name="kernel")
        if self.own_weights:
            self.root = self.add_weight((x_shape[-1], self.channels), uniform(), name="root_kernel")
        self.bias = self.add_weight((self.channels,), uniform(), name="bias")

    def call(self, x: Tensor, graph: Graph) -> Tensor:
        out = _product(self.slots(x, graph), self.kernel) + self.bias
        return out + _product(x, self.root) if self.own_weights else out


@registered
class SplineConv(GraphConv):
    """SplineCNN (Fey et al. 2018): an open B-spline of degree 1 on size x size control points, and the mean."""

    own_weights = True

    @property
    def slot_count(self) -> int:
        return self.size**2

    def slots(self, x: Tensor, graph: Graph) -> Tensor:
        u = pseudo_coordinates(graph) * (self.size - 1)
        rows, columns = zip(*(divmod(slot, self.size) for slot in range(self.slot_count)), strict=True)
        across = ops.relu(1 - ops.abs(u[..., :1] - ops.array(columns, "float32")))
        down = ops.relu(1 - ops.abs(u[..., 1:] - ops.array(rows, "float32")))
        return _slots(x, graph, across * down * _mean_weights(graph)[..., None])


@registered
class MoNetConv(GraphConv):
    """MoNet (Monti et al. 2017): `size` learnt Gaussians over the edges' offsets, and the mean."""

    own_weights = True

    @property
    def slot_count(self) -> int:
        return self.size

    def build(self, x_shape: tuple[int, ...]) -> None:
        super().build(x_shape)
        self.centres = self.add_weight((self.size, 2), keras.initializers.RandomUniform(0, 1), name="centres")
        self.log_widths = self.add_weight((self.size, 2), keras.initializers.Constant(-1.2), name="log_widths")

    def slots(self, x: Tensor, graph: Graph) -> Tensor:
        distances = (pseudo_coordinates(graph)[..., None, :] - self.centres) * ops.exp(-self.log_widths)
        return _slots(x, graph, ops.exp(-0.5 * ops.sum(distances**2, axis=-1)) * _mean_weights(graph)[..., None])


@registered
class GCNConv(GraphConv):
    """GCN (Kipf and Welling 2017): the symmetrically normalised sum, with self loops."""

    def slots(self, x: Tensor, graph: Graph) -> Tensor:
        degree = _degree(graph) + 1
        return _symmetric_sum(x, graph, degree) + x / degree


@registered
class ChebConv(GraphConv):
    """ChebNet (Defferrard et al. 2016): `size` Chebyshev polynomials of the Laplacian, scaled for lambda_max = 2."""

    @property
    def slot_count(self) -> int:
        return self.size

    def slots(self, x: Tensor, graph: Graph) -> Tensor:
        terms = [x]
        for order in range(1, self.size):
            step = -_symmetric_sum(terms[-1], graph, _degree(graph))
            terms.append(step if order == 1 else 2 * step - terms[-2])
        return ops.concatenate(terms, axis=-1)


@registered
class GINConv(GraphConv):
    """GIN-0 (Xu et al. 2019): a perceptron of two layers on the sum of a node and its neighbours."""

    def build(self, x_shape: tuple[int, ...]) -> None:
        super().build(x_shape)
        self.second = self.add_weight((self.channels, self.channels), "glorot_uniform", name="second_kernel")

    def slots(self, x: Tensor, graph: Graph) -> Tensor:
        return x + _slots(x, graph, graph["joined"][..., None])

    def call(self, x: Tensor, graph: Graph) -> Tensor:
        return _product(ops.relu(super().call(x, graph)), self.second)


CONVOLUTIONS = {"spline": SplineConv, "monet": MoNetConv, "gcn": GCNConv, "cheb": ChebConv, "gin": GINConv}
