"""Making confidence mean what it says."""

import numpy as np

from rawsense.scoring import softmax


def fit_weights(evidence: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The weights of `evidence` (sources, cases, classes) whose sum, as logits, gives `labels` the most likelihood.

    A weak pull towards equal shares keeps them finite where every case is right.
    """
    from scipy.optimize import minimize

    start, cases = np.full(len(evidence), 1 / len(evidence)), np.arange(len(labels))

    def cost(weights: np.ndarray) -> float:
        likelihood = softmax(np.tensordot(weights, evidence, 1))[cases, labels]
        return float(-np.log(likelihood + 1e-12).sum() + 2 * np.sum((weights - start) ** 2))

    return minimize(cost, start, bounds=[(0.01, 10)] * len(start)).x
