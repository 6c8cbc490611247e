"""Our spline convolution against PyTorch Geometric's, on one graph in one run: the values, then the time.

    pip install torch torch_geometric==2.6.1 && pip install --no-build-isolation torch-spline-conv
    python -m benchmarks.nvs_spline

PyTorch Geometric's CPU path is a plain loop over edges that was never tuned, so the ratio says nothing about a GPU.
"""

import timeit

import numpy as np
import torch
from torch_geometric.nn import SplineConv as TheirConv

GRAPHS, NODES, INPUTS, OUTPUTS = 25, 256, 64, 128


def main() -> None:
    import tensorflow as tf

    from nvs.layers.conv import SplineConv, pseudo_coordinates
    from nvs.layers.graph import RadiusGraph

    rng = np.random.default_rng(0)
    events = np.ones((GRAPHS, NODES, 4), np.float32)
    events[..., :2] = rng.integers(24, size=(GRAPHS, NODES, 2))
    graph = RadiusGraph(3.0, 1.0, 0.0, 30.0, 32)(events, events[..., :2])[1]
    x = tf.constant(rng.normal(size=(GRAPHS, NODES, INPUTS)), tf.float32)
    ours = SplineConv(OUTPUTS, 5)
    ours(x, graph)

    @tf.function(jit_compile=True)
    def our_step(x: tf.Tensor, graph: dict) -> list[tf.Tensor]:
        with tf.GradientTape() as tape:
            tape.watch(x)
            loss = tf.reduce_sum((out := ours(x, graph)) ** 2)
        return [out, *tape.gradient(loss, [x, ours.kernel, ours.root, ours.bias])]

    batch, node, slot = np.nonzero(graph["joined"])
    edges = torch.tensor(np.stack([graph["neighbours"].numpy()[batch, node, slot], node]) + batch * NODES)
    pseudo = torch.tensor(pseudo_coordinates(graph).numpy()[batch, node, slot])
    features = torch.tensor(x.numpy().reshape(-1, INPUTS), requires_grad=True)
    theirs = TheirConv(INPUTS, OUTPUTS, dim=2, kernel_size=5)
    theirs.weight.data = torch.tensor(ours.kernel.numpy().reshape(25, INPUTS, OUTPUTS))
    theirs.lin.weight.data, theirs.bias.data = torch.tensor(ours.root.numpy().T), torch.tensor(ours.bias.numpy())

    def their_step() -> list[torch.Tensor]:
        out = theirs(features, edges, pseudo)
        dx, kernel, root, bias = torch.autograd.grad(
            (out**2).sum(), [features, theirs.weight, theirs.lin.weight, theirs.bias]
        )
        return [out.detach(), dx, kernel, root.T, bias]

    print(f"{GRAPHS * NODES} nodes, {edges.shape[1]} edges, {INPUTS} -> {OUTPUTS} channels, forward and backward")
    for name, a, b in zip(("output", "dx", "dkernel", "droot", "dbias"), our_step(x, graph), their_step(), strict=True):
        error = np.abs(a.numpy().ravel() - b.numpy().ravel()).max() / np.abs(b.numpy()).max()
        print(f"{name}: the largest difference is {error:.1e} of the largest value")
        assert error < 1e-4
    our_time = min(timeit.repeat(lambda: [part.numpy() for part in our_step(x, graph)], number=1, repeat=5))
    their_time = min(timeit.repeat(their_step, number=1, repeat=2))
    print(f"ours {our_time:.3f} s, PyTorch Geometric {their_time:.2f} s: {their_time / our_time:.0f} times as fast")


if __name__ == "__main__":
    main()
